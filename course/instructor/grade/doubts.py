"""Reasons to think that a score is not what the work deserves. Each becomes a flag."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from course.instructor.sandbox.job import CellRun, Ending
from course.notebook.cells import CONFLICT
from course.notebook.ordering import RebuiltCell
from course.notebook.outline import Question, Role
from course.notebook.rebuilding import Rebuilt

Runs = dict[RebuiltCell, CellRun]
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")


def error_text(run: CellRun) -> str:
    errors = (output for output in run.outputs if output["output_type"] == "error")
    return next((str(error["evalue"])[:300] for error in errors), "")


def undefined_name(run: CellRun) -> str:
    match = _UNDEFINED.search(error_text(run)) if run.error == "NameError" else None
    return match[1] if match else ""


def broken_setup(runs: Runs) -> RebuiltCell | None:
    """The first locked cell that failed although it uses nothing of the student's."""
    theirs: set[str] = set()
    after_answer = False
    if all(run.ending is Ending.FINISHED for cell, run in runs.items() if _is_setup(cell)):
        return None
    for cell, run in runs.items():
        depends = not theirs.isdisjoint(cell.names.needs)
        if _is_setup(cell) and run.ending in (Ending.RAISED, Ending.STOPPED):
            unanswered = after_answer and run.error in ("NameError", "NotImplementedError")
            if not depends and not unanswered:
                return cell
        if cell.is_work or cell.role is Role.ANSWER or depends:
            theirs |= cell.names.binds
        after_answer |= cell.role is Role.ANSWER
    return None


def _is_setup(cell: RebuiltCell) -> bool:
    if cell.original is None or cell.role is not Role.LOCKED:
        return False
    return "raises-exception" not in cell.original.master.metadata.get("tags", [])


def failed_imports(runs: Runs) -> Iterator[str]:
    """Imports that failed here, and that the saved notebook does not show failing."""
    for cell, run in runs.items():
        saved = cell.handed_in
        if saved and any(output.get("ename") == run.error for output in saved.outputs):
            continue
        if run.error == "ModuleNotFoundError" or (
            run.error == "ImportError" and saved and saved.execution_count
        ):
            yield (
                f"An import failed in the grader: {error_text(run)}. "
                "If students may use it, install it and grade again."
            )


def doubts(rebuilt: Rebuilt, runs: Runs, failed: list[Question], messages: str) -> Iterator[str]:
    """Given the tests that lost points, and what their verdicts say."""
    if not failed:
        return
    undefined = {undefined_name(run) for run in runs.values()}
    for name, cell in sorted(rebuilt.dropped.items()):
        if name in undefined or f"`{name}`" in messages:
            yield f"`{name}` was defined in the locked cell {cell}, whose own text was restored."
    if any(CONFLICT.search(cell.source) for cell in runs if cell.is_work):
        yield "A code cell holds git's conflict markers."
    skipped = {cell.original for cell in dropwhile(lambda each: _had_time(runs[each]), runs)}
    if untested := [each.id for each in failed if each.cell in skipped and rebuilt.work_on(each)]:
        yield f"The notebook's time ran out before these were tested: {', '.join(untested)}."
    lost = {cell.original for cell in rebuilt.cells if cell.handed_in is None}
    unplaced = [each.id for each in failed if lost.intersection(each.answers)]
    if unplaced and not rebuilt.has_ids:
        yield f"The cells have lost their ids, and no answer was found for {', '.join(unplaced)}."
    for question in failed:
        if question.cell in rebuilt.displaced and _is_overwritten(rebuilt, question):
            yield (
                f"The test {question.id} was moved or deleted, and an added cell overwrites "
                "the answer. The later value was graded."
            )


def _had_time(run: CellRun) -> bool:
    cut_short = run.ending is Ending.STOPPED and "the notebook reached" in run.reason
    return run.ending is not Ending.NOT_RUN and not cut_short


def _is_overwritten(rebuilt: Rebuilt, question: Question) -> bool:
    test = next(cell for cell in rebuilt.cells if cell.original is question.cell)
    binds = [cell.names.binds & test.needs for cell in rebuilt.work_on(question)]
    return sum(map(len, binds)) > len(set().union(*binds))
