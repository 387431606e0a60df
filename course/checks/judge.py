"""Compares what the checks saw with a key. Students' notebooks and the grader both judge here."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from course.checks.alignment import is_aligned
from course.checks.causes import changed_table, earlier_fault, resorted
from course.checks.coding import is_recoded, oriented
from course.checks.compare import Comparison, as_observed, first_difference, vetted
from course.checks.key import Case, QuestionKey
from course.checks.measure import Tolerance, digest, rounded_digest
from course.checks.misses import NEAR, is_rounded
from course.checks.shares import Assessor, Diagnose, Finding, diagnosed, share_earned
from course.checks.wording import explain
from course.verdict import CHOICE, UNRECOGNISED, Status, Verdict

# No mistake in an earlier question, and no changed table, leads to a fault in one of these.
_OWN_FACETS = ("missing", "name", "problem", "estimator", "settings", "line_count", "scales")
# Part marks are multiples of this, or of a quarter of the points where those are under 1.
_GRAIN = 0.25


def judge(
    key: QuestionKey, observed: Any, earlier: Mapping[str, str], diagnose: Diagnose | None = None
) -> Verdict:
    """Judge one question. `observed` comes from the student's process, so it may be anything.

    `earlier` holds the variant that each earlier question matched. An exception from here is the
    grader's fault, and never a score.
    """
    if key.sealed and isinstance(observed, dict):
        # A caller that ran only the test cell's own checks has not looked at the hidden ones.
        shown = {id: each for id, each in key.checks.items() if id in observed or not each.hidden}
        key = replace(key, checks=shown)
    if (seen := vetted(key, observed)) is None:
        return Verdict(Status.WRONG, message="The check could not look at this answer.")
    cases = [case for case in key.cases if _applies(case, key, earlier)]
    seen = oriented(key, [case for case in cases if not case.says], seen)
    verdict = _recognise(key, cases, seen) or _mark_in_parts(key, cases, seen, earlier, diagnose)
    if verdict.status is Status.RIGHT and (name := _pasted_function(key, seen)):
        words = f"`{name}` does not work out its result from its inputs. Grading tries other ones."
        return Verdict(Status.WRONG, 0, words, f"{UNRECOGNISED} {name}")
    return replace(verdict, is_recoded=is_recoded(key.cases[0], seen))


def _pasted_function(key: QuestionKey, seen: dict[str, Any]) -> str:
    """One that passes on a card only because the card has not got the hidden inputs."""
    varying = (id for id, notes in key.cases[0].notes.items() if notes.get("varies"))
    return next((key.checks[id].names[0] for id in varying if seen[id]["notes"].get("pasted")), "")


def _recognise(key: QuestionKey, cases: list[Case], seen: dict[str, Any]) -> Verdict | None:
    """The verdict on an answer that behaves as a recorded one does."""
    single = any(each["notes"].get("single") for each in seen.values())
    for coarse in (False, True) if single else (False,):
        for case in (each for each in cases if not each.says):
            if first_difference(key, case, seen, coarse) is None:
                return Verdict(Status.RIGHT, key.points, _follow_through(case), case.variant)
        if tables := resorted(key, seen):
            for case in (each for each in cases if not each.says):
                compared = [Comparison(key, case, id, seen[id]["facets"], coarse) for id in seen]
                if all(not x.facet or _follows_rows(x, seen, tables) for x in compared):
                    return Verdict(Status.RIGHT, key.points, _follow_through(case), case.variant)
        mistakes = [x for x in cases if x.says and not first_difference(key, x, seen, coarse)]
        # Visible checks alone may not tell two mistakes apart, and then neither sentence is safe.
        if len({case.says for case in mistakes}) == 1:
            case = mistakes[0]
            return Verdict(Status.WRONG, case.points, case.says, case.variant, case.section)
    return None


def _follows_rows(compared: Comparison, seen: dict[str, Any], tables: list[str]) -> bool:
    """Whether an answer has the right value for each row of a given table, in its new order."""
    counts = [
        x["exact"] for name in ("length", "rows") for x in compared.seen.get(name, {}).values()
    ]
    lengths = [sketch["rows"] for sketch in compared.key.tables.values()]
    by_row = compared.check.kind == "predictions" or any(each in lengths for each in counts)
    if not by_row or not compared.is_reordered():
        return False
    ours = compared.case.notes.get(compared.name, {}).get("alignment", {})
    theirs = seen[compared.name]["notes"].get("alignment", {})
    # Where no table tells which row a value belongs to, the student has the benefit of the doubt.
    known = [name for name in tables if name in ours]
    slack = max(10 * compared.check.rel, 5e-3 * compared.single)
    return not known or any(is_aligned(ours[name], theirs.get(name), slack) for name in known)


def _mark_in_parts(
    key: QuestionKey,
    cases: list[Case],
    seen: dict[str, Any],
    earlier: Mapping[str, str],
    diagnose: Diagnose | None,
) -> Verdict:
    right = [case for case in cases if not case.says]
    findings = _assess(key, right, seen)
    faults = [each for each in findings if each.words]
    names = dict.fromkeys(name for each in faults for name in each.thing.names)
    if key.sealed:
        # A card cannot vouch for a variable that a hidden check looks at.
        names |= dict.fromkeys(x for each in key.checks.values() if each.hidden for x in each.names)
    variant = " ".join([UNRECOGNISED, *names])
    waits_for, blame = earlier_fault(key, earlier)
    if all(each.facet == "missing" for each in findings):
        message = f"{faults[0].words} {blame}".strip()
        return Verdict(Status.NOT_ATTEMPTED, 0, message, variant, waits_for=waits_for)

    if diagnose:
        findings = [diagnosed(each, diagnose) for each in findings]
    points = share_earned(findings) * key.points
    sentences = explain(findings, with_right=not key.sealed)
    mistakes = [] if key.sealed else [case for case in cases if case.says]
    if within := _mistake_within(key, right, mistakes, seen):
        mistake, rest = within
        points = max(min(points, mistake.points), share_earned(rest) * mistake.points)
        sentences = [mistake.says, *explain(rest, with_right=False)]
    else:
        for mistake in sorted(mistakes, key=lambda case: -case.points):
            if 0 < points < mistake.points and _is_smaller(findings, key, right, mistake):
                points = mistake.points

    if within or all(each.facet in _OWN_FACETS for each in faults):
        waits_for = ""
    elif cause := blame or changed_table(key, seen):
        sentences.append(cause)
    return Verdict(
        Status.WRONG,
        _in_grains(points, key.points),
        " ".join(sentences),
        variant,
        signature=_signature(key, seen),
        waits_for=waits_for,
    )


def _is_aside(finding: Finding) -> bool:
    """Whether a fault has no bearing on the answer's values."""
    return finding.facet == "missing" or finding.thing.aspect in ("titles", "axes")


