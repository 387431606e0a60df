"""Points are typed once, in a cell's metadata. The text gets them from there, or must agree."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from course.errors import CourseError
from course.instructor.assignment.private import Regions
from course.notebook.cells import Cell

# One that is quoted as code is left as it is.
_PLACEHOLDER = re.compile(r"(?<!`)\{\{(points|total)\}\}(?!`)")
_TYPED = re.compile(r"[(\[](\d+(?:\.\d+)?) points?[)\]]", re.IGNORECASE)
_HEADING = re.compile(r"(#{1,6}) ")


@dataclass(frozen=True)
class _Heading:
    # The place of its cell.
    place: int
    level: int
    line: str


def fill_points(cells: list[Cell], regions: Regions) -> list[Cell]:
    """In a heading, `{{points}}` is what its section is worth, and elsewhere the next question."""
    if not any(_PLACEHOLDER.search(cell.source) for cell in cells):
        return cells
    sections = {(each.place, each.line): sum(worth) for each, worth in _sections(cells, regions)}
    total = sum(cell.points or 0 for cell in cells)

    def fill(place: int, line: str) -> str:
        def words(found: re.Match[str]) -> str:
            following = next((cell.points for cell in cells[place:] if cell.points), 0)
            points = total if found[1] == "total" else sections.get((place, line), following)
            if not points:
                return found[0]
            return f"{points:g} point{'' if points == 1 else 's'}"

        return _PLACEHOLDER.sub(words, line)

    return [
        replace(cell, source="\n".join(fill(place, line) for line in cell.source.split("\n")))
        if cell.kind == "markdown" and _PLACEHOLDER.search(cell.source)
        else cell
        for place, cell in enumerate(cells)
    ]


def refuse_other_points(cells: list[Cell], regions: Regions) -> None:
    """A heading's points must be those of the cells under it. Takes cells that are filled in."""
    for cell in cells:
        if cell.kind == "markdown" and (found := _PLACEHOLDER.search(cell.source)):
            raise CourseError(
                f"`{found[0]}` in the cell {cell.name or cell.id} has no points to stand for. "
                "Put it above a test or task cell that has some, or between backticks."
            )
    for heading, worth in _sections(cells, regions):
        typed = _TYPED.search(heading.line)
        if typed and worth and not math.isclose(float(typed[1]), sum(worth)):
            raise CourseError(
                f"The heading '{heading.line.lstrip('# ')}' disagrees with the cells under it, "
                f"which carry {sum(worth):g}. Change their points, or write "
                "`({{points}})` in the heading to have it filled in."
            )


def _sections(cells: list[Cell], regions: Regions) -> Iterator[tuple[_Heading, list[float]]]:
    """A section runs to the next heading that is no deeper."""
    headings = list(_headings(cells, regions))
    for number, heading in enumerate(headings):
        ends = (each.place for each in headings[number + 1 :] if each.level <= heading.level)
        # A task cell holds both its heading and its points.
        end = max(next(ends, len(cells)), heading.place + 1)
        yield heading, [cell.points for cell in cells[heading.place : end] if cell.points]


def _headings(cells: list[Cell], regions: Regions) -> Iterator[_Heading]:
    for place, cell in enumerate(cells):
        is_code = False
        shown = regions.split(cell.source, solutions=True)[0] if cell.kind == "markdown" else ""
        for line in shown.split("\n"):
            is_code ^= line.startswith(("```", "~~~"))
            if not is_code and (found := _HEADING.match(line)):
                yield _Heading(place, len(found[1]), line)
