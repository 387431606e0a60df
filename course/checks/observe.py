"""Runs checks beside the student's variables, and turns what they see into plain data."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypedDict, Unpack

from course.checks.key import CheckKey
from course.checks.measure import Measure, exactly
from course.checks.subjects import Missing, Problem, Scope, Subject, as_subject

# What a check saw, in the order in which to compare it: facet, then part. Most facets have one
# part, named WHOLE; a table's values have one for each column.
Facets = dict[str, dict[str, Measure]]
WHOLE = ""


class Options(TypedDict, total=False):
    """What every check accepts: its tolerance, and a sentence to replace the stock complaint."""

    rel: float
    abs: float
    says: str


@dataclass(frozen=True)
class Check:
    kind: str
    subject: Subject
    look: Callable[[Any, Scope], Facets]
    options: Options
    # A secret check tells the student only whether the answer is well formed.
    secret: bool = False


def new_check(
    kind: str,
    subject: str | Subject,
    look: Callable[[Any, Scope], Facets],
    **options: Unpack[Options],
) -> Check:
    return Check(kind, as_subject(subject), look, options)


def facets(**measures: Measure) -> Facets:
    return {name: {WHOLE: measured} for name, measured in measures.items()}


def observe(checks: Sequence[Check], variables: dict[str, Any]) -> dict[str, Any]:
    """Each check's description and what it saw, by the check's id. Shows nothing, never raises."""
    from IPython.utils.capture import capture_output

    scope = Scope(variables)
    repeats: Counter[str] = Counter()
    observed = {}
    with capture_output(), warnings.catch_warnings(action="ignore"):
        for check in checks:
            name = f"{check.kind} of {check.subject.label}"
            repeats[name] += 1
            described = CheckKey(check.subject.label, secret=check.secret, **check.options)
            observed[f"{name} {repeats[name]}"] = {"check": asdict(described)} | _look(check, scope)
    return observed


def _look(check: Check, scope: Scope) -> dict[str, Any]:
    try:
        return {"facets": check.look(scope.get(check.subject), scope)}
    except Missing as missing:
        return {"facets": facets(missing=exactly(str(missing)))}
    except Problem as problem:
        return {"facets": facets(problem=exactly(str(problem)))}
    except (Exception, SystemExit) as error:
        # The error's own text differs between library versions, so it is shown and not compared.
        return {"facets": facets(error=exactly(type(error).__name__)), "detail": str(error)[:300]}
