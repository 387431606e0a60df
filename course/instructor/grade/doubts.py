"""Reasons to think that a score is not what the work deserves. Each becomes a flag."""

from collections.abc import Iterator
from itertools import dropwhile

from course.instructor.grade.outline import Graded, Role
from course.instructor.grade.pieces import Piece
from course.instructor.grade.reading import CONFLICT
from course.instructor.grade.rebuild import Rebuilt
from course.instructor.grade.verdicts import error_text, undefined_name
from course.instructor.sandbox.job import CellRun, Ending

Runs = dict[Piece, CellRun]


def broken_setup(runs: Runs) -> Piece | None:
    """The first locked cell that failed although it uses nothing of the student's."""
    theirs: set[str] = set()
    after_answer = False
    if all(run.ending is Ending.FINISHED for piece, run in runs.items() if _is_setup(piece)):
        return None
    for piece, run in runs.items():
        depends = not theirs.isdisjoint(piece.names.needs)
        if _is_setup(piece) and run.ending in (Ending.RAISED, Ending.STOPPED):
            unanswered = after_answer and run.error in ("NameError", "NotImplementedError")
            if not depends and not unanswered:
                return piece
        if piece.is_work or piece.role is Role.ANSWER or depends:
            theirs |= piece.names.binds
        after_answer |= piece.role is Role.ANSWER
    return None


def _is_setup(piece: Piece) -> bool:
    if piece.slot is None or piece.role is not Role.LOCKED:
        return False
    return "raises-exception" not in piece.slot.master["metadata"].get("tags", [])


def failed_imports(runs: Runs) -> Iterator[str]:
    """Imports that failed here, and that the saved notebook does not show failing."""
    for piece, run in runs.items():
        cell = piece.cell
        if cell and run.error in cell.saved_errors:
            continue
        if run.error == "ModuleNotFoundError" or (
            run.error == "ImportError" and cell and cell.was_run
        ):
            yield (
                f"An import failed in the grader: {error_text(run)}. "
                "If students may use it, install it and grade again."
            )


def doubts(rebuilt: Rebuilt, runs: Runs, failed: list[Graded], messages: str) -> Iterator[str]:
    """Given the tests that lost points, and what their verdicts say."""
    if not failed:
        return
    undefined = {undefined_name(run) for run in runs.values()}
    for name, cell in sorted(rebuilt.dropped.items()):
        if name in undefined or f"`{name}`" in messages:
            yield f"`{name}` was defined in the locked cell {cell}, whose own text was restored."
    if any(CONFLICT.search(piece.source) for piece in runs if piece.is_work):
        yield "A code cell holds git's conflict markers."
    skipped = {piece.slot for piece in dropwhile(lambda each: _had_time(runs[each]), runs)}
    if untested := [
        each.slot.name for each in failed if each.slot in skipped and rebuilt.work_on(each)
    ]:
        yield f"The notebook's time ran out before these were tested: {', '.join(untested)}."
    lost = {piece.slot for piece in rebuilt.pieces if piece.cell is None}
    unplaced = [each.slot.name for each in failed if lost.intersection(each.answers)]
    if unplaced and not rebuilt.has_ids:
        yield f"The cells have lost their ids, and no answer was found for {', '.join(unplaced)}."
    for graded in failed:
        if graded.slot in rebuilt.displaced and _is_overwritten(rebuilt, graded):
            yield (
                f"The test {graded.slot.name} was moved or deleted, and an added cell overwrites "
                "the answer. The later value was graded."
            )


def _had_time(run: CellRun) -> bool:
    cut_short = run.ending is Ending.STOPPED and "the notebook reached" in run.reason
    return run.ending is not Ending.NOT_RUN and not cut_short


def _is_overwritten(rebuilt: Rebuilt, graded: Graded) -> bool:
    test = next(piece for piece in rebuilt.pieces if piece.slot is graded.slot)
    binds = [piece.names.binds & test.needs for piece in rebuilt.work_on(graded)]
    return sum(map(len, binds)) > len(set().union(*binds))
