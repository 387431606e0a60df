"""What a check may say of the thing that it measured. Only the solution's caveats are heeded."""

from dataclasses import replace
from typing import Any

from course.checks.goals import reaches, score_of
from course.checks.key import CheckKey
from course.checks.measure import Measure, Tolerance, numbers_of
from course.errors import CourseError

# Two runs of an iterative solver, on the same rows in another order, stop about this far apart.
_ITERATIVE = Tolerance(rel=1e-2, abs=2e-3)


def unfit_for_key(measured: Measure, reason: str) -> Measure:
    """No answer can be judged against this. The reason continues a sentence about its subject."""
    return measured | {"unfit": reason} if reason else measured


def approximate(measured: Measure, is_iterative: bool) -> Measure:
    return measured | {"iterative": True} if is_iterative else measured


def heed(question: str, check: CheckKey, facets: dict[str, Any]) -> CheckKey:
    """Refuse a check that cannot judge the solution, and allow for a solver's precision."""
    measures = [each for parts in facets.values() for each in parts.values()]
    if reason := next((each["unfit"] for each in measures if "unfit" in each), ""):
        raise CourseError(
            f"A check of {question} cannot judge its solution: {check.subject} {reason}."
        )
    for each in (each for each in measures if "goal" in each):
        if not reaches(goal := each["goal"], numbers_of(each)):
            raise CourseError(
                f"The solution of {question} gets {score_of(goal, numbers_of(each)):.4g} in "
                f"{goal['metric']}, which does not reach {goal['threshold']:g}. Improve the "
                "solution, or ask for less."
            )
    if check.tolerance == Tolerance() and any("iterative" in each for each in measures):
        return replace(check, rel=_ITERATIVE.rel, abs=_ITERATIVE.abs)
    return check
