"""The one reader of a notebook's bytes, which may hold anything."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from course.notebook import CARD_TYPE
from course.notebook.first_cell import FETCH, VERSIONS, recorded_versions, without_first_cell

MAX_CELLS = 5_000
MAX_CODE = 5_000_000
# Each list or object takes some hundred bytes of the grader's memory, and three of the file.
MAX_VALUES = 2_000_000
CONFLICT = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)
COLAB = "Colab"
PYTHON_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
COLOUR_CODE = re.compile("\x1b\\[.*?[@-~]")


class Unreadable(Exception):
    """Its message continues a sentence that starts with the file's name."""


@dataclass(eq=False)
class Cell:
    kind: str
    source: str
    id: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    # What the file shows of the run before it was saved.
    outputs: list[dict[str, Any]] = field(default_factory=list)
    execution_count: int | None = None
    # Its place in the file, from 1, and the library versions that the file says it ran on.
    number: int = 0
    ran_on: dict[str, str] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        """The source without the white space that editors change."""
        return "\n".join(line.rstrip() for line in self.source.strip().splitlines())

    @cached_property
    def nbgrader(self) -> dict[str, Any]:
        return _dict(self.metadata.get("nbgrader"))

    @cached_property
    def name(self) -> str:
        return joined(self.nbgrader.get("grade_id"))

    @property
    def is_solution(self) -> bool:
        return bool(self.nbgrader.get("solution"))

    @property
    def is_graded(self) -> bool:
        return bool(self.nbgrader.get("grade"))

    @property
    def is_task(self) -> bool:
        return bool(self.nbgrader.get("task"))

    @property
    def is_locked(self) -> bool:
        return not self.is_solution and (self.is_graded or bool(self.nbgrader.get("locked")))

    @property
    def points(self) -> float | None:
        with suppress(LookupError, TypeError, ValueError, ArithmeticError):
            return float(self.nbgrader["points"]) if self.is_graded or self.is_task else None
        return None

    @property
    def checksum(self) -> str:
        """As nbgrader computes it."""
        parts = [self.source, self.kind, self.is_graded, self.is_solution, self.is_locked]
        parts += [self.name, self.points if self.is_graded else ""]
        return hashlib.md5("".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest()

    @property
    def is_as_released(self) -> bool:
        """True of an unedited cell even if the source has been corrected since."""
        return self.checksum == self.nbgrader.get("checksum")

    @property
    def card(self) -> str:
        """What its check said when it was last run, if the file shows that."""
        cards = (_dict(_dict(output.get("data")).get(CARD_TYPE)) for output in self.outputs)
        return next((joined(card.get("state")) for card in cards if card), "")

    def to_json(self) -> dict[str, Any]:
        cell = {"id": self.id, "cell_type": self.kind, "metadata": dict(self.metadata)}
        if self.kind == "code":
            run = {"outputs": self.outputs, "execution_count": self.execution_count}
            return cell | {"source": self.source} | run
        attached = {"attachments": self.attachments} if self.attachments else {}
        return cell | {"source": self.source} | attached


@dataclass
class Notebook:
    cells: list[Cell]
    metadata: dict[str, Any] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        cells = [cell.to_json() for cell in self.cells]
        return {"cells": cells, "metadata": dict(self.metadata), "nbformat": 4, "nbformat_minor": 5}

    def to_bytes(self) -> bytes:
        notebook = self.to_json()
        for cell in notebook["cells"]:
            cell["source"] = cell["source"].splitlines(keepends=True)
        return as_saved(notebook)


def as_saved(notebook: dict[str, Any]) -> bytes:
    """As Jupyter saves it, so that a diff shows each changed line."""
    return f"{json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)}\n".encode()


def is_notebook(name: str) -> bool:
    """Browsers and mail programs add endings, as in `hw.ipynb.txt`."""
    return ".ipynb" in [ending.casefold()[:6] for ending in PurePosixPath(name).suffixes]


def read_notebook(content: bytes) -> Notebook:
    if not content.strip():
        raise Unreadable("is empty")
    if content.count(b"[") + content.count(b"{") > MAX_VALUES:
        raise Unreadable(f"holds more than the limit of {MAX_VALUES:,} lists and objects")
    try:
        return from_json(json.loads(content))
    except (ValueError, RecursionError):
        raise Unreadable(_damage(content.decode(errors="replace"))) from None


def from_json(notebook: Any) -> Notebook:
    cells = _dict(notebook).get("cells")
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise Unreadable("is not a notebook in Jupyter's format 4: it has no list of cells")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than the limit of {MAX_CELLS:,} cells")
    cells = [_cell(cell) for cell in cells]
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE:
        raise Unreadable(f"has more than the limit of {MAX_CODE:,} characters of code")
    metadata = _dict(notebook.get("metadata"))
    return Notebook(_without_first_cell(cells, metadata), metadata)


def _without_first_cell(cells: list[Cell], metadata: dict[str, Any]) -> list[Cell]:
    """So nothing that reads a notebook runs that cell, or takes it for the student's work."""
    kept = []
    ran_on = {COLAB: ""} if "colab" in metadata else {}
    python = joined(_dict(metadata.get("language_info")).get("version"))
    ran_on |= recorded_versions(f"{VERSIONS}Python {python}")
    for number, cell in enumerate(cells, start=1):
        cell.number, cell.ran_on = number, ran_on
        source = cell.source
        if FETCH in source:
            ran_on |= recorded_versions("".join(joined(x.get("text")) for x in cell.outputs))
        if cell.kind == "code" or f"def {FETCH}(" in source:
            cell.source = without_first_cell(source)
        if cell.source == source or cell.source.strip() or cell.metadata.get("nbgrader"):
            kept.append(cell)
    return kept


def lines_of(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()} - {""}


def joined(value: Any) -> str:
    """A string or a list of lines, less the half characters that JSON allows and UTF-8 does not."""
    if isinstance(value, list):
        value = "".join(line for line in value if isinstance(line, str))
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def only(mapping: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """The entries of these names, as of metadata whose others are not to be passed on."""
    return {name: mapping[name] for name in names if name in mapping}


def _damage(text: str) -> str:
    if CONFLICT.search(text):
        return "holds git's conflict markers"
    if text.lstrip("\ufeff \r\n\t").startswith("{"):
        return "is cut off or damaged: it is not valid JSON"
    return "is not a notebook: it is not JSON"


def _cell(cell: dict[str, Any]) -> Cell:
    kind, outputs, count = (cell.get(key) for key in ("cell_type", "outputs", "execution_count"))
    return Cell(
        kind=kind if kind in ("code", "markdown") else "raw",
        source=joined(cell.get("source")),
        id=joined(cell.get("id")),
        metadata=_dict(cell.get("metadata")),
        attachments={
            joined(name): {joined(media): joined(data) for media, data in _dict(bundle).items()}
            for name, bundle in _dict(cell.get("attachments")).items()
        },
        outputs=list(filter(_dict, outputs)) if isinstance(outputs, list) else [],
        execution_count=count if isinstance(count, int) else None,
    )


def _dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
