"""Scores one rebuilt notebook from the record of its run."""

import hashlib
import json
from dataclasses import replace

from course.checks.key import Key
from course.checks.verdict import Status, Verdict
from course.instructor.grade.doubts import Runs, broken_setup, doubts, failed_imports
from course.instructor.grade.outline import Graded, Role
from course.instructor.grade.pieces import Piece
from course.instructor.grade.rebuild import Rebuilt
from course.instructor.grade.verdicts import error_text, explain, judge_check, judge_plain
from course.instructor.gradebook.outcome import Outcome, Scored
from course.instructor.gradebook.records import QuestionResult

_LONGEST_ANSWER = 10_000
_NO_ANSWER = Verdict(Status.NOT_ATTEMPTED, message="There is no answer.")
_FAULT = Verdict(Status.FAULT, message="A set-up cell failed in the grader. It is not your fault.")


def score(outcome: Outcome, rebuilt: Rebuilt, runs: Runs, key: Key) -> None:
    """Add a notebook's questions and flags to the outcome. One never handed in has no runs."""
    outline = rebuilt.outline
    verdicts = _judge_tests(outcome, rebuilt, runs, key)
    failed = [graded for graded, verdict in verdicts.items() if verdict.status is not Status.RIGHT]
    if runs:
        messages = " ".join(verdicts[graded].message for graded in failed)
        outcome.flags += doubts(rebuilt, runs, failed, messages)
        imports = list(failed_imports(runs))
        outcome.flags += imports
        outcome.retry |= bool(imports)
        _excuse(outcome, runs, verdicts, failed)

    for graded in outline.graded:
        slot, work = graded.slot, rebuilt.work_on(graded)
        result = QuestionResult(outline.stem, slot.name, slot.points or 0, None)
        result.written = slot.role is not Role.TEST
        cells = list(dict.fromkeys(each.name for each in [slot, *graded.answers] if each.name))
        if not result.written:
            _record(result, verdicts[graded])
        elif slot in outline.task_answers:
            result.points, cells = 0, []
        elif not rebuilt.handed_in or _is_untouched(rebuilt, graded, work):
            _record(result, _NO_ANSWER)
        if not slot.is_task or graded.answers:
            result.answer = "\n\n".join(piece.source for piece in work)[:_LONGEST_ANSWER]
        outcome.questions.append(Scored(result, _digest(work), cells))
    worked = {section for piece in rebuilt.pieces if piece.is_work for section in piece.sections}
    outcome.blanks |= {
        (outline.stem, slot.name)
        for slot in outline.slots
        if slot.role is Role.ANSWER and slot.section not in worked
    }


def _judge_tests(outcome: Outcome, rebuilt: Rebuilt, runs: Runs, key: Key) -> dict[Graded, Verdict]:
    by_slot = {piece.slot: run for piece, run in runs.items()}
    verdicts: dict[Graded, Verdict] = {}
    variants: dict[str, str] = {}
    for graded in rebuilt.outline.graded:
        slot = graded.slot
        if slot.role is not Role.TEST:
            continue
        if not runs:
            verdicts[graded] = _NO_ANSWER
            continue
        work = [runs[piece] for piece in rebuilt.work_on(graded)]
        if slot.name in key.questions:
            verdict = judge_check(key.questions[slot.name], by_slot[slot], variants)
            variants[slot.name] = verdict.variant
        else:
            verdict, problem = judge_plain(rebuilt.outline, slot.points or 0, by_slot[slot])
            is_blank = bool(graded.answers) and not work
            if is_blank and verdict.status is Status.WRONG and not verdict.points:
                verdict = _NO_ANSWER
            if problem:
                outcome.flags.append(f"The test {slot.name} {problem}.")
        verdicts[graded] = explain(verdict, work)
    return verdicts


def _excuse(
    outcome: Outcome, runs: Runs, verdicts: dict[Graded, Verdict], failed: list[Graded]
) -> None:
    """After a set-up cell has failed for our reasons, a failed test is no score at all."""
    piece = broken_setup(runs)
    if piece is None or piece.slot is None:
        return
    run = runs[piece]
    cause = run.reason or f"{run.error}: {error_text(run)}"
    outcome.flags.append(f"Grader fault: the set-up cell {piece.slot.name} failed. {cause}")
    outcome.retry = True
    for graded in failed:
        if graded.slot.index > piece.slot.index:
            verdicts[graded] = replace(_FAULT, variant=verdicts[graded].variant)


def _is_untouched(rebuilt: Rebuilt, graded: Graded, work: list[Piece]) -> bool:
    """Where there is no answer cell to look at, the answer may be anywhere: a marker decides."""
    if work or not graded.answers:
        return False
    return rebuilt.has_ids or all(
        piece.cell for piece in rebuilt.pieces if piece.slot in graded.answers
    )


def _record(result: QuestionResult, verdict: Verdict) -> None:
    result.points = None if verdict.status is Status.FAULT else verdict.points
    result.status, result.message = verdict.status, verdict.message
    result.section, result.signature = verdict.section, verdict.signature
    result.mistake = verdict.message if verdict.is_known_mistake else ""


def _digest(work: list[Piece]) -> str:
    content = [(piece.cell.text, piece.cell.attachments) for piece in work if piece.cell]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