def _assess(key: QuestionKey, right: list[Case], seen: dict[str, Any]) -> list[Finding]:
    """The findings against the right answer that this one comes closest to."""
    assessors = [Assessor(key, case, seen) for case in right]
    faults = [sum(bool(x.facet) for x in each.compared.values()) for each in assessors]
    closest = (each for each, count in zip(assessors, faults, strict=True) if count == min(faults))
    return max((each.findings() for each in closest), key=share_earned)


def _mistake_within(
    key: QuestionKey, right: list[Case], mistakes: list[Case], seen: dict[str, Any]
) -> tuple[Case, list[Finding]] | None:
    """A known mistake that the answer makes beside another slip, and how it differs from that."""
    found = []
    for mistake in mistakes:
        theirs = Assessor(key, mistake, seen)
        if all(each.facet and not is_rounded(each) for each in theirs.compared.values()):
            continue
        recorded = as_observed(mistake)
        nearest = min((Assessor(key, case, recorded) for case in right), key=_count_departures)
        departures = [id for id, each in nearest.compared.items() if each.facet]
        shared = (theirs.compared[id] for id in departures)
        # A count or a failure may be shared by chance, and measured numbers hardly can.
        measured = any(
            each["numbers"]
            for id in departures
            for facet in nearest.compared[id].differences
            for each in mistake.seen[id].get(facet, {}).values()
        )
        if measured and all(not each.facet or is_rounded(each) for each in shared):
            rest = theirs.findings()
            # The author's sentence may say that the rest is right, so the rest must nearly be.
            if all(each.credit >= NEAR or _is_aside(each) for each in rest):
                found.append((mistake, rest))
    return found[0] if len({mistake.says for mistake, _ in found}) == 1 else None


def _count_departures(assessor: Assessor) -> int:
    return sum(len(each.differences) for each in assessor.compared.values())


def _is_smaller(
    findings: list[Finding], key: QuestionKey, right: list[Case], mistake: Case
) -> bool:
    """Whether an answer is nowhere worse than a known mistake, and somewhere clearly better."""
    near = [each.credit >= NEAR for each in findings]
    if all(near) or not any(near):
        return all(near)
    theirs = {x.thing.checks[0]: x.credit for x in _assess(key, right, as_observed(mistake))}
    pairs = [(each.credit, theirs.get(each.thing.checks[0], 1)) for each in findings]
    return all(a >= b for a, b in pairs) and any(a >= NEAR > b for a, b in pairs)


def _in_grains(points: float, most: float) -> float:
    """Rounded, but never down to nothing or up to full marks."""
    grain = _GRAIN * min(most, 1)
    if points <= 0:
        return 0
    return min(max(int(points / grain + 0.5), 1) * grain, most - grain)


def _applies(case: Case, key: QuestionKey, earlier: Mapping[str, str]) -> bool:
    """A carried mistake counts for one who made it, and a free choice binds one who took it."""
    for name in {name for other in key.cases for name in other.given}:
        made, needed = earlier.get(name, UNRECOGNISED), case.given.get(name)
        if made.startswith(UNRECOGNISED):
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
