"""Tells which of a student's cells is which of the source's: by nbgrader id, cell id, then text."""

from collections.abc import Callable, Iterator
from itertools import takewhile

from rapidfuzz import fuzz

from course.instructor.grade.outline import Outline, Role, Slot
from course.instructor.grade.reading import StudentCell

# How alike, out of 100, an edited cell must be to the source's.
_ALIKE = 80
# A source without cell ids gets these by position, so they shift when a cell is added.
_POSITIONAL_ID = "unnamed-"


def match_cells(outline: Outline, cells: list[StudentCell]) -> dict[Slot, int]:
    """The position in the student's notebook of each source cell that it still holds."""
    matcher = _Matcher(outline, cells)
    matcher.by_key(
        _claim, lambda slot: (slot.name, slot.role is Role.ANSWER) if slot.name else None
    )
    matcher.by_key(lambda cell: cell.id, _lasting_id)
    matcher.by_key(lambda cell: cell.text, lambda slot: _unique_text(outline, slot))
    matcher.by_neighbours(
        lambda slot, cell: slot.role is not Role.ANSWER and cell.text == slot.text
    )
    matcher.by_neighbours(_is_edited_copy)
    matcher.by_neighbours(lambda slot, cell: _could_answer(outline, slot, cell))
    return matcher.places


def _claim(cell: StudentCell) -> tuple[str, bool]:
    return cell.name, cell.nbgrader.get("solution") is True


def _lasting_id(slot: Slot) -> str | None:
    return None if slot.id.startswith(_POSITIONAL_ID) else slot.id


def _unique_text(outline: Outline, slot: Slot) -> str | None:
    return slot.text if slot.text and len(outline.by_text[slot.text]) == 1 else None


def _is_edited_copy(slot: Slot, cell: StudentCell) -> bool:
    """A test is never matched loosely: an answer taken for one would be thrown away."""
    if slot.role in (Role.ANSWER, Role.TEST) or cell.kind != slot.kind or cell.name:
        return False
    return fuzz.ratio(slot.text, cell.text, score_cutoff=_ALIKE) > 0


def _could_answer(outline: Outline, slot: Slot, cell: StudentCell) -> bool:
    others = outline.by_text.get(cell.text, [])
    is_given = bool(others) and all(other.role is not Role.ANSWER for other in others)
    return slot.role is Role.ANSWER and cell.kind == slot.kind and not is_given


class _Matcher:
    def __init__(self, outline: Outline, cells: list[StudentCell]) -> None:
        self.slots, self.cells = outline.slots, cells
        self.places: dict[Slot, int] = {}
        self.taken: set[int] = set()

    def by_key(
        self, of_cell: Callable[[StudentCell], object], of_slot: Callable[[Slot], object]
    ) -> None:
        if len(self.places) == len(self.slots):
            return
        holders: dict[object, list[int]] = {}
        for place, cell in enumerate(self.cells):
            if place not in self.taken:
                holders.setdefault(of_cell(cell), []).append(place)
        previous = -1
        for slot in self.slots:
            if slot not in self.places and (copies := holders.pop(of_slot(slot), None)):
                self._take(slot, self._original(slot, copies, previous))
            previous = self.places.get(slot, previous)

    def by_neighbours(self, fits: Callable[[Slot, StudentCell], bool]) -> None:
        """Look for each lost cell beside the cells that surround it in the source."""
        for slot in self.slots:
            if slot not in self.places:
                fitting = (place for place in self._gap(slot) if fits(slot, self.cells[place]))
                if (place := next(fitting, None)) is not None:
                    self._take(slot, place)

    def _original(self, slot: Slot, copies: list[int], previous: int) -> int:
        def likelihood(place: int) -> tuple[bool, ...]:
            cell = self.cells[place]
            is_intact = slot.is_fixed and cell.text == slot.text
            return cell.kind == slot.kind, cell.id == slot.id, is_intact, place > previous

        return max(copies, key=likelihood)

    def _gap(self, slot: Slot) -> Iterator[int]:
        """The free places after the nearest earlier cell, then those before the next cell."""
        earlier = (self.places[s] for s in reversed(self.slots[: slot.index]) if s in self.places)
        runs = [range(next(earlier, -1) + 1, len(self.cells))]
        following = self.slots[slot.index + 1 : slot.index + 2]
        runs += [range(self.places[s] - 1, -1, -1) for s in following if s in self.places]
        for run in runs:
            yield from takewhile(lambda place: place not in self.taken, run)

    def _take(self, slot: Slot, place: int) -> None:
        self.places[slot] = place
        self.taken.add(place)
