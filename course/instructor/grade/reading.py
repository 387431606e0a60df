"""Reads a submitted notebook, which may hold anything, into plain cells."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from course.instructor.grade.outline import tidy

MAX_CELLS = 5_000
MAX_CODE = 5_000_000
# Each list or object takes some hundred bytes of the grader's memory, and three of the file.
MAX_VALUES = 2_000_000
CONFLICT = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)


class Unreadable(Exception):
    """Its message continues a sentence that starts with the file's name."""


@dataclass(eq=False)
class StudentCell:
    kind: str
    source: str
    id: str = ""
    nbgrader: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    # What the saved file shows of the student's own run.
    was_run: bool = False
    saved_errors: list[str] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return tidy(self.source)

    @cached_property
    def name(self) -> str:
        return _text(self.nbgrader.get("grade_id"))

    def matches_its_checksum(self) -> bool:
        """Whether it is as it was released, even if the source has been corrected since."""
        cell = {"cell_type": self.kind, "source": self.source}
        try:
            checksum = compute_checksum(from_dict(cell | {"metadata": {"nbgrader": self.nbgrader}}))
        except (
            LookupError,
            TypeError,
            ValueError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ):
            return False
        return checksum == self.nbgrader.get("checksum")


def read_cells(path: Path) -> list[StudentCell]:
    content = path.read_bytes()
    if not content.strip():
        raise Unreadable("is empty")
    if content.count(b"[") + content.count(b"{") > MAX_VALUES:
        raise Unreadable(f"holds more than the limit of {MAX_VALUES:,} lists and objects")
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError):
        raise Unreadable(_damage(content.decode(errors="replace"))) from None
    cells = _dict(notebook).get("cells")
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise Unreadable("is not a notebook in Jupyter's format 4: it has no list of cells")
    if not cells:
        raise Unreadable("has no cells")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than the limit of {MAX_CELLS:,} cells")
    cells = [_cell(cell) for cell in cells]
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE:
        raise Unreadable(f"has more than the limit of {MAX_CODE:,} characters of code")
    return cells


def _damage(text: str) -> str:
    if CONFLICT.search(text):
        return "holds git's conflict markers"
    if text.lstrip("\ufeff \r\n\t").startswith("{"):
        return "is cut off or damaged: it is not valid JSON"
    return "is not a notebook: it is not JSON"


def _cell(cell: dict[str, Any]) -> StudentCell:
    kind, outputs = cell.get("cell_type"), cell.get("outputs")
    outputs = outputs if isinstance(outputs, list) else []
    return StudentCell(
        kind=kind if kind in ("code", "markdown") else "raw",
        source=_text(cell.get("source")),
        id=_text(cell.get("id")),
        nbgrader=_dict(_dict(cell.get("metadata")).get("nbgrader")),
        attachments={
            _text(name): {_text(media): _text(data) for media, data in _dict(bundle).items()}
            for name, bundle in _dict(cell.get("attachments")).items()
        },
        was_run=bool(cell.get("execution_count")),
        saved_errors=[_text(each["ename"]) for each in outputs if "ename" in _dict(each)],
    )


def _dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    """A string or a list of lines, less the half characters that JSON allows and UTF-8 does not."""
    if isinstance(value, list):
        value = "".join(line for line in value if isinstance(line, str))
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
