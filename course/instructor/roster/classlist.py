"""What a roster file holds, whichever system wrote it."""

import re
from dataclasses import dataclass, field

from course.instructor.roster.student import Student


@dataclass
class Participant:
    """A row of a Moodle grading worksheet. Moodle numbers students anew for each assignment."""

    number: str
    # The cells as Moodle wrote them, in the site's language.
    identifier: str
    submitted: str
    graded: str
    max_grade: float
    student: str = ""


@dataclass
class Worksheet:
    # The headers that Moodle's importer looks for: identifier, name, grade, time of grading.
    headers: list[str]
    # By line in the file.
    participants: dict[int, Participant]


@dataclass
class ClassList:
    kind: str
    # By line in the file.
    students: dict[int, Student]
    # Whether the ids are the instructor's own, and not just taken from an LMS's columns.
    own_ids: bool = False
    ignored_columns: list[str] = field(default_factory=list)
    # The points possible under each assignment's header.
    canvas_columns: dict[str, float | None] = field(default_factory=dict)
    worksheet: Worksheet | None = None


def points(cell: str) -> float | None:
    """An LMS's maximum grade, such as 100.00, 100,00 or 1,000.00."""
    if found := re.fullmatch(r"(\d+(?:[., ]\d{3})*)(?:[.,](\d{1,2}|0+))?", cell):
        return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0"))
    return None
