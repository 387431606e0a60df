"""Puts a student's work on the source's cells. Tests and locked cells come from the source."""

import textwrap
from dataclasses import dataclass, field
from functools import cached_property

from course.notebook.cells import Cell, lines_of
from course.notebook.matching import match_cells
from course.notebook.names import read_names
from course.notebook.ordering import RebuiltCell, arrange
from course.notebook.outline import RETIRED, Outline, Question, Role, SourceCell


@dataclass
class Rebuilt:
    outline: Outline
    cells: list[RebuiltCell]
    notes: list[str] = field(default_factory=list)
    # Variables that the student defined in a test or locked cell, and the cell that lost them.
    dropped: dict[str, str] = field(default_factory=dict)
    # Tests that the student moved or deleted.
    displaced: set[SourceCell] = field(default_factory=set)
    # Where each of the source's cells is in the student's notebook, if it is there.
    places: dict[SourceCell, int] = field(default_factory=dict)
    # Whether any cell still says which of the source's it is.
    has_ids: bool = True

    def work_on(self, question: Question) -> list[RebuiltCell]:
        """What the student wrote for a question. A task with no answer cell may be about all."""
        if question.cell.master.is_task and not question.answers:
            return list(self._work)
        sections = {original.section for original in question.answers}
        theirs = [cell for cell in self._work if not sections.isdisjoint(cell.sections)]
        if question.cell.role is not Role.TEST:
            return theirs
        test = self._places[question.cell]
        return [cell for cell in theirs if cell.runs and self._work[cell] < test]

    def is_unanswered(self, question: Question) -> bool:
        """Where there is no answer cell to look at, the answer may be anywhere."""
        if not any(cell.handed_in for cell in self.cells):
            return True
        if self.work_on(question) or not question.answers:
            return False
        own = (cell.handed_in for cell in self.cells if cell.original in question.answers)
        return self.has_ids or all(own)

    @cached_property
    def _work(self) -> dict[RebuiltCell, int]:
        return {cell: place for place, cell in enumerate(self.cells) if cell.is_work}

    @cached_property
    def _places(self) -> dict[SourceCell | None, int]:
        return {cell.original: place for place, cell in enumerate(self.cells)}


def rebuild(outline: Outline, cells: list[Cell]) -> Rebuilt:
    places = match_cells(outline, cells)
    originals = {place: original for original, place in places.items()}
    edited = {
        original: cells[at] for original, at in places.items() if _is_edited(original, cells[at])
    }
    leftovers = _leftovers(
        outline, cells, {places[original]: original for original in edited}, originals
    )

    theirs = []
    for place, cell in enumerate(cells):
        original = originals.get(place)
        is_new = (
            bool(cell.text) and cell.text not in outline.by_text and RETIRED not in cell.metadata
        )
        if original:
            is_work = not original.is_fixed and bool(cell.text) and cell.text != original.text
            theirs.append(RebuiltCell(original, cell, is_work))
            if (
                original in edited
                and original.kind == "markdown"
                and (words := _additions(original, cell))
            ):
                theirs.append(RebuiltCell(None, Cell("markdown", words), is_work=True))
        elif place not in leftovers:
            theirs.append(RebuiltCell(None, cell, is_new))

    rebuilt = Rebuilt(outline, arrange(outline, theirs), places=places)
    _assign_sections(rebuilt.cells)
    ids = {cell.name or cell.id for cell in cells}
    rebuilt.has_ids = any((original.name or original.id) in ids for original in places)
    for original, cell in edited.items():
        if original.kind == "code":
            binds = read_names(cell.source).binds - read_names(original.master.source).binds
            rebuilt.dropped |= dict.fromkeys(binds, original.name)
    rebuilt.displaced = {
        each.cell
        for each in outline.questions
        if each.cell.role is Role.TEST
        and places.get(each.cell, -1) <= max((places.get(s, -1) for s in each.answers), default=-1)
    }
    missing = [
        original
        for original in outline.cells
        if original not in places and original.role is not Role.GIVEN
    ]
    for what, which in (("missing", missing), ("changed", list(edited))):
        if which:
            names = textwrap.shorten(
                ", ".join(original.name or original.id for original in which), 200
            )
            rebuilt.notes.append(f"These cells were {what}, and have been restored: {names}.")
    return rebuilt


def _is_edited(original: SourceCell, cell: Cell) -> bool:
    if not original.is_fixed or (cell.text, cell.kind) == (original.text, original.kind):
        return False
    return cell.source != original.master.source and not cell.is_as_released


def _additions(original: SourceCell, cell: Cell) -> str:
    """What was typed into a prompt, which may be the answer to it."""
    given = lines_of(original.text)
    return "\n".join(line for line in cell.text.splitlines() if line.strip() not in given).strip()


def _leftovers(
    outline: Outline,
    cells: list[Cell],
    edited: dict[int, SourceCell],
    originals: dict[int, SourceCell],
) -> set[int]:
    """Cells that hold nothing of the student's, and would do harm if they ran a second time."""
    leftovers = set()
    for place, cell in enumerate(cells):
        alike = outline.by_text.get(cell.text, [])
        if cell.text and any(original.role in (Role.TEST, Role.ANSWER) for original in alike):
            leftovers.add(place)
    # The other parts of a split test or locked cell, which is restored whole.
    for start, original in edited.items():
        for run in (range(start + 1, len(cells)), range(start - 1, -1, -1)):
            for place in run:
                if place in originals or cells[place].text not in original.text:
                    break
                leftovers.add(place)
    return leftovers


def _assign_sections(cells: list[RebuiltCell]) -> None:
    """An added cell belongs with the cell above it, and with an answer cell right below it."""
    section = 0
    for cell in cells:
        section = cell.original.section if cell.original else section
        cell.sections = {section}
    below: set[int] = set()
    for cell in reversed(cells):
        if cell.original is None:
            cell.sections |= below
        else:
            below = cell.sections if cell.role is Role.ANSWER else set()
