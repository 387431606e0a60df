"""Sets what one check saw against one recorded answer, whether that is measures or digests."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from course.checks.bins import leeway
from course.checks.complaints import FAILURES
from course.checks.estimators import NAMED
from course.checks.key import Case, CheckKey, QuestionKey
from course.checks.measure import (
    Floats,
    Measure,
    close,
    digest,
    digests_within,
    measure,
    numbers_of,
    rounded_digest,
)
from course.checks.observe import WHOLE, Facets

# The facets whose numbers stand in an order that the student chose.
ORDERED = ("values", "predictions", "value")
# How far single precision may move a number, as a share of its size.
_SINGLE = 5e-4
_NOTE_TYPES = {
    "detail": str,
    "shown": str,
    "near_name": str,
    "typed": bool,
    "pasted": bool,
    "spellings": dict,
    "alignment": dict,
    "single": bool,
    "no_intercept": bool,
    NAMED: bool,
    "features": list,
    "reads": list,
    "unused": list,
    "tables": dict,
    "meant": dict,
    "drawn": int,
}


@dataclass(frozen=True)
class Comparison:
    key: QuestionKey
    case: Case
    # The check's id, and what it saw.
    name: str
    seen: Facets
    # Whether the student computed in single precision.
    single: bool = False

    @property
    def check(self) -> CheckKey:
        return self.key.checks[self.name]

    @property
    def expected(self) -> dict[str, Any]:
        return self.case.seen.get(self.name, {})

    @cached_property
    def differences(self) -> dict[str, list[str]]:
        """The parts that differ, by facet, in the order in which the check gave its facets."""
        for failure in FAILURES:
            if failure in self.seen and failure not in self.expected:
                return {failure: []}
        found: dict[str, list[str]] = {}
        for facet, parts in self.expected.items():
            seen = self.seen.get(facet, {})
            differing = [part for part, each in seen.items() if not self._agrees(facet, part, each)]
            if differing or len(seen) != len(parts):
                found[facet] = differing
        return found

    @property
    def facet(self) -> str:
        """The first that differs."""
        return next(iter(self.differences), "")

    def holds(self, facet: str, part: str, measured: Measure, slack: Floats | float = 0) -> bool:
        """Whether the recorded answer has this measure there."""
        parts, tolerance = self.expected.get(facet, {}), self.check.tolerance
        if not self.key.sealed:
            return part in parts and close(parts[part], measured, tolerance, slack)
        sealed = set(parts.get(digest(self.name, part), "").split())
        if sealed and measured.get("bins"):
            # Digests cannot be put into bins, so bars of unknown values are left to the grader.
            if not measured["numbers"]:
                return True
            slack = np.maximum(slack, leeway(measured["bins"]))
        if sealed and np.any(slack):
            return not sealed.isdisjoint(digests_within(measured, tolerance, self.name, slack))
        return rounded_digest(measured, tolerance, self.name) in sealed

    def recorded(self, facet: str, part: str = WHOLE) -> Measure | None:
        """The recorded measure itself, which a fingerprint does not have."""
        return None if self.key.sealed else self.expected.get(facet, {}).get(part)

    def resembles(self, measured: Measure) -> bool:
        """Whether a fingerprint lists this among the near misses that it was given digests of."""
        sealed = self.case.notes.get(self.name, {}).get("nearly", "").split()
        return rounded_digest(measured, self.check.tolerance, self.name) in sealed

    def is_reordered(self) -> bool:
        """Whether all the right values are there, and only their order differs."""
        if list(self.differences) == ["span"]:
            return "sizes" in self.expected
        facet = self.facet
        if len(self.differences) != 1 or facet not in ORDERED or facet not in self.seen:
            return False
        theirs = jumbled(self.seen[facet])
        if self.key.sealed:
            return self.resembles(theirs)
        return close(jumbled(self.expected[facet]), theirs, self.check.tolerance)

    def _agrees(self, facet: str, part: str, measured: Measure) -> bool:
        if self.holds(facet, part, measured):
            return True
        if not self.single:
            return False
        sizes = np.abs(np.nan_to_num(numbers_of(measured), posinf=0, neginf=0))
        if not sizes.size or decimals(sizes) in range(1, 5):
            return False
        # A difference of large numbers has their error, however small it is itself.
        return self.holds(facet, part, measured, _SINGLE * (sizes + sizes.mean() / 10))


def jumbled(parts: dict[str, Measure]) -> Measure:
    """What is left of a facet when the order and the labels of its values are forgotten."""
    numbers = np.concatenate([[], *map(numbers_of, parts.values())])
    exacts = [each["exact"] for each in parts.values()]
    items = [item for each in exacts for item in (each if isinstance(each, list) else [each])]
    return measure(np.sort(numbers), sorted(map(repr, items)))


def decimals(numbers: Floats) -> int | None:
    """The number of decimal places that these have been rounded to, if they have."""
    known = numbers[np.isfinite(numbers)]
    room = 1e-13 * np.abs(known)
    for places in range(7):
        if (np.abs(known.round(places) - known) <= room).all():
            return places
    return None


def first_difference(
    key: QuestionKey, case: Case, observed: Any, single: bool = False
) -> tuple[str, str, list[str]] | None:
    """The check, facet and parts in which an answer first departs from a recorded one."""
    for name in key.checks:
        compared = Comparison(key, case, name, observed[name]["facets"], single)
        for facet, parts in compared.differences.items():
            return name, facet, parts
    return None


def as_observed(case: Case) -> dict[str, Any]:
    return {id: {"facets": x, "notes": case.notes.get(id, {})} for id, x in case.seen.items()}


def vetted(key: QuestionKey, observed: Any) -> dict[str, Any] | None:
    """An observation in the form that judging relies on, or None. It may have been forged."""
    try:
        return {name: _vet(observed[name]) for name in key.checks}
    except (LookupError, TypeError, ValueError, AttributeError):
        return None


def _vet(seen: Any) -> dict[str, Any]:
    notes: dict[str, Any] = {
        k: v for k, v in seen.get("notes", {}).items() if type(v) is _NOTE_TYPES.get(k)
    }
    for facets in (seen["facets"], notes.get("meant", {})):
        for facet, parts in facets.items():
            for measured in parts.values():
                if "exact" not in measured or numbers_of(measured).size < (facet == "number"):
                    raise ValueError(facet)
    notes |= {name: list(map(str, notes.get(name, []))) for name in ("features", "reads", "unused")}
    notes["tables"] = {
        name: {"rows": sketch["rows"], "first": dict(sketch["first"])}
        for name, sketch in notes.get("tables", {}).items()
    }
    return {"facets": seen["facets"], "notes": notes}
