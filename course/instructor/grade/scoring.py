"""Scores one rebuilt notebook from the record of its run."""

import builtins
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import replace

from course.checks.judge import judge
from course.checks.key import Key, QuestionKey
from course.instructor.grade.doubts import (
    Runs,
    broken_setup,
    doubts,
    error_text,
    failed_imports,
    undefined_name,
)
from course.instructor.gradebook.records import Flag, GradedAnswer, Grading, QuestionResult
from course.instructor.sandbox.job import CellRun, Ending
from course.notebook.ordering import RebuiltCell
from course.notebook.outline import Outline, Question, Role
from course.notebook.rebuilding import Rebuilt
from course.verdict import Status, Verdict

_LONGEST_ANSWER = 10_000
_NO_ANSWER = Verdict(Status.NOT_ATTEMPTED, message="There is no answer.")
_FAULT = Verdict(Status.FAULT, message="The grader failed on this question. It is not your fault.")


def score(grading: Grading, rebuilt: Rebuilt, runs: Runs, key: Key) -> list[GradedAnswer]:
    """Add a notebook's answers and flags to the grading. One never handed in has no runs."""
    outline = rebuilt.outline
    verdicts = _judge_tests(grading, rebuilt, runs, key)
    failed = [each for each, verdict in verdicts.items() if verdict.status is not Status.RIGHT]
    if runs:
        messages = " ".join(verdicts[each].message for each in failed)
        imports = list(failed_imports(runs))
        grading.flags += map(Flag, [*doubts(rebuilt, runs, failed, messages), *imports])
        grading.retry |= bool(imports)
        _excuse(grading, runs, verdicts, failed)

    answers = []
    for question in outline.questions:
        cell, work = question.cell, rebuilt.work_on(question)
        result = QuestionResult(
            outline.stem, question.id, question.points, None, question.is_written
        )
        commented = list(dict.fromkeys(c.name for c in [cell, *question.answers] if c.name))
        if not result.written:
            _record(result, verdicts[question])
        elif cell in outline.task_answers:
            result.points, commented = 0, []
        elif rebuilt.is_unanswered(question):
            _record(result, _NO_ANSWER)
        if not cell.master.is_task or question.answers:
            result.answer = "\n\n".join(each.source for each in work)[:_LONGEST_ANSWER]
        answers.append(GradedAnswer(result, _digest(work), commented))

    worked = {section for cell in rebuilt.cells if cell.is_work for section in cell.sections}
    grading.blanks |= {
        (outline.stem, cell.name)
        for cell in outline.cells
        if cell.role is Role.ANSWER and cell.section not in worked
    }
    grading.answers += answers
    return answers


def _judge_tests(
    grading: Grading, rebuilt: Rebuilt, runs: Runs, key: Key
) -> dict[Question, Verdict]:
    tests = [each for each in rebuilt.outline.questions if not each.is_written]
    by_original = {cell.original: run for cell, run in runs.items()}
    verdicts = dict.fromkeys(tests, _NO_ANSWER)
    variants: dict[str, str] = {}
    for question in tests if runs else ():
        run, work = by_original[question.cell], [runs[cell] for cell in rebuilt.work_on(question)]
        if question.id in key.questions or run.observed is not None:
            try:
                verdict = _judge_check(key.questions[question.id], run, variants)
            except Exception as error:
                # An observation without a key is one such fault.
                verdicts[question], grading.retry = _FAULT, True
                grading.flags.append(Flag(f"Grader fault: judging {question.id} raised {error!r}."))
                continue
            variants[question.id] = verdict.variant
        else:
            verdict, problem = _judge_plain(rebuilt.outline, question.points, run)
            is_blank = bool(question.answers) and not work
            if is_blank and verdict.status is Status.WRONG and not verdict.points:
                verdict = _NO_ANSWER
            if problem:
                grading.flags.append(Flag(f"The test {question.id} {problem}."))
        verdicts[question] = _explain(verdict, work)
    return verdicts


def _judge_check(key: QuestionKey, run: CellRun, earlier: Mapping[str, str]) -> Verdict:
    """A question of the course's own, judged here from what its check observed."""
    verdict = judge(key, run.observed if run.ending is Ending.FINISHED else None, earlier)
    if run.ending in (Ending.STOPPED, Ending.NOT_RUN):
        return replace(verdict, message=f"The check did not finish. {run.reason}")
    return verdict


def _judge_plain(outline: Outline, points: float, run: CellRun) -> tuple[Verdict, str]:
    """A test of plain asserts. Also returns what the instructor should know, if anything.

    An error's text may quote a hidden test or an expected value, so the message never holds it.
    """
    if run.ending is Ending.RAISED:
        name = undefined_name(run)
        if name and any(name in re.findall(r"\w+", line) for line in outline.lines):
            return Verdict(Status.WRONG, message=f"`{name}` is not defined."), ""
        error = run.error if hasattr(builtins, run.error) else "an error"
        return Verdict(Status.WRONG, message=f"The test failed with {error}."), ""
    if run.ending is not Ending.FINISHED:
        return Verdict(Status.WRONG, message=f"The test did not finish. {run.reason}"), ""
    value = run.value
    if value is None or value is True or (value is not False and value == points):
        return Verdict(Status.RIGHT, points), ""
    if value is not False and 0 <= value < points:
        return Verdict(Status.WRONG, value, f"The test gave {value:g} of {points:g} points."), ""
    problem = f"ended in {value}, which is not a score from 0 to {points:g}, so it gave 0"
    return Verdict(Status.WRONG, message="The test did not give a valid score."), problem


def _explain(verdict: Verdict, work: list[CellRun]) -> Verdict:
    """Tell work that failed from no work, and name the error in the student's own cell."""
    if verdict.status is Status.RIGHT or verdict.points or verdict.is_known_mistake:
        return verdict
    if failed := next((run for run in work if run.ending is not Ending.FINISHED), None):
        cause = failed.reason or f"{failed.error}: {error_text(failed)}"
        found = verdict.message if verdict.signature else ""
        message = f"{found} Your cell did not finish. {cause[:400]}"
        verdict = replace(verdict, message=message.strip())
    return replace(verdict, status=Status.WRONG) if work else verdict


def _excuse(
    grading: Grading, runs: Runs, verdicts: dict[Question, Verdict], failed: list[Question]
) -> None:
    """After a set-up cell has failed for our reasons, a failed test is no score at all."""
    cell = broken_setup(runs)
    if cell is None or cell.original is None:
        return
    cause = runs[cell].reason or f"{runs[cell].error}: {error_text(runs[cell])}"
    grading.flags.append(
        Flag(f"Grader fault: the set-up cell {cell.original.name} failed. {cause}")
    )
    grading.retry = True
    for question in failed:
        if question.cell.index > cell.original.index:
            verdicts[question] = _FAULT


def _record(result: QuestionResult, verdict: Verdict) -> None:
    result.points = None if verdict.status is Status.FAULT else verdict.points
    result.status, result.message = verdict.status, verdict.message
    result.section, result.signature = verdict.section, verdict.signature
    result.mistake = verdict.message if verdict.is_known_mistake else ""


def _digest(work: list[RebuiltCell]) -> str:
    content = [(each.handed_in.text, each.handed_in.attachments) for each in work if each.handed_in]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
