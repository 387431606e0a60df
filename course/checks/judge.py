"""Compares what the checks saw with a key. Students' notebooks and the grader both judge here."""

from collections.abc import Mapping
from typing import Any

from course.checks.complaints import FAILURES, complain
from course.checks.key import Case, QuestionKey
from course.checks.measure import Tolerance, close, digest, numbers_of, rounded_digest
from course.verdict import CHOICE, UNRECOGNISED, Status, Verdict


def judge(key: QuestionKey, observed: Any, earlier: Mapping[str, str]) -> Verdict:
    """Judge one question. `observed` comes from the student's process, so it may be anything.

    `earlier` holds the variant that each earlier question matched. An exception from here is the
    grader's fault, and never a score.
    """
    if not _is_well_formed(key, observed):
        return Verdict(Status.WRONG, message="The check could not look at this answer.")
    return _judge(key, observed, earlier)


def _is_well_formed(key: QuestionKey, observed: Any) -> bool:
    try:
        for name in key.checks:
            for facet, parts in observed[name]["facets"].items():
                for measured in parts.values():
                    if "exact" not in measured or numbers_of(measured).size < (facet == "number"):
                        return False
    except (LookupError, TypeError, ValueError, AttributeError):
        return False
    return True


def first_difference(
    key: QuestionKey, case: Case, observed: Any
) -> tuple[str, str, list[str]] | None:
    """The check, facet and parts in which an answer first departs from a recorded one."""
    for name, check in key.checks.items():
        seen = observed[name]["facets"]
        expected = case.seen.get(name, {})
        for failure in FAILURES:
            if failure in seen and failure not in expected:
                return name, failure, []
        for facet, parts in expected.items():
            if facet not in seen or len(seen[facet]) != len(parts):
                return name, facet, []
            differing = [
                part
                for part, measured in seen[facet].items()
                if not _matches(key, parts, part, measured, check.tolerance, name)
            ]
            if differing:
                return name, facet, differing
    return None


def _judge(key: QuestionKey, observed: Any, earlier: Mapping[str, str]) -> Verdict:
    first = next(iter(key.checks))
    if "missing" in observed[first]["facets"]:
        message = complain(key.checks[first], "missing", [], observed[first])
        return Verdict(Status.NOT_ATTEMPTED, message=message)

    cases = [case for case in key.cases if _applies(case, key, earlier)]
    right = [case for case in cases if not case.says]
    for case in right:
        if first_difference(key, case, observed) is None:
            return Verdict(Status.RIGHT, key.points, _follow_through(case), case.variant)
    mistakes = [case for case in cases if case.says and not first_difference(key, case, observed)]
    # Visible checks alone may not tell two mistakes apart, and then neither sentence is safe.
    if len({case.says for case in mistakes}) == 1:
        case = mistakes[0]
        return Verdict(Status.WRONG, case.points, case.says, case.variant, case.section)

    # Explain the difference from the right answer that the student came closest to.
    differences = filter(None, (first_difference(key, case, observed) for case in right))
    name, facet, parts = max(differences, key=lambda found: list(key.checks).index(found[0]))
    message = complain(key.checks[name], facet, parts, observed[name])
    return Verdict(Status.WRONG, message=message, signature=_signature(key, observed))


def _matches(
    key: QuestionKey, parts: Any, part: str, measured: Any, tolerance: Tolerance, salt: str
) -> bool:
    if key.sealed:
        # Digests cannot be put into bins, so bars of unknown values are left to the grader.
        if "bins" in measured and not measured["numbers"]:
            return True
        return (
            rounded_digest(measured, tolerance, salt) in parts.get(digest(salt, part), "").split()
        )
    return part in parts and close(parts[part], measured, tolerance)


def _applies(case: Case, key: QuestionKey, earlier: Mapping[str, str]) -> bool:
    """A carried mistake counts for one who made it, and a free choice binds one who took it."""
    for name in {name for other in key.cases for name in other.given}:
        made, needed = earlier.get(name, UNRECOGNISED), case.given.get(name)
        if made == UNRECOGNISED:
            # Any choice may have been taken. A visible check allows for any mistake as well,
            # since the grader may recognise one that it cannot.
            fits = needed is None or needed.startswith(CHOICE) or key.sealed
        else:
            fits = needed == made or (needed is None and not made.startswith(CHOICE))
        if not fits:
            return False
    return True


def _follow_through(case: Case) -> str:
    carried = [name for name, variant in case.given.items() if not variant.startswith(CHOICE)]
    return f"This follows correctly from your answer to {carried[0]}." if carried else ""


def _signature(key: QuestionKey, observed: Any) -> str:
    coarse = Tolerance(rel=1e-3, abs=1e-5)
    return digest(
        sorted(
            rounded_digest(measured, coarse, name + facet + part)
            for name in key.checks
            for facet, parts in observed[name]["facets"].items()
            for part, measured in parts.items()
        )
    )
