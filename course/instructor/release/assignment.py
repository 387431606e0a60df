"""An assignment, as read from source/."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nbformat import NotebookNode


@dataclass(frozen=True)
class Answer:
    """Code for a question's answer cell, and the points that its author says it earns."""

    # Empty for the solution; otherwise like "right-1", "choice-2" or "mistake-1".
    id: str
    code: str
    points: float
    says: str = ""
    section: str = ""


@dataclass(frozen=True)
class Question:
    """A question that `course.checks` grades. Its id is that of its test cell."""

    id: str
    notebook: str
    answer_cell: str
    points: float
    visible_checks: int
    solution: Answer
    right: list[Answer] = field(default_factory=list)
    choices: list[Answer] = field(default_factory=list)
    mistakes: list[Answer] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    # The questions that it builds on, earliest first.
    ancestors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Assignment:
    name: str
    # By notebook name: stubs, hidden tests and mark schemes, but no solutions and no notes.
    masters: dict[str, "NotebookNode"]
    # The same, as students get them.
    released: dict[str, "NotebookNode"]
    # By notebook name, then by cell id: the text of each answer cell in source/.
    solutions: dict[str, dict[str, str]]
    files: dict[str, Path]
    data: list[str]
    questions: list[Question]
    digest: str
