"""The author's notes beside a question: hints, known mistakes and other right answers."""

import tomllib
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from course.errors import CourseError


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Alternative(_Strict):
    code: str


class Mistake(_Strict):
    code: str
    says: str = Field(min_length=1)
    points: float = Field(default=0, ge=0)
    section: str = ""


class Notes(_Strict):
    hints: list[str] = []
    section: str = ""
    builds_on: str = ""
    mistake: list[Mistake] = []
    right: list[Alternative] = []
    choice: list[Alternative] = []


def is_notes(cell: NotebookNode) -> bool:
    """Notes are a raw cell; one that was turned into markdown or code must not be released."""
    text = cell.source
    if cell.cell_type == "raw" and "BEGIN HIDDEN TESTS" in text:
        return True
    return any(line.strip() in ("[[mistake]]", "[[choice]]") for line in text.splitlines())


def read_notes(text: str, question: str) -> Notes:
    try:
        return Notes.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        problem = f"are not valid TOML: {error}"
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"have a bad entry, {'.'.join(map(str, first['loc']))}: {first['msg']}"
    raise CourseError(f"The notes of {question} {problem}. See docs/writing-questions.md.")


class DropNotes(NbGraderPreprocessor):
    """Keeps the notes out of what nbgrader generates."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        nb.cells = [cell for cell in nb.cells if not is_notes(cell)]
        return nb, resources
