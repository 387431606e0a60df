"""Finds the questions in a source notebook, and refuses one that could be graded wrongly."""

import ast
import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from course.checks.judge import CHOICE
from course.errors import CourseError
from course.instructor.release.assignment import Answer, Question
from course.instructor.release.notes import Notes, is_notes, read_notes

LONGEST_CHAIN = 3
_IMPORT = "from course import checks"


def read_questions(name: str, notebook: NotebookNode) -> list[Question]:
    questions: dict[str, Question] = {}
    for answer, test, notes in _group_cells(notebook):
        id = test.metadata.nbgrader.grade_id
        if answer is None:
            raise CourseError(f"{id} has no answer cell above it. Add an autograded answer cell.")
        if len(notes) > 1:
            raise CourseError(f"{id} is followed by {len(notes)} notes cells. Keep one.")
        written = read_notes(notes[0].source, id) if notes else Notes()
        points = float(test.metadata.nbgrader.points)
        if any(each.points >= points for each in written.mistake):
            raise CourseError(f"A mistake in {id} earns all its points. Give it fewer.")
        questions[id] = Question(
            id=id,
            notebook=name,
            answer_cell=answer.metadata.nbgrader.grade_id,
            points=points,
            visible_checks=_count_visible(id, test.source),
            solution=Answer("", _without_markers(answer.source), points),
            right=[
                Answer(f"right-{number}", each.code.strip(), points)
                for number, each in enumerate(written.right, start=1)
            ],
            choices=[
                Answer(f"{CHOICE}-{number}", each.code.strip(), points)
                for number, each in enumerate(written.choice, start=1)
            ],
            mistakes=[
                Answer(
                    f"mistake-{number}",
                    each.code.strip(),
                    each.points,
                    " ".join(each.says.split()),
                    each.section or written.section,
                )
                for number, each in enumerate(written.mistake, start=1)
            ],
            hints=written.hints,
            ancestors=_ancestors(id, written.builds_on, questions),
        )
    return list(questions.values())


def read_solutions(notebook: NotebookNode) -> dict[str, str]:
    return {
        cell.metadata.nbgrader.grade_id: _without_markers(cell.source)
        for cell in notebook.cells
        if is_solution(cell)
    }


def _group_cells(
    notebook: NotebookNode,
) -> list[tuple[NotebookNode | None, NotebookNode, list[NotebookNode]]]:
    """Each test cell of ours, with the answer cell before it and the notes after it."""
    groups: list[tuple[NotebookNode | None, NotebookNode, list[NotebookNode]]] = []
    answer = None
    for cell in notebook.cells:
        if is_notes(cell):
            if not groups:
                raise CourseError("A notes cell comes before any test cell. Move it below its own.")
            groups[-1][2].append(cell)
        elif cell.cell_type == "code" and is_solution(cell):
            answer = cell
        elif cell.cell_type == "code" and re.search(r"^checks\.grade\(", cell.source, re.M):
            if not is_grade(cell):
                raise CourseError(
                    "A cell calls `checks.grade` but has no points. "
                    "Make it an 'Autograder tests' cell."
                )
            groups.append((answer, cell, []))
            answer = None
    return groups


def _ancestors(id: str, parent: str, earlier: dict[str, Question]) -> list[str]:
    if not parent:
        return []
    if parent not in earlier:
        raise CourseError(f"{id} builds on '{parent}', which is not an earlier question.")
    chain = [*earlier[parent].ancestors, parent]
    if len(chain) >= LONGEST_CHAIN:
        raise CourseError(
            f"{id} makes a chain of more than {LONGEST_CHAIN} questions ({', '.join(chain)}). "
            "Start it from given data."
        )
    return chain


def _count_visible(id: str, source: str) -> int:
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
            raise CourseError(
                f'The test cell of {id} must hold `{_IMPORT}`, then `checks.grade("{id}", ...)`, '
                "and nothing else."
            )
    if strangers := set(_names(call)) - {"checks"}:
        raise CourseError(
            f"The test cell of {id} uses `{min(strangers)}`, which a student may have changed. "
            "Use a literal, `checks.var`, `checks.data` or `checks.derived`."
        )
    lines = list(enumerate(source.splitlines(), start=1))
    begin = min((n for n, line in lines if "BEGIN HIDDEN TESTS" in line), default=len(lines) + 1)
    end = min((n for n, line in lines if "END HIDDEN TESTS" in line), default=len(lines) + 1)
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


def _without_markers(source: str) -> str:
    return re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", source).rstrip()
