"""Tells which of a student's cells is which of the source's: by nbgrader id, cell id, then text."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile

from course.notebook.cells import Cell
from course.notebook.outline import POSITIONAL_ID, RETIRED, Outline, Role, SourceCell

# How alike, from 0 to 1, an edited cell must be to the source's.
_ALIKE = 0.8


def match_cells(outline: Outline, cells: list[Cell]) -> dict[SourceCell, int]:
    """The position in the student's notebook of each source cell that it still holds."""
    matcher = _Matcher(outline, cells)
    matcher.by_key(
        _claim,
        lambda original: (original.name, original.role is Role.ANSWER) if original.name else None,
    )
    matcher.by_key(lambda cell: cell.id, _lasting_id)
    matcher.by_key(lambda cell: cell.text, lambda original: _unique_text(outline, original))
    matcher.by_neighbours(
        lambda original, cell: original.role is not Role.ANSWER and cell.text == original.text
    )
    matcher.by_neighbours(_is_edited_copy)
    matcher.by_neighbours(lambda original, cell: _could_answer(outline, original, cell))
    return matcher.places


def _claim(cell: Cell) -> tuple[str, bool]:
    return cell.name, cell.nbgrader.get("solution") is True


def _lasting_id(original: SourceCell) -> str | None:
    return None if original.id.startswith(POSITIONAL_ID) else original.id


def _unique_text(outline: Outline, original: SourceCell) -> str | None:
    return original.text if original.text and len(outline.by_text[original.text]) == 1 else None


def _is_edited_copy(original: SourceCell, cell: Cell) -> bool:
    """A test is never matched loosely: an answer taken for one would be thrown away."""
    if original.role in (Role.ANSWER, Role.TEST) or cell.kind != original.kind or cell.name:
        return False
    texts = SequenceMatcher(None, cell.text, original.text)
    return all(
        each() >= _ALIKE for each in (texts.real_quick_ratio, texts.quick_ratio, texts.ratio)
    )


def _could_answer(outline: Outline, original: SourceCell, cell: Cell) -> bool:
    others = outline.by_text.get(cell.text, [])
    is_given = bool(others) and all(other.role is not Role.ANSWER for other in others)
    return original.role is Role.ANSWER and cell.kind == original.kind and not is_given


class _Matcher:
    def __init__(self, outline: Outline, cells: list[Cell]) -> None:
        self.originals, self.cells = outline.cells, cells
        self.places: dict[SourceCell, int] = {}
        self.taken: set[int] = set()

    def by_key(
        self, of_cell: Callable[[Cell], object], of_original: Callable[[SourceCell], object]
    ) -> None:
        if len(self.places) == len(self.originals):
            return
        holders: dict[object, list[int]] = {}
        for place, cell in enumerate(self.cells):
            if place not in self.taken:
                holders.setdefault(of_cell(cell), []).append(place)
        previous = -1
        for original in self.originals:
            if original not in self.places and (copies := holders.pop(of_original(original), None)):
                self._take(original, self._likeliest(original, copies, previous))
            previous = self.places.get(original, previous)

    def by_neighbours(self, fits: Callable[[SourceCell, Cell], bool]) -> None:
        """Look for each lost cell beside the cells that surround it in the source."""
        for original in self.originals:
            if original not in self.places:
                fitting = (
                    place
                    for place in self._gap(original)
                    if fits(original, self.cells[place])
                    and RETIRED not in self.cells[place].metadata
                )
                if (place := next(fitting, None)) is not None:
                    self._take(original, place)

    def _likeliest(self, original: SourceCell, copies: list[int], previous: int) -> int:
        def likelihood(place: int) -> tuple[bool, ...]:
            cell = self.cells[place]
            is_intact = original.is_fixed and cell.text == original.text
            return cell.kind == original.kind, cell.id == original.id, is_intact, place > previous

        return max(copies, key=likelihood)

    def _gap(self, original: SourceCell) -> Iterator[int]:
        """The free places after the nearest earlier cell, then those before the next cell."""
        earlier = (
            self.places[s] for s in reversed(self.originals[: original.index]) if s in self.places
        )
        runs = [range(next(earlier, -1) + 1, len(self.cells))]
        following = self.originals[original.index + 1 : original.index + 2]
        runs += [range(self.places[s] - 1, -1, -1) for s in following if s in self.places]
        for run in runs:
            yield from takewhile(lambda place: place not in self.taken, run)

    def _take(self, original: SourceCell, place: int) -> None:
        self.places[original] = place
        self.taken.add(place)
