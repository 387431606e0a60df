"""Turns a clean run into each question's state, and a list of what would cost points."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from course.errors import CourseError
from course.selfcheck.notebook import TEXT_STUBS, Cell, Handout, read_cells, read_handout
from course.selfcheck.runner import Outcome, run_cells

RIGHT, WRONG, NOT_ATTEMPTED, WRITTEN = "right", "wrong", "not attempted", "written"


@dataclass(frozen=True)
class Question:
    id: str
    state: str
    message: str = ""


@dataclass
class Review:
    questions: list[Question] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    errata: list[str] = field(default_factory=list)

    @property
    def is_sound(self) -> bool:
        """Work that is not yet done is sound; work that is wrong or broken is not."""
        return not self.problems and all(each.state != WRONG for each in self.questions)

    @property
    def summary(self) -> str:
        counts = Counter(question.state for question in self.questions)
        parts = [f"{count} {state}" for state, count in counts.items()]
        parts.append(f"{len(self.problems)} to fix" if self.problems else "no problems")
        return ", ".join(parts).capitalize() + "."


def review(path: Path, seconds: float) -> Review:
    if not path.is_file():
        return Review(problems=[f"{path} is missing. Give your notebook that name again."])
    try:
        cells, handout = read_cells(path), read_handout(path.parent)
        code = [cell.source if cell.is_code else "" for cell in cells]
        outcomes = run_cells(code, path.parent, seconds)
    except CourseError as error:
        return Review(problems=[str(error)])
    found = Review(problems=_misplaced(cells, handout), errata=handout.errata)
    is_stub = waiting = False
    for cell, outcome in zip(cells, outcomes, strict=True):
        if cell.is_answer:
            is_stub = outcome.error == "NotImplementedError"
        later = cells[cell.number :]
        question = _written(cell, later) or _checked(cell, outcome, is_stub)
        if question:
            found.questions.append(question)
            waiting |= cell.is_code and question.state == NOT_ATTEMPTED
            if cell.saved_state in (RIGHT, "recorded") and question.state in (WRONG, NOT_ATTEMPTED):
                found.problems.append(
                    f"{question.id} passed when you last ran its check, but is {question.state} "
                    "in a run from the top. It relies on a cell that was run out of order, run "
                    "twice, changed or deleted. Use Kernel > Restart Kernel and Run All Cells."
                )
        found.problems += [f"{cell.label} {finding}" for finding in outcome.reached]
        # A stub raises, and a given cell may need an answer that is still to be written.
        excused = (cell.is_answer and is_stub) or cell.is_test or (cell.is_locked and waiting)
        if outcome.stopped or (outcome.error and not excused):
            found.problems.append(f"{cell.label} {_failure(outcome, later)}")
    return found


def _written(cell: Cell, later: list[Cell]) -> Question | None:
    if cell.is_task:
        texts = [each for each in _ordinary_run(later) if not each.is_code]
    elif cell.is_answer and not cell.is_code:
        texts = [cell]
    else:
        return None
    is_blank = all(text.source.strip() in TEXT_STUBS for text in texts)
    return Question(cell.id, NOT_ATTEMPTED if is_blank else WRITTEN)


def _ordinary_run(cells: list[Cell]) -> list[Cell]:
    return list(takewhile(lambda cell: cell.is_ordinary, cells))


def _checked(cell: Cell, outcome: Outcome, is_stub: bool) -> Question | None:
    if outcome.card:
        return Question(*outcome.card)
    if not cell.is_test:
        return None
    if outcome.error and is_stub:
        return Question(cell.id, NOT_ATTEMPTED)
    if outcome.error or outcome.stopped:
        return Question(cell.id, WRONG, f"The check {_failure(outcome, [])}")
    if cell.is_code and re.search(r"\bassert", cell.source):
        return Question(cell.id, RIGHT)
    return Question(cell.id, "unchecked", "This cell showed no check's result.")


def _failure(outcome: Outcome, later: list[Cell]) -> str:
    if outcome.stopped:
        return outcome.stopped
    if outcome.error == "SystemExit":
        return "calls exit(), which ends a notebook. Remove the call."
    if outcome.error == "EOFError":
        return "waits for typed input, and nobody types during grading. Put the value in the code."
    if outcome.error == "NameError" and (quoted := re.search(r"'(\w+)'", outcome.detail)):
        name = quoted[1]
        definition = rf"\b{name}\b[\w, ]*=(?!=)|\b(def|class|as|import.*) {name}\b"
        for cell in later:
            if cell.is_code and re.search(definition, cell.source):
                return (
                    f"uses `{name}`, which is only defined further down, in cell {cell.number}. "
                    "Cells are graded from the top, so move the definition up."
                )
        return f"uses `{name}`, which no cell above it defines in a run from the top."
    detail = outcome.detail.strip().partition("\n")[0][:300]
    return f"fails with {outcome.error}: {detail}".removesuffix(": ")


def _misplaced(cells: list[Cell], handout: Handout) -> list[str]:
    """The notebook is matched by its cells, since a copy may have another name."""
    present = [cell.id for cell in cells]
    expected = max(handout.cells.values(), key=lambda ids: len({*ids} & {*present}), default=[])
    kept = [id for id in dict.fromkeys(present) if id in expected]
    if not kept and not any(cell.is_locked for cell in cells):
        return []
    problems = [
        f"The cell {id} has been deleted. Bring it back with Edit > Undo Cell Operation, "
        "or copy it from the notebook as it was handed out."
        for id in expected
        if id not in kept
    ]
    problems += [
        f"The cell for your answer to {cell.id} has been deleted. Add a Markdown cell below it."
        for cell in cells
        if cell.is_task and expected and not _ordinary_run(cells[cell.number :])
    ]
    in_order = [id for id in expected if id in kept]
    for actual, wanted in zip(kept, in_order, strict=True):
        if actual != wanted:
            return [*problems, f"The cell {actual} has been moved above {wanted}. Move it back."]
    return problems
