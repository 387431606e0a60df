"""A student's notebook and the fingerprint beside it, read as plain JSON: nbformat is slow."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from course.checks.card import CARD_TYPE
from course.checks.key import FINGERPRINT_FILE
from course.errors import CourseError

TEXT_STUBS = {"", "*Write your answer here.*", "YOUR ANSWER HERE"}


@dataclass(frozen=True)
class Cell:
    number: int
    id: str
    source: str
    is_code: bool
    is_answer: bool
    is_test: bool
    is_locked: bool
    # The prompt of a written question, whose answer is in the ordinary cells below it.
    is_task: bool
    # What this cell's check said when the notebook was last saved.
    saved_state: str

    @property
    def is_ordinary(self) -> bool:
        return not (self.is_answer or self.is_test or self.is_locked or self.is_task)

    @property
    def label(self) -> str:
        if not self.is_ordinary:
            return f"Cell {self.number} ({self.id})"
        first_line = self.source.strip().partition("\n")[0]
        return f"Cell {self.number} (`{first_line[:40]}`)"


@dataclass(frozen=True)
class Handout:
    """The ids of each notebook's answer and test cells as handed out, and later corrections."""

    cells: dict[str, list[str]] = field(default_factory=dict)
    errata: list[str] = field(default_factory=list)


def read_cells(path: Path) -> list[Cell]:
    content = path.read_bytes()
    if re.search(rb"^<{7} ", content, re.MULTILINE):
        raise CourseError(
            f"{path} holds git's conflict markers (<<<<<<<), so it cannot be opened or graded. "
            "Keep one side of each conflict in a text editor, or restore an earlier version."
        )
    try:
        cells = json.loads(content)["cells"]
        return [_cell(number, cell) for number, cell in enumerate(cells, start=1)]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise CourseError(
            f"{path} is not a whole notebook: it is empty, cut off or another kind of file. "
            "Save it again from JupyterLab, or restore an earlier version."
        ) from None


def read_handout(folder: Path) -> Handout:
    path = folder / FINGERPRINT_FILE
    if not path.is_file():
        return Handout()
    try:
        fingerprint = json.loads(path.read_bytes())
        return Handout(fingerprint["cells"], fingerprint["errata"])
    except (ValueError, LookupError, TypeError):
        raise CourseError(f"{path} is damaged. Get it back with `git restore {path}`.") from None


def find_notebooks(places: list[Path]) -> list[Path]:
    """The notebooks named, and the homework in or directly under each folder named."""
    notebooks = []
    for place in places:
        if place.is_file():
            notebooks.append(place)
            continue
        if not place.is_dir():
            raise CourseError(f"There is no {place}. Give a notebook, or a homework's folder.")
        notebooks += [
            folder / name
            for folder in [place, *sorted(place.glob("[!.]*/"))]
            for name, ids in read_handout(folder).cells.items()
            if ids
        ]
    return notebooks


def _cell(number: int, cell: dict[str, Any]) -> Cell:
    marks = cell.get("metadata", {}).get("nbgrader", {})
    shown = (output.get("data", {}).get(CARD_TYPE) for output in cell.get("outputs", []))
    return Cell(
        number=number,
        id=marks.get("grade_id") or cell.get("id", ""),
        source="".join(cell["source"]),
        is_code=cell["cell_type"] == "code",
        is_answer=bool(marks.get("solution")),
        is_test=bool(marks.get("grade") and not marks.get("solution")),
        is_locked=bool(marks.get("locked")),
        is_task=bool(marks.get("task")),
        saved_state=next((card["state"] for card in shown if card), ""),
    )
