"""The verdict on one test cell, from the record of its run."""

import builtins
import re
from collections.abc import Mapping
from dataclasses import replace

from course.checks.judge import judge
from course.checks.key import QuestionKey
from course.checks.verdict import Status, Verdict
from course.instructor.grade.outline import Outline
from course.instructor.sandbox.job import CellRun, Ending

_UNDEFINED = re.compile(r"name '(\w+)' is not defined")


def undefined_name(run: CellRun) -> str:
    match = _UNDEFINED.search(error_text(run)) if run.error == "NameError" else None
    return match[1] if match else ""


def error_text(run: CellRun) -> str:
    errors = (output for output in run.outputs if output["output_type"] == "error")
    return next((str(error["evalue"])[:300] for error in errors), "")


def judge_check(key: QuestionKey, run: CellRun, earlier: Mapping[str, str]) -> Verdict:
    """A question of the course's own, judged here from what its check observed."""
    finished = run.ending is Ending.FINISHED
    verdict = judge(key, run.observed if finished else None, earlier)
    if run.ending in (Ending.STOPPED, Ending.NOT_RUN):
        return replace(verdict, message=f"The check did not finish. {run.reason}")
    return verdict


def judge_plain(outline: Outline, points: float, run: CellRun) -> tuple[Verdict, str]:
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


def explain(verdict: Verdict, work: list[CellRun]) -> Verdict:
    """Tell work that failed from no work, and name the error in the student's own cell."""
    if verdict.status is Status.RIGHT or verdict.points or verdict.is_known_mistake:
        return verdict
    failed = next((run for run in work if run.ending is not Ending.FINISHED), None)
    if failed:
        cause = failed.reason or f"{failed.error}: {error_text(failed)}"
        found = verdict.message if verdict.signature else ""
        verdict = replace(
            verdict, message=f"{found} Your cell did not finish. {cause[:400]}".strip()
        )
    return replace(verdict, status=Status.WRONG) if work else verdict
