"""The questions that `course.checks` grades, with the author's notes on each.

It refuses a question that could be graded wrongly.
"""

import ast
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from course.errors import CourseError
from course.instructor.assignment.private import Regions
from course.notebook.cells import Cell
from course.notebook.names import read_names
from course.notebook.outline import Outline, Question, Role
from course.verdict import CHOICE

_IMPORT = "from course import checks"
_NOTES_TABLE = re.compile(r"^\s*\[\[\s*(mistake|right|choice)s?\s*\]\]\s*(#.*)?$", re.M | re.I)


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
class CheckedQuestion:
    # That of its test cell.
    id: str
    notebook: str
    answer_cell: str
    points: float
    visible_checks: int
    solution: Answer
    right: list[Answer]
    choices: list[Answer]
    mistakes: list[Answer]
    hints: list[str]
    # The questions that it builds on, earliest first.
    ancestors: list[str]
    # Those of them that its notes name.
    parents: list[str] = field(default_factory=list)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Alternative(_Strict):
    code: str


class _Mistake(_Alternative):
    says: str = Field(min_length=1)
    points: float = Field(default=0, ge=0)
    section: str = ""


class _Notes(_Strict):
    hints: list[str] = []
    section: str = ""
    builds_on: str | list[str] = []
    mistake: list[_Mistake] = []
    right: list[_Alternative] = []
    choice: list[_Alternative] = []


def looks_like_notes(text: str) -> bool:
    return _NOTES_TABLE.search(text) is not None


def is_notes(cell: Cell) -> bool:
    """Notes are a raw cell between markers, even if it has been turned into another type."""
    has_markers = "BEGIN HIDDEN TESTS" in cell.source
    return has_markers and (cell.kind == "raw" or looks_like_notes(cell.source))


def read_questions(outline: Outline, cells: list[Cell], regions: Regions) -> list[CheckedQuestion]:
    """`cells` are the source's, notes included."""
    tests = {each.cell.master: each for each in outline.questions if each.cell.role is Role.TEST}
    notes: dict[Question, list[Cell]] = {}
    for cell in cells:
        if is_notes(cell):
            if not notes:
                raise CourseError("A notes cell comes before any test cell. Move it below its own.")
            notes[next(reversed(notes))].append(cell)
        elif cell.kind == "code" and "checks.grade" in read_names(cell.source).attributes:
            if cell not in tests:
                raise CourseError(
                    f"The cell {cell.name or cell.id} calls `checks.grade` but has no points. "
                    "Make it an 'Autograder tests' cell."
                )
            notes[tests[cell]] = []

    questions: dict[str, CheckedQuestion] = {}
    for question, own in notes.items():
        id, points = question.id, question.points
        answer = next((each for each in reversed(question.answers) if each.name), None)
        if not answer or any(each.answer_cell == answer.name for each in questions.values()):
            raise CourseError(f"{id} has no answer cell above it. Add an autograded answer cell.")
        if len(own) > 1:
            raise CourseError(f"{id} is followed by {len(own)} notes cells. Keep one.")
        written = _read_notes(own[0].source, id) if own else _Notes()
        if any(each.points >= points for each in written.mistake):
            raise CourseError(f"A mistake in {id} earns all its points. Give it fewer.")
        right, choices = (
            [Answer(f"{kind}-{n}", each.code.strip(), points) for n, each in enumerate(listed, 1)]
            for kind, listed in (("right", written.right), (CHOICE, written.choice))
        )
        mistakes = [
            Answer(
                f"mistake-{number}",
                each.code.strip(),
                each.points,
                " ".join(each.says.split()),
                each.section or written.section,
            )
            for number, each in enumerate(written.mistake, start=1)
        ]
        named = written.builds_on
        parents = list(filter(None, [named] if isinstance(named, str) else named))
        questions[id] = CheckedQuestion(
            *(id, outline.stem, answer.name, points),
            _count_visible(id, question.cell.master.source, regions),
            Answer("", regions.solved(answer.master.source), points),
            *(right, choices, mistakes, written.hints),
            *(_ancestors(id, parents, questions), parents),
        )
    return list(questions.values())


def _read_notes(text: str, question: str) -> _Notes:
    try:
        return _Notes.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        problem = f"are not valid TOML: {error}"
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"have a bad entry, {'.'.join(map(str, first['loc']))}: {first['msg']}"
    raise CourseError(f"The notes of {question} {problem}. See docs/writing-questions.md.")


def wrong_form(id: str) -> CourseError:
    return CourseError(
        f'The test cell of {id} must hold `{_IMPORT}`, then `checks.grade("{id}", ...)`, '
        "and nothing else."
    )


def _ancestors(id: str, parents: list[str], earlier: dict[str, CheckedQuestion]) -> list[str]:
    for parent in parents:
        if parent not in earlier:
            raise CourseError(f"{id} builds on '{parent}', which is not an earlier question.")
    found = {name for parent in parents for name in (*earlier[parent].ancestors, parent)}
    return [name for name in earlier if name in found]


def _count_visible(id: str, source: str, regions: Regions) -> int:
    """How many checks students see, in a test cell that must be one import and one call."""
    try:
        statements = ast.parse(source).body
    except SyntaxError as error:
        raise CourseError(f"The test cell of {id} is not valid Python: {error}.") from None
    match statements:
        case [first, ast.Expr(ast.Call(args=[ast.Constant(name), *checks]) as call)] if (
            ast.unparse(first) == _IMPORT and name == id
        ):
            pass
        case _:
            raise wrong_form(id)
    if strangers := set(_names(call)) - {"checks"}:
        raise CourseError(
            f"The test cell of {id} uses `{min(strangers)}`, which a student may have changed. "
            "Use a literal, `checks.var`, `checks.data` or `checks.derived`."
        )
    lines = list(enumerate(source.splitlines(), start=1))
    begin, end = (
        min((number for number, line in lines if marker in line), default=len(lines) + 1)
        for marker in regions.tests
    )
    visible = [check for check in checks if check.lineno < begin]
    if not visible or any(check.lineno > end for check in checks):
        raise CourseError(f"{id} needs a visible check first, and its hidden checks last.")
    return len(visible)


def _names(node: ast.AST) -> Iterator[str]:
    """The names that an expression reads, outside its lambdas."""
    if isinstance(node, ast.Name):
        yield node.id
    if not isinstance(node, ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _names(child)
