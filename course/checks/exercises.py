"""Checks an exercise in a lecture. Its solution is public, so the key is made on the spot."""

import ast
import builtins
import inspect
import sys
import warnings
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from textwrap import dedent
from typing import Any

import numpy as np
import pandas as pd

from course.checks.card import Card
from course.checks.caveats import heed
from course.checks.complaints import FAILURES, listed
from course.checks.judge import judge
from course.checks.key import Case, CheckKey, QuestionKey
from course.checks.observe import Check, observe
from course.errors import CourseError
from course.notebook.names import read_names
from course.verdict import UNCHECKED, Status

_NAME = "Your turn"
_CHANGEABLE = (pd.DataFrame, pd.Series, np.ndarray, list, dict, set, np.random.Generator)


def practice(*checks: Check, solution: str, hint: str = "", free: Sequence[str] = ()) -> Card:
    """Compare the student's answer with what `solution` makes. No points are given.

    The solution takes the student's own value of each variable in `free`.
    """
    variables = inspect.currentframe().f_back.f_globals  # type: ignore[union-attr]
    solution = dedent(solution).strip()
    card = Card(_NAME, UNCHECKED, hints=[hint] if hint else [], solution=solution)
    chosen = [name for name in free if name in variables]
    try:
        key = _key(checks, solution, variables, chosen)
    except CourseError as error:
        return replace(card, message=str(error))
    verdict = judge(key, observe(checks, variables), {})
    if verdict.status == Status.RIGHT:
        return replace(card, state=verdict.status, hints=())
    if verdict.status == Status.NOT_ATTEMPTED:
        advice = "Write your code in the cell above and run it. Then run this cell again."
        return replace(card, state=verdict.status, message=f"{verdict.message} {advice}")
    if unchosen := [name for name in free if name not in chosen]:
        return replace(card, message=f"Store your choice in {listed(unchosen)} first.")
    return replace(card, state=verdict.status, message=verdict.message)


def _key(
    checks: Sequence[Check], solution: str, variables: dict[str, Any], chosen: list[str]
) -> QuestionKey:
    names = read_names(solution)
    if absent := sorted(names.needs - variables.keys() - vars(builtins).keys()):
        raise CourseError(f"This exercise needs {listed(absent)}. Run the cells above first.")
    cause = "with your choice of " + listed(chosen) if chosen else "on this notebook's variables"
    try:
        solved = _solve(solution, variables, chosen)
    except Exception as error:
        raise CourseError(f"The solution cannot run {cause}. {error!r}") from error
    observed = observe(checks, solved)
    if any(each["facets"].keys() & {*FAILURES} for each in observed.values()):
        raise CourseError(f"The solution gives nothing to compare {cause}.")
    described = {
        id: heed(_NAME, CheckKey(**each["check"]), each["facets"]) for id, each in observed.items()
    }
    facets, notes = ({id: x[part] for id, x in observed.items()} for part in ("facets", "notes"))
    asked = [name for each in described.values() for name in each.names if name in names.binds]
    # A variable with a near name is more likely the lecture's than a misspelt answer.
    taken = list(variables)
    return QuestionKey(1, described, [Case(facets, 1, notes=notes)], asked=asked, taken=taken)


def _solve(solution: str, variables: dict[str, Any], chosen: list[str]) -> dict[str, Any]:
    """The variables after the solution has run. The notebook's own are left as they were."""
    from IPython.utils.capture import capture_output

    needs = read_names(solution).needs
    solved = variables | {
        name: deepcopy(variables[name])
        for name in needs & variables.keys()
        if isinstance(variables[name], _CHANGEABLE)
    }
    tree = ast.parse(solution)
    tree.body = [each for each in tree.body if not _assigns(each, chosen)]
    pyplot = sys.modules.get("matplotlib.pyplot")
    drawn = set(pyplot.get_fignums()) if pyplot else set()
    try:
        with capture_output(), warnings.catch_warnings(action="ignore"):
            exec(compile(tree, "<solution>", "exec"), solved)
    finally:
        # Jupyter would show any matplotlib figure that is still open.
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in set(pyplot.get_fignums()) - drawn:
                pyplot.close(number)
    return solved


def _assigns(statement: ast.stmt, names: list[str]) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(name)]):
            return name in names
    return False
