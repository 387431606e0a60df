"""Turns a clean run into each question's state, and a list of what would cost points."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from course.errors import CourseError
from course.notebook.cells import Unreadable, read_notebook
from course.notebook.ordering import RebuiltCell
from course.notebook.outline import Role
from course.notebook.rebuilding import Rebuilt, rebuild
from course.selfcheck.handout import read_handout
from course.selfcheck.runner import CellReport, run_cells
from course.verdict import RECORDED, UNCHECKED, Status

WRITTEN = "written"
_LOOKS: dict[str, tuple[str, str]] = {
    Status.RIGHT: ("+", "green"),
    Status.WRONG: ("x", "red"),
    Status.NOT_ATTEMPTED: ("-", "dim"),
    UNCHECKED: ("?", "yellow"),
}


@dataclass(frozen=True)
class QuestionState:
    id: str
    state: str
    message: str = ""


@dataclass
class Review:
    questions: list[QuestionState] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    errata: list[str] = field(default_factory=list)

    @property
    def is_sound(self) -> bool:
        """Work that is not yet done is sound; work that is wrong, broken or unchecked is not."""
        states = {each.state for each in self.questions}
        return not self.problems and states.isdisjoint({Status.WRONG, UNCHECKED})

    @property
    def summary(self) -> str:
        counts = Counter(question.state for question in self.questions)
        parts = [f"{count} {state}" for state, count in counts.items()]
        if self.problems:
            parts.append(f"{len(self.problems)} to fix")
        elif self.is_sound:
            parts.append("no problems")
        return ", ".join(parts).capitalize() + "."

    def lines(self) -> Iterator[tuple[str, str]]:
        """What a student is told, each line with its colour."""
        width = max((len(question.id) for question in self.questions), default=0)
        for each in self.questions:
            sign, style = _LOOKS.get(each.state, ("*", "blue"))
            yield f"  {sign} {each.id:<{width}}  {each.state:<13}  {each.message}".rstrip(), style
        yield from ((f"  Correction: {sentence}", "yellow") for sentence in self.errata)
        yield from ((f"  Problem: {problem}", "red") for problem in self.problems)
        yield f"  {self.summary}\n", ""


def review(
    path: Path, seconds: float, folder: Path | None = None, home: Path | None = None
) -> Review:
    """Rebuild the notebook as the grader does, and run that.

    It runs in `folder`, with the checks of `home`. Both are where it lies, unless they are given.
    """
    folder, home = folder or path.parent, home or path.parent
    if not path.is_file():
        return Review(problems=[f"{path} is missing. Give your notebook that name again."])
    try:
        cells, handout = read_notebook(path.read_bytes()).cells, read_handout(home)
        rebuilt = rebuild(handout.outline_for(path, cells), cells)
        code = [cell.source if cell.runs else "" for cell in rebuilt.cells]
        reports = run_cells(code, folder, home, seconds)
    except Unreadable as error:
        advice = "Save it again from JupyterLab, or restore an earlier version."
        return Review(problems=[f"{path} {error}, so it is not a whole notebook. {advice}"])
    except CourseError as error:
        return Review(problems=[str(error)])

    found = Review(problems=_misplaced(rebuilt), errata=handout.errata)
    written = {each.cell: each for each in rebuilt.outline.questions if each.is_written}
    is_stub = waiting = False
    for at, (cell, report) in enumerate(zip(rebuilt.cells, reports, strict=True)):
        if cell.role is Role.ANSWER:
            is_stub = report.error == "NotImplementedError"
        if cell.original and (task := written.get(cell.original)):
            state = Status.NOT_ATTEMPTED if rebuilt.is_unanswered(task) else WRITTEN
            found.questions.append(QuestionState(task.id, state))
        elif question := _checked(cell, report, is_stub):
            found.questions.append(question)
            waiting |= question.state == Status.NOT_ATTEMPTED
            if _passed_before(cell) and question.state in (Status.WRONG, Status.NOT_ATTEMPTED):
                found.problems.append(
                    f"{question.id} passed when you last ran its check, but is {question.state} "
                    "in a run from the top. It relies on a cell that was run out of order, run "
                    "twice, changed or deleted. Use Kernel > Restart Kernel and Run All Cells."
                )
        problems = list(report.reached)
        # A stub raises, and a given cell may need an answer that is still to be written.
        excused = {Role.ANSWER: is_stub, Role.TEST: True, Role.LOCKED: waiting, None: False}
        if report.stopped or (report.error and not excused.get(cell.role)):
            problems.append(_failure(report, rebuilt.cells[at + 1 :]))
        found.problems += [f"{_label(cell)} {problem}" for problem in problems]
    return found


def _label(cell: RebuiltCell) -> str:
    number = f" {cell.handed_in.number}" if cell.handed_in else ""
    first_line = cell.source.strip().partition("\n")[0]
    return f"Cell{number} ({(cell.original and cell.original.name) or f'`{first_line[:40]}`'})"


def _passed_before(cell: RebuiltCell) -> bool:
    return cell.handed_in is not None and cell.handed_in.card in (Status.RIGHT, RECORDED)


def _checked(cell: RebuiltCell, report: CellReport, is_stub: bool) -> QuestionState | None:
    if report.card:
        return QuestionState(*report.card)
    if cell.original is None or cell.role is not Role.TEST:
        return None
    name = cell.original.name
    if report.error and is_stub:
        return QuestionState(name, Status.NOT_ATTEMPTED)
    if report.error or report.stopped:
        return QuestionState(name, Status.WRONG, f"The check {_failure(report, [])}")
    if re.search(r"\bassert", cell.source):
        return QuestionState(name, Status.RIGHT)
    return QuestionState(name, UNCHECKED, "This cell showed no check's result.")


def _failure(report: CellReport, later: list[RebuiltCell]) -> str:
    if report.stopped:
        return report.stopped
    if report.error == "SystemExit":
        return "calls exit(), which ends a notebook. Remove the call."
    if report.error == "EOFError":
        return "waits for typed input, and nobody types during grading. Put the value in the code."
    if report.error == "NameError" and (quoted := re.search(r"'(\w+)'", report.detail)):
        name = quoted[1]
        for cell in later:
            if cell.handed_in and name in cell.names.binds:
                number = cell.handed_in.number
                return (
                    f"uses `{name}`, which is only defined further down, in cell {number}. "
                    "Cells are graded from the top, so move the definition up."
                )
        return f"uses `{name}`, which no cell above it defines in a run from the top."
    detail = report.detail.strip().partition("\n")[0][:300]
    return f"fails with {report.error}: {detail}".removesuffix(": ")


def _misplaced(rebuilt: Rebuilt) -> list[str]:
    outline, places = rebuilt.outline, rebuilt.places
    expected = [cell for cell in outline.cells if cell.master.is_solution or cell.master.is_graded]
    problems = [
        f"The cell {cell.name} has been deleted. Bring it back with Edit > Undo Cell Operation, "
        "or copy it from the notebook as it was handed out."
        for cell in expected
        if cell not in places
    ]
    problems += [
        f"The cell for your answer to {task.id} has been deleted. Add a Markdown cell below it."
        for task in outline.questions
        if task.cell.master.is_task
        and rebuilt.is_unanswered(task)
        and places.keys().isdisjoint(task.answers)
    ]
    kept = [cell for cell in expected if cell in places]
    for actual, wanted in zip(sorted(kept, key=places.__getitem__), kept, strict=True):
        if actual is not wanted:
            moved = f"The cell {actual.name} has been moved above {wanted.name}. Move it back."
            return [*problems, moved]
    return problems
