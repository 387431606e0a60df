"""What a student is shown at once: their cards, from a run that holds only what they were given."""

from collections.abc import Iterator
from pathlib import Path

from course.instructor.grade.runs import GraderFault
from course.instructor.grade.submission import files_beside, find_work
from course.instructor.gradescope.packed import Packed
from course.instructor.gradescope.results import Entry, question_name, shown_now
from course.instructor.sandbox.job import CellRun, Code, Ending, Job
from course.instructor.sandbox.pool import Sandbox
from course.instructor.submitted import Inventory
from course.notebook import CARD_TYPE
from course.notebook.cells import read_notebook
from course.notebook.outline import Role
from course.notebook.rebuilding import Rebuilt, rebuild
from course.verdict import RECORDED, UNCHECKED, WAIVED, Status

_PASSING = (Status.RIGHT, RECORDED, WAIVED)
_STATES = (*_PASSING, Status.WRONG, Status.NOT_ATTEMPTED, UNCHECKED)
_ABOUT = (
    "Below is what the checks in your notebook say after a run from the top. Grading may check "
    "more. Your points appear when the grades are published."
)


def cards(packed: Packed, inventory: Inventory, refused: list[str], box: Sandbox) -> list[Entry]:
    own, found = find_work(packed.assignment, inventory)
    problems = [*refused, *found.flags]
    advice = ["Put this right and hand in again, or ask the staff."] if problems else []
    words = [*problems, *advice, *found.notes, *([_ABOUT] if found.chosen else [])]
    entries = [shown_now("Your submission", "\n".join(words), not problems)]
    files = files_beside(packed.assignment, inventory, found, packed.given)
    for stem, chosen in found.chosen.items():
        cells = read_notebook(own[chosen.file].read_bytes()).cells
        entries += _of_notebook(packed, rebuild(packed.released[stem], cells), files, box)
    return entries


def _of_notebook(
    packed: Packed, rebuilt: Rebuilt, files: dict[str, Path], box: Sandbox
) -> Iterator[Entry]:
    cells = [cell for cell in rebuilt.cells if cell.runs]
    codes = [Code(cell.source, cell.role is Role.TEST, shows_card=True) for cell in cells]
    run = box.run_one(Job(rebuilt.outline.stem, codes, files))
    if run.fault:
        raise GraderFault(run.fault)
    runs = dict(zip(cells, run.cells, strict=True))
    tests = {cell.original: ran for cell, ran in runs.items()}
    for question in rebuilt.outline.questions:
        if question.is_written:
            is_blank = rebuilt.is_unanswered(question)
            state, message = (
                (Status.NOT_ATTEMPTED, "") if is_blank else (RECORDED, "A marker will read it.")
            )
        else:
            state, message = _card(tests.get(question.cell))
            errors = (runs[x].reason for x in rebuilt.work_on(question) if x in runs)
            message = f"{message} {next(filter(None, errors), '')}".strip()
        name = question_name(packed.assignment, rebuilt.outline.stem, question.id)
        yield shown_now(f"Check of {name}: {state}", message, state in _PASSING)


def _card(run: CellRun | None) -> tuple[str, str]:
    """A card comes from the notebook's process, so it may be anything. It carries no points."""
    for output in run.outputs if run else []:
        match output.get("data", {}).get(CARD_TYPE):
            case {"state": str(state), "message": str(message)} if state in _STATES:
                return state, message
    if run and run.ending is not Ending.FINISHED:
        return Status.WRONG, run.reason
    return RECORDED, "No visible test failed."
