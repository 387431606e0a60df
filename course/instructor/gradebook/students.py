"""A student, and the names under which other systems know them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from course.errors import CourseError
from course.instructor.config.spelling import suggestion


@dataclass
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    repository: str = ""
    canvas_id: str = ""
    # The registry's number for the student: Canvas's SIS User ID, Moodle's ID number.
    number: str = ""
    login: str = ""
    section: str = ""
    team: str = ""
    has_left: bool = False

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    def aliases(self) -> set[str]:
        """Everything but the name that identifies the student."""
        return {fold(alias) for alias in (self.id, self.login, self.number, self.email) if alias}

    def mailbox(self) -> set[str]:
        """The part of the email address before the @, which is often a login."""
        return {fold(self.email.partition("@")[0])} - {""}

    def spellings(self) -> set[str]:
        """The name in both orders, as file names squash it."""
        return {squash(self.name), squash(self.last_name + self.first_name)} - {""}


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def name_key(name: str) -> str:
    """Equal for a team's or a section's name, however its letters are cased or spaced."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def squash(text: str) -> str:
    """Only the letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()


def split_name(name: str) -> tuple[str, str]:
    """The first and last name in `Last, First` or `First Last`."""
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


def id_problem(student_id: str) -> str:
    """Why an id cannot name a student's folder on every system, if it cannot."""
    if found := re.search(r'[/\\:*?"<>|\x00-\x1f]|^\.|\.$', student_id):
        return f"cannot name a folder, because of its {found[0]!r}"
    if not 0 < len(student_id.encode(errors="replace")) <= 128:
        return "must have between 1 and 128 characters"
    return ""


def index(
    students: Iterable[Student], keys: Callable[[Student], set[str]]
) -> dict[str, list[Student]]:
    """The students under each of their keys."""
    found = defaultdict(list)
    for student in students:
        for key in keys(student) - {""}:
            found[key].append(student)
    return dict(found)


def refuse_unenrolled(ids: Iterable[str], enrolled: list[str], named_in: str = "") -> None:
    for id in sorted(set(ids) - set(enrolled)):
        who = f"{named_in} names '{id}', who" if named_in else f"'{id}'"
        step = " Use their id from the class list, or add them with `course roster FILE`."
        raise CourseError(f"{who} is not enrolled.{suggestion(id, enrolled) or step}")
