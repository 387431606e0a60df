"""Keeps every attempt under attempts/, and puts the current one in submitted/."""

import shutil
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from course.instructor.collect.contents import Contents, Files, read_folder
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.attempts import (
    Attempt,
    Evidence,
    attempts_folder,
    read_history,
    write_history,
)
from course.instructor.gradebook.deadlines import Schedule
from course.instructor.submitted import TIMESTAMP, submitted_files

# Of two accounts of the same work at the same time, the earlier here is the better.
PRECEDENCE = [
    Evidence.MARKED_ON_TIME,
    Evidence.STATED,
    Evidence.WORKSHEET,
    Evidence.MARKED_LATE,
    Evidence.COLLECTION,
]


@dataclass
class Delivery:
    files: Files
    origin: str
    evidence: Evidence
    time: datetime
    refused: list[str] = field(default_factory=list)


@dataclass
class Stored:
    """What a student has in submitted/ after a collection, and what they had before it."""

    number: int
    attempt: Attempt
    before: Attempt | None


@dataclass
class Attempts:
    folder: CourseFolder
    assignment: str
    contents: Contents
    schedule: Schedule
    now: datetime
    # Each student whose attempt has a corrected timestamp, with the old one and the new.
    restamped: list[tuple[str, datetime, datetime]] = field(default_factory=list)

    def store(self, student: str, deliveries: list[Delivery]) -> Stored:
        """Keep each delivery, and make the last one current. Known work never gets later."""
        place = attempts_folder(self.folder, self.assignment, student)
        submitted = self.folder.path("submitted", self.assignment, student)
        history = read_history(place)
        before = None
        if present := read_folder(submitted):
            before = self._known(history, present) or self._add(
                place, history, self._found(student, present)
            )
        stamp_before = before and before.stamp
        for delivery in deliveries:
            attempt = self._known(history, delivery.files)
            others = (each.time for each in history if each is not attempt)
            if delivery.evidence is Evidence.WORKSHEET and delivery.time in others:
                # The worksheet is older than the zip: its time is that of other work.
                delivery = replace(delivery, evidence=Evidence.COLLECTION, time=self.now)
            if attempt:
                self._reconsider(student, attempt, delivery)
            else:
                attempt = self._add(place, history, delivery)
        assert attempt is not None
        write_history(place, history)
        number = history.index(attempt) + 1
        stamp = f"{attempt.stamp:%Y-%m-%d %H:%M:%S.%f} UTC".encode()
        if attempt is not before:
            files = deliveries[-1].files | {PurePosixPath(TIMESTAMP): stamp}
            _replace_folder(submitted, files, draft=place / ".draft")
        elif attempt.stamp != stamp_before or not (submitted / TIMESTAMP).exists():
            (submitted / TIMESTAMP).write_bytes(stamp)
        return Stored(number, attempt, before)

    def _known(self, history: list[Attempt], files: Files) -> Attempt | None:
        digest = self.contents.digest(files)
        return next((attempt for attempt in history if attempt.digest == digest), None)

    def _add(self, place: Path, history: list[Attempt], delivery: Delivery) -> Attempt:
        evidence, time = delivery.evidence, delivery.time
        digest = self.contents.digest(delivery.files)
        stamp = self.schedule.handed_in(time, evidence)
        history.append(Attempt(digest, delivery.origin, self.now, evidence, time, stamp))
        _replace_folder(place / str(len(history)), delivery.files, draft=place / ".draft")
        return history[-1]

    def _reconsider(self, student: str, attempt: Attempt, delivery: Delivery) -> None:
        """Take a new account of known work where it is to the student's advantage."""

        def standing(account: Attempt | Delivery) -> tuple[datetime, int]:
            handed_in = self.schedule.handed_in(account.time, account.evidence)
            return handed_in, PRECEDENCE.index(account.evidence)

        from_canvas = delivery.evidence in (Evidence.MARKED_ON_TIME, Evidence.MARKED_LATE)
        if standing(delivery) < standing(attempt):
            attempt.time, attempt.evidence = delivery.time, delivery.evidence
        elif from_canvas and attempt.evidence not in (Evidence.STATED, Evidence.WORKSHEET):
            # The mark will count once there is a due date, and the earlier time still holds.
            attempt.evidence = min(attempt.evidence, delivery.evidence, key=PRECEDENCE.index)
        stamp = standing(attempt)[0]
        if stamp != attempt.stamp:
            self.restamped.append((student, attempt.stamp, stamp))
            attempt.stamp = stamp

    def _found(self, student: str, files: Files) -> Delivery:
        """Work that nbgrader or the instructor put in submitted/ is an attempt too."""
        time, evidence = self.now, Evidence.COLLECTION
        if stated := submitted_files(self.folder, self.assignment, student).timestamp:
            time, evidence = stated, Evidence.STATED
        return Delivery(files, "found in submitted/", evidence, time)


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
