"""Feeds submissions to the sandbox, and stores their outcomes in batches while it works."""

import errno
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Engine

from course.checks.key import Key
from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.grade.classroom import Progress
from course.instructor.grade.finding import Found
from course.instructor.grade.outline import Outline
from course.instructor.grade.submission import Submission
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.outcome import Outcome
from course.instructor.gradebook.staleness import scored_content
from course.instructor.gradebook.store import store
from course.instructor.gradebook.submitted import take_inventory
from course.instructor.release.assignment import Assignment
from course.instructor.sandbox.job import Job, Run
from course.instructor.sandbox.pool import Sandbox

_BATCH_SIZE = 50
_BATCH_SECONDS = 3


class Pipeline:
    def __init__(self, folder: CourseFolder, assignment: Assignment, key: Key, basis: str) -> None:
        self.folder, self.assignment, self.key, self.basis = folder, assignment, key, basis
        self.name = assignment.name
        self.outlines = [
            Outline(stem, master, assignment.released[stem])
            for stem, master in assignment.masters.items()
        ]
        self.editable = folder.config.Autograde.get("exclude_overwriting", {}).get(self.name, [])
        self.running: dict[str, Submission] = {}
        self.scored: dict[str, str | None] = {}
        self.batch: list[Outcome] = []
        self._refuse_the_ungradable()

    def grade(self, students: list[str], sandbox: Sandbox, progress: Progress) -> None:
        progress(0, len(students))
        if not students:
            return
        stored, stored_at = 0, time.monotonic()
        with connect(self.folder) as engine:
            with engine.begin() as db:
                self.scored = scored_content(db, self.name)
            for run in sandbox.run(self._jobs(students)):
                self._receive(run)
                progress(stored + len(self.batch), len(students))
                if len(self.batch) >= _BATCH_SIZE or time.monotonic() > stored_at + _BATCH_SECONDS:
                    stored, stored_at = stored + self._store(engine), time.monotonic()
            self._store(engine)
        progress(len(students), len(students))

    def _refuse_the_ungradable(self) -> None:
        if not any(outline.graded for outline in self.outlines):
            raise CourseError(
                f"No cell of {self.name} carries points. Mark its tests with nbgrader's toolbar."
            )
        for outline in self.outlines:
            language = outline.metadata.get("kernelspec", {}).get("language", "python")
            if not language.casefold().startswith("python"):
                raise CourseError(
                    f"{outline.stem}.ipynb is in {language}, and `course grade` runs only Python. "
                    "Grade it with nbgrader, in a course folder of its own."
                )

    def _jobs(self, students: list[str]) -> Iterator[Job]:
        for student in students:
            inventory = take_inventory(self.folder, self.name, student)
            outcome = Outcome(student, inventory.digest, timestamp=inventory.timestamp)
            jobs = []
            with self._contained(outcome):
                submission = Submission(
                    outcome, inventory, self.outlines, self.assignment.files, self.editable
                )
                if self._should_run(submission.found, outcome):
                    jobs = submission.jobs()
                    self.running[student] = submission
            if not jobs:
                self._close(outcome)
            yield from jobs

    def _receive(self, run: Run) -> None:
        student, _, stem = run.name.partition("/")
        submission = self.running[student]
        submission.runs[stem] = run
        if len(submission.runs) < len(submission.found.chosen):
            return
        del self.running[student]
        outcome = submission.outcome
        if faults := [each.fault for each in submission.runs.values() if each.fault]:
            _blame_grader(outcome, faults[0])
        else:
            with self._contained(outcome):
                submission.finish(self.key, self.folder.path("autograded", self.name, student))
        self._close(outcome)

    def _close(self, outcome: Outcome) -> None:
        if not outcome.questions and outcome.student in self.scored:
            outcome.flags.append("The last good result stays.")
        outcome.flags = _distinct(outcome.flags)
        outcome.notes = _distinct(outcome.notes)
        self.batch.append(outcome)

    def _store(self, engine: Engine) -> int:
        batch, self.batch = self.batch, []
        if batch:
            with engine.begin() as db:
                store(db, self.name, self.assignment.digest, self.basis, batch)
        return len(batch)

    def _should_run(self, found: Found, outcome: Outcome) -> bool:
        """What is left of a damaged submission is graded, unless it would replace a good one."""
        if not found.damaged:
            return True
        has_work = any(chosen.work for chosen in found.chosen.values())
        return has_work and self.scored.get(outcome.student, outcome.content) == outcome.content

    @staticmethod
    @contextmanager
    def _contained(outcome: Outcome) -> Iterator[None]:
        """Whatever goes wrong with one submission, the others are graded."""
        try:
            yield
        except Exception as error:
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                raise
            _blame_grader(outcome, repr(error))


def _blame_grader(outcome: Outcome, cause: str) -> None:
    outcome.questions, outcome.retry = [], True
    outcome.flags.append(f"Grader fault: {cause[:500]} The next run will try again.")


def _distinct(lines: list[str], most: int = 20) -> list[str]:
    distinct = list(dict.fromkeys(lines))
    rest = [f"And {len(distinct) - most} more."] if len(distinct) > most else []
    return distinct[:most] + rest
