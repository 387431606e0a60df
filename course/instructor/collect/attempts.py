"""Keeps every attempt under attempts/, and puts the one that counts in submitted/."""

import shutil
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from course.errors import CourseError
from course.instructor.assignment.source import Assignment
from course.instructor.collect.contents import Contents, Files, read_folder
from course.instructor.gradebook.attempts import (
    Attempt,
    Evidence,
    History,
    Receipt,
    attempts_folder,
    read_history,
    write_history,
)
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.results import read_schedule
from course.instructor.gradebook.standing import grounds
from course.instructor.gradebook.students import id_problem
from course.instructor.submitted import TIMESTAMP, submitted_files

_FROM_CANVAS = (Evidence.MARKED_ON_TIME, Evidence.MARKED_LATE)


@dataclass
class Delivery:
    files: Files
    receipt: Receipt
    refused: list[str] = field(default_factory=list)


@dataclass
class Stored:
    """The attempt in submitted/ after a collection, the one before, and the one just delivered."""

    current: Attempt | None
    before: int | None
    delivered: Attempt
    is_chosen: bool


class Attempts:
    def __init__(self, assignment: Assignment) -> None:
        self.folder, self.name = assignment.folder, assignment.name
        self.contents = Contents(assignment)
        self.now = datetime.now(UTC)
        with connect(self.folder, writing=False) as db:
            self.schedule = read_schedule(self.folder, db, self.name)

    def has_history(self, student: str) -> bool:
        return not id_problem(student) and bool(read_history(self._place(student)).attempts)

    def load(self, student: str) -> History:
        """Work that nbgrader or the instructor put in submitted/ is an attempt too."""
        place = self._place(student)
        history = read_history(place)
        for attempt in history.attempts:
            attempt.digest = attempt.digest or self.contents.digest(self._files(student, attempt))
        if not (present := read_folder(self._submitted(student))):
            return history
        stated = submitted_files(self.folder, self.name, student).timestamp
        dated = history.find(history.current, stated)
        receipt = Receipt("found in submitted/", self.now, Evidence.COLLECTION, self.now)
        if stated:
            receipt = replace(receipt, evidence=Evidence.STATED, time=stated)
        if not (found := self._known(history, present)):
            # A copy that was mended in place came in when its original did.
            found = self._add(
                student, history, present, list(dated.receipts) if dated else [receipt]
            )
        elif stated and not dated:
            found.receipts = [receipt]
        if history.current != found.number:
            self._prefer(history, found)
        history.current = found.number
        return history

    def store(
        self, student: str, deliveries: list[Delivery], by_hand: bool = False, head: str = ""
    ) -> Stored:
        """What is given `by_hand` counts, whenever it came in. `head` is its digest in git."""
        history = self.load(student)
        before = history.current
        for delivery in deliveries:
            attempt, receipt = self._known(history, delivery.files), delivery.receipt
            times = (
                x.time for each in history.attempts if each is not attempt for x in each.receipts
            )
            if receipt.evidence is Evidence.WORKSHEET and receipt.time in times:
                # The worksheet is older than the zip: its time is that of other work.
                receipt = replace(receipt, evidence=Evidence.COLLECTION, time=self.now)
            if head:
                receipt = replace(receipt, absent=history.fetched)
            if attempt is None:
                attempt = self._add(student, history, delivery.files, [receipt])
            else:
                self._seen_again(
                    history, attempt, receipt, history.head not in ("", head) if head else None
                )
        assert attempt is not None
        if head:
            history.fetched, history.head = receipt.time, head
        if by_hand:
            self._prefer(history, attempt)
        current = self.save(student, history)
        return Stored(current, before, attempt, history.chosen is not None)

    def note_fetch(self, student: str, time: datetime) -> None:
        """The repository held no work then, which bounds the time of any that comes."""
        history = self.load(student)
        history.fetched = time
        write_history(self._place(student), history)

    def choose(self, student: str, number: int | None, for_now: bool = False) -> None:
        """With no number, the last counts again. A choice `for_now` is reviewed if that changes."""
        history = self.load(student)
        if number is not None:
            self._numbered(student, history, number).withdrawn = False
        history.chosen = number
        history.grounds = grounds(student, history, self.schedule) if for_now and number else ""
        self.save(student, history)

    def withdraw(self, student: str, number: int) -> None:
        history = self.load(student)
        self._numbered(student, history, number).withdrawn = True
        if history.chosen == number:
            history.chosen, history.grounds = None, ""
        if history.current == number:
            self.remove_pages(student)
        self.save(student, history)

    def remove_pages(self, student: str) -> None:
        """What grading made of work that may not have been theirs. Grading again remakes it."""
        for step in ("autograded", "feedback"):
            shutil.rmtree(self.folder.path(step, self.name, student), ignore_errors=True)

    def save(self, student: str, history: History) -> Attempt | None:
        """Returns the attempt that counts."""
        place, submitted = self._place(student), self._submitted(student)
        in_order = self.schedule.in_order(history)
        chosen = [each for each in in_order if each.number == history.chosen]
        current = next(reversed(chosen or in_order), None)
        is_in_place = submitted.is_dir() and current and history.current == current.number
        for attempt in history.attempts:
            attempt.timestamp = self.schedule.window(attempt).end
        # Until the files are in place, the record must not say that they are.
        write_history(place, history)
        if current is None:
            shutil.rmtree(submitted, ignore_errors=True)
        else:
            stamp = f"{current.timestamp:%Y-%m-%d %H:%M:%S.%f} UTC".encode()
            if is_in_place:
                (submitted / TIMESTAMP).write_bytes(stamp)
            else:
                files = self._files(student, current) | {PurePosixPath(TIMESTAMP): stamp}
                _replace_folder(submitted, files, draft=place / ".draft")
        if history.current != (number := current.number if current else None):
            history.current = number
            write_history(place, history)
        return current

    def _seen_again(
        self, history: History, attempt: Attempt, receipt: Receipt, pushed: bool | None
    ) -> None:
        """Known work is never new, unless there is proof that the student went back to it.

        `pushed` says whether a repository has changed since it was last fetched.
        """
        window = self.schedule.window_of
        first, now = attempt.receipts[0], window(receipt)
        if pushed is not None:
            went_back = pushed
        elif receipt.evidence in _FROM_CANVAS:
            ranks = [each.rank for each in attempt.receipts if each.channel == receipt.channel]
            went_back = bool(ranks) and all((each or 0) < (receipt.rank or 0) for each in ranks)
        else:
            # Only an LMS's own time has no zone.
            went_back = receipt.time.tzinfo is None and all(
                window(each).end < now.end for each in attempt.receipts
            )
        if went_back and attempt not in self.schedule.in_order(history)[-1:]:
            attempt.receipts.append(receipt)
        elif now.end < window(first).end or (
            receipt.evidence is Evidence.MARKED_ON_TIME and first.evidence is Evidence.COLLECTION
        ):
            order = first if receipt.rank is None else receipt
            attempt.receipts[0] = replace(receipt, channel=order.channel, rank=order.rank)

    def _prefer(self, history: History, attempt: Attempt) -> None:
        attempt.withdrawn, history.grounds = False, ""
        is_last = attempt is self.schedule.in_order(history)[-1]
        history.chosen = None if is_last and history.chosen != attempt.number else attempt.number

    def _numbered(self, student: str, history: History, number: int) -> Attempt:
        if not 0 < number <= len(history.attempts):
            raise CourseError(
                f"{student} has no attempt {number}. `course attempts {self.name} {student}` "
                "lists those that there are."
            )
        return history.attempts[number - 1]

    def _known(self, history: History, files: Files) -> Attempt | None:
        digest = self.contents.digest(files)
        return next((attempt for attempt in history.attempts if attempt.digest == digest), None)

    def _add(
        self, student: str, history: History, files: Files, receipts: list[Receipt]
    ) -> Attempt:
        place = self._place(student)
        attempt = Attempt(
            len(history.attempts) + 1, self.contents.digest(files), receipts, self.now
        )
        attempt.timestamp = self.schedule.window(attempt).end
        _replace_folder(place / str(attempt.number), files, draft=place / ".draft")
        history.attempts.append(attempt)
        return attempt

    def _files(self, student: str, attempt: Attempt) -> Files:
        place = self._place(student) / str(attempt.number)
        if not place.is_dir():
            raise CourseError(f"{place} is missing. Restore it from a backup.")
        return read_folder(place)

    def _place(self, student: str) -> Path:
        return attempts_folder(self.folder, self.name, student)

    def _submitted(self, student: str) -> Path:
        return self.folder.path("submitted", self.name, student)


def _replace_folder(target: Path, files: Files, draft: Path) -> None:
    """After a crash the folder is whole or absent, and collecting again mends it."""
    shutil.rmtree(draft, ignore_errors=True)
    for name, content in files.items():
        file = draft / "new" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        shutil.move(target, draft / "old")
    shutil.move(draft / "new", target)
    shutil.rmtree(draft)
