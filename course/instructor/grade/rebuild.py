"""Puts a student's work on the source's cells. Tests and locked cells come from the source."""

import textwrap
from dataclasses import dataclass, field
from functools import cached_property

from course.instructor.grade.matching import match_cells
from course.instructor.grade.names import read_names
from course.instructor.grade.ordering import arrange
from course.instructor.grade.outline import Graded, Outline, Role, Slot, lines_of
from course.instructor.grade.pieces import Piece
from course.instructor.grade.reading import StudentCell


@dataclass
class Rebuilt:
    outline: Outline
    pieces: list[Piece]
    notes: list[str] = field(default_factory=list)
    # Variables that the student defined in a test or locked cell, and the cell that lost them.
    dropped: dict[str, str] = field(default_factory=dict)
    # Tests that the student moved or deleted.
    displaced: set[Slot] = field(default_factory=set)
    # Whether any cell still says which of the source's it is.
    has_ids: bool = True

    @cached_property
    def handed_in(self) -> bool:
        return any(piece.cell for piece in self.pieces)

    def work_on(self, graded: Graded) -> list[Piece]:
        """What the student wrote for a question. A task with no answer cell may be about all."""
        if graded.slot.is_task and not graded.answers:
            return list(self._work)
        sections = {slot.section for slot in graded.answers}
        theirs = [piece for piece in self._work if not sections.isdisjoint(piece.sections)]
        if graded.slot.role is not Role.TEST:
            return theirs
        test = self._places[graded.slot]
        return [piece for piece in theirs if piece.runs and self._work[piece] < test]

    @cached_property
    def _work(self) -> dict[Piece, int]:
        return {piece: place for place, piece in enumerate(self.pieces) if piece.is_work}

    @cached_property
    def _places(self) -> dict[Slot | None, int]:
        return {piece.slot: place for place, piece in enumerate(self.pieces)}


def rebuild(outline: Outline, cells: list[StudentCell]) -> Rebuilt:
    places = match_cells(outline, cells)
    slots = {place: slot for slot, place in places.items()}
    edited = {slot: cells[at] for slot, at in places.items() if _is_edited(slot, cells[at])}
    leftovers = _leftovers(outline, cells, {places[slot]: slot for slot in edited}, slots)

    theirs = []
    for place, cell in enumerate(cells):
        slot = slots.get(place)
        is_new = bool(cell.text) and cell.text not in outline.by_text
        if slot:
            is_work = not slot.is_fixed and bool(cell.text) and cell.text != slot.text
            theirs.append(Piece(slot, cell, is_work))
            if slot in edited and slot.kind == "markdown" and (words := _additions(slot, cell)):
                theirs.append(Piece(None, StudentCell("markdown", words), is_work=True))
        elif place not in leftovers:
            theirs.append(Piece(None, cell, is_new))

    rebuilt = Rebuilt(outline, arrange(outline, theirs))
    _assign_sections(rebuilt.pieces)
    ids = {cell.name or cell.id for cell in cells}
    rebuilt.has_ids = any((slot.name or slot.id) in ids for slot in places)
    for slot, cell in edited.items():
        if slot.kind == "code":
            binds = read_names(cell.source).binds - read_names(slot.master["source"]).binds
            rebuilt.dropped |= dict.fromkeys(binds, slot.name)
    rebuilt.displaced = {
        each.slot
        for each in outline.graded
        if each.slot.role is Role.TEST
        and places.get(each.slot, -1) <= max((places.get(s, -1) for s in each.answers), default=-1)
    }
    missing = [slot for slot in outline.slots if slot not in places and slot.role is not Role.GIVEN]
    for what, which in (("missing", missing), ("changed", list(edited))):
        if which:
            names = textwrap.shorten(", ".join(slot.name or slot.id for slot in which), 200)
            rebuilt.notes.append(f"These cells were {what}, and have been restored: {names}.")
    return rebuilt


def _is_edited(slot: Slot, cell: StudentCell) -> bool:
    if not slot.is_fixed or (cell.text, cell.kind) == (slot.text, slot.kind):
        return False
    return cell.source != slot.master["source"] and not cell.matches_its_checksum()


def _additions(slot: Slot, cell: StudentCell) -> str:
    """What was typed into a prompt, which may be the answer to it."""
    given = lines_of(slot.text)
    return "\n".join(line for line in cell.text.splitlines() if line.strip() not in given).strip()


def _leftovers(
    outline: Outline, cells: list[StudentCell], edited: dict[int, Slot], slots: dict[int, Slot]
) -> set[int]:
    """Cells that hold nothing of the student's, and would do harm if they ran a second time."""
    leftovers = set()
    for place, cell in enumerate(cells):
        originals = outline.by_text.get(cell.text, [])
        if cell.text and any(slot.role in (Role.TEST, Role.ANSWER) for slot in originals):
            leftovers.add(place)
    # The other parts of a split test or locked cell, which is restored whole.
    for start, slot in edited.items():
        for run in (range(start + 1, len(cells)), range(start - 1, -1, -1)):
            for place in run:
                if place in slots or cells[place].text not in slot.text:
                    break
                leftovers.add(place)
    return leftovers


def _assign_sections(pieces: list[Piece]) -> None:
    """An added cell belongs with the cell above it, and with an answer cell right below it."""
    section = 0
    for piece in pieces:
        section = piece.slot.section if piece.slot else section
        piece.sections = {section}
    below: set[int] = set()
    for piece in reversed(pieces):
        if piece.slot is None:
            piece.sections |= below
        else:
            below = piece.sections if piece.role is Role.ANSWER else set()
