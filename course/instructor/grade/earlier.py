"""Finds which edition of a notebook a student was given."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock

from course.checks.key import Key
from course.errors import CourseError
from course.instructor.assignment.editions import Change
from course.instructor.assignment.source import Assignment
from course.instructor.release.record import record
from course.instructor.sandbox.pool import Sandbox
from course.notebook.cells import Cell, Notebook
from course.notebook.outline import Outline, Question

# A stored edition: its notebooks as they were released, and as they were written.
Stored = tuple[dict[str, Notebook], dict[str, Notebook]]


@dataclass
class Held:
    """An earlier edition. Its source is not known where only a student's copy shows it."""

    change: Change
    present: Assignment | None = None
    written: Notebook | None = None

    def __post_init__(self) -> None:
        self._lock = Lock()
        self._prepared: list[tuple[Assignment, Key] | None] = []

    def may_differ(self, question: Question) -> bool:
        """Whether an answer that fails now may be right for what this edition asked."""
        change = self.change
        if change.asks_otherwise(question) or change.is_set_up_otherwise(question):
            return True
        if not (change.is_reworded(question) and self.present and self.written):
            return change.is_reworded(question)
        was = change.earlier[question]
        then = {cell.name: cell.text for cell in self.written.cells}
        now = {cell.name: cell.text for cell in self.present.sources[change.new.stem].cells}
        return [then.get(cell.name) for cell in (was.cell, *was.answers)] != [
            now.get(cell.name) for cell in (question.cell, *question.answers)
        ]

    def prepare(self, sandbox: Sandbox) -> tuple[Assignment, Key] | None:
        """The edition and its key, made once for the class, if it can still be run."""
        with self._lock:
            if not self._prepared and (now := self.present) and self.written:
                self._prepared = [None]
                with suppress(CourseError):
                    then = Assignment(
                        now.folder,
                        now.name,
                        {self.change.old.stem: self.written},
                        now.files | now.private.files,
                    )
                    then.outlines  # noqa: B018
                    self._prepared = [(then, record(then, sandbox) if then.questions else Key({}))]
            return next(iter(self._prepared), None)


class Editions:
    def __init__(self, present: Assignment | None = None, stored: Sequence[Stored] = ()) -> None:
        self._present = present
        self._known = [
            (Outline(stem, notebook), written[stem])
            for released, written in stored
            for stem, notebook in released.items()
        ]
        self._held: dict[tuple[Outline, Outline], Held] = {}

    def held(self, outline: Outline, cells: list[Cell], is_familiar: bool) -> Held | None:
        """None if it is the present one."""
        texts = {cell.text for cell in cells}

        def fit(edition: Outline) -> tuple[int, int]:
            given = {cell.text for cell in edition.cells if cell.is_fixed}
            return len(given & texts), -len(given - texts)

        best, written = max([(outline, None), *self._known], key=lambda each: fit(each[0]))
        # A checksum shows a cell to be as it was released, and so of an edition that is not stored.
        strangers = (x for x in cells if x.is_locked and x.text not in best.by_text)
        hidden = {cell.master.source for cell in outline.cells}
        if is_familiar and any(x.is_as_released and x.source not in hidden for x in strangers):
            return Held(Change(Outline(outline.stem, Notebook(cells)), outline))
        if best is outline:
            return None
        if (best, outline) not in self._held:
            self._held.setdefault(
                (best, outline), Held(Change(best, outline), self._present, written)
            )
        return self._held[best, outline]
