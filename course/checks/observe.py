"""Runs checks beside the student's variables, and turns what they see into plain data."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from types import FunctionType
from typing import Any

from course.checks import surroundings
from course.checks.alignment import alignment
from course.checks.held_out import WAITING
from course.checks.key import CheckKey
from course.checks.measure import Measure, exactly
from course.checks.subjects import Missing, Problem, Scope, Subject, as_subject
from course.state import state

# What a check saw, in the order in which to compare it: facet, then part. Most facets have one
# part, named WHOLE; a table's values have one for each column.
Facets = dict[str, dict[str, Measure]]
WHOLE = ""
_MOST_ITEMS = 8
_SHARED = ("rel", "abs", "says", "part", "weight")


@dataclass(frozen=True)
class Check:
    kind: str
    subject: Subject
    look: Callable[[Any, Scope], Facets]
    described: CheckKey


def check(look: Callable[..., Facets], secret: bool = False) -> Callable[..., Check]:
    """Make a check of a function that takes an answer, the scope, and any arguments of its own.

    In a test cell the check takes a subject, those arguments, and the options that all checks
    share. A secret one tells the student only whether the answer is well formed.
    """

    def build(subject: str | Subject, *args: Any, **options: Any) -> Check:
        shared = {name: options.pop(name) for name in _SHARED if name in options}
        subject = as_subject(subject)
        described = CheckKey(
            subject.label,
            secret=secret,
            kind=look.__name__,
            names=list(subject.names),
            item=subject.item,
            plain=not (args or options or subject.recipe),
            **shared,
        )
        return Check(look.__name__, subject, lambda *seen: look(*seen, *args, **options), described)

    build.__doc__ = look.__doc__
    return build


def facets(**measures: Measure) -> Facets:
    return {name: {WHOLE: measured} for name, measured in measures.items()}


UNFINISHED = facets(problem=exactly(WAITING))


def observe(checks: Sequence[Check], variables: dict[str, Any]) -> dict[str, Any]:
    """Each check's description and what it saw, by the check's id. Shows nothing, never raises."""
    repeats: Counter[str] = Counter()
    by_id = {}
    for each in checks:
        name = f"{each.kind} of {each.subject.label}"
        repeats[name] += 1
        by_id[f"{name} {repeats[name]}"] = each
    look_at = partial(_observe, by_id, Scope(variables))
    observed = look_at(list(by_id))
    waiting = [id for id, seen in observed.items() if seen["facets"] == UNFINISHED]
    state.observe_waiting = partial(look_at, waiting) if waiting else dict
    return observed


def _observe(checks: dict[str, Check], scope: Scope, ids: list[str]) -> dict[str, Any]:
    from IPython.utils.capture import capture_output

    variables = scope.variables
    observed: dict[str, Any] = {}
    named = {name for each in checks.values() for name in each.subject.names}
    with capture_output(), warnings.catch_warnings(action="ignore"):
        for id in ids:
            each = checks[id]
            called = any(isinstance(variables.get(x), FunctionType) for x in each.subject.names)
            described: dict[str, Any] = {"check": vars(each.described) | {"called": called}}
            seen = observed[id] = described | _look(each, scope)
            with suppress(Exception):
                if id == next(iter(checks)):
                    seen["notes"] |= surroundings.survey(variables)
                if "missing" in seen["facets"]:
                    seen["notes"] |= _under_another_name(each, seen, variables, named)
                if aligned := alignment(each.kind, seen["facets"], variables):
                    seen["notes"]["alignment"] = aligned
    return observed


def _look(each: Check, scope: Scope) -> dict[str, Any]:
    notes: dict[str, Any] = {}
    scope.notes = notes
    try:
        answer = scope.get(each.subject)
        with suppress(Exception):
            notes |= surroundings.origin(answer, each.subject, scope.variables)
        found = each.look(answer, scope)
    except Missing as missing:
        found = facets(missing=exactly(str(missing)))
    except Problem as problem:
        found = facets(problem=exactly(str(problem)))
        with suppress(Exception):
            if problem.meant is not None:
                notes["meant"] = each.look(problem.meant, scope)
            elif each.subject.item.isdigit():
                notes["meant"] = _at_another_place(each, scope)
            else:
                notes["drawn"] = surroundings.values_drawn(scope.get(each.subject))
    except (Exception, SystemExit) as error:
        # The error's own text differs between library versions, so it is shown and not compared.
        found = facets(error=exactly(type(error).__name__))
        notes["detail"] = str(error)[:300]
    return {"facets": found, "notes": notes}


def _at_another_place(each: Check, scope: Scope) -> Facets:
    """What the check makes of the last item of a function's result that has the right form."""
    for item in reversed(scope.get(each.subject.recipe[0])[:_MOST_ITEMS]):
        with suppress(Problem):
            return each.look(item, scope)
    raise LookupError


def _under_another_name(
    each: Check, seen: dict[str, Any], variables: dict[str, Any], named: set[str]
) -> dict[str, Any]:
    """What the check makes of a variable whose name is nearly the missing one."""
    missing = seen["facets"]["missing"][WHOLE]["exact"]
    others = [name for name in variables if name not in named]
    if not (near := surroundings.near_names(missing, others)):
        return {}
    again = _look(each, Scope(variables | {missing: variables[near[0]]}))
    return again["notes"] | {"near_name": near[0], "meant": again["facets"]}
