"""Runs checks beside the student's variables, and turns what they see into plain data."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from course.checks.key import CheckKey
from course.checks.measure import Measure, exactly
from course.checks.subjects import Missing, Problem, Scope, Subject, as_subject

# What a check saw, in the order in which to compare it: facet, then part. Most facets have one
# part, named WHOLE; a table's values have one for each column.
Facets = dict[str, dict[str, Measure]]
WHOLE = ""


@dataclass(frozen=True)
class Check:
    kind: str
    subject: Subject
    look: Callable[[Any, Scope], Facets]
    described: CheckKey


def check(look: Callable[..., Facets], secret: bool = False) -> Callable[..., Check]:
    """Make a check of a function that takes an answer, the scope, and any arguments of its own.

    In a test cell the check takes a subject, those arguments, and `rel`, `abs` and `says`. A secret
    one tells the student only whether the answer is well formed.
    """

    def build(subject: str | Subject, *args: Any, **options: Any) -> Check:
        shared = {name: options.pop(name) for name in ("rel", "abs", "says") if name in options}
        described = CheckKey((subject := as_subject(subject)).label, secret=secret, **shared)
        return Check(look.__name__, subject, lambda *seen: look(*seen, *args, **options), described)

    build.__doc__ = look.__doc__
    return build


def facets(**measures: Measure) -> Facets:
    return {name: {WHOLE: measured} for name, measured in measures.items()}


def observe(checks: Sequence[Check], variables: dict[str, Any]) -> dict[str, Any]:
    """Each check's description and what it saw, by the check's id. Shows nothing, never raises."""
    from IPython.utils.capture import capture_output

    scope = Scope(variables)
    repeats: Counter[str] = Counter()
    observed = {}
    with capture_output(), warnings.catch_warnings(action="ignore"):
        for each in checks:
            name = f"{each.kind} of {each.subject.label}"
            repeats[name] += 1
            seen = {"check": asdict(each.described)} | _look(each, scope)
            observed[f"{name} {repeats[name]}"] = seen
    return observed


def _look(each: Check, scope: Scope) -> dict[str, Any]:
    try:
        return {"facets": each.look(scope.get(each.subject), scope)}
    except Missing as missing:
        return {"facets": facets(missing=exactly(str(missing)))}
    except Problem as problem:
        return {"facets": facets(problem=exactly(str(problem)))}
    except (Exception, SystemExit) as error:
        # The error's own text differs between library versions, so it is shown and not compared.
        return {"facets": facets(error=exactly(type(error).__name__)), "detail": str(error)[:300]}
