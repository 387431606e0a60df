"""Turns a private key into the fingerprint that students get: visible checks, and only digests."""

from dataclasses import replace

from course.checks.judge import first_difference
from course.checks.key import Case, Key, QuestionKey
from course.checks.measure import digest, seal
from course.instructor.assignment.source import Assignment
from course.notebook import ERRATA_FILE


def fingerprint(assignment: Assignment, key: Key) -> Key:
    handout = assignment.handout
    errata = handout.files.get(ERRATA_FILE)
    lines = errata.read_text(encoding="utf-8").splitlines() if errata else []
    return Key(
        sealed(key.questions),
        key.data,
        handout={stem: notebook.to_json() for stem, notebook in handout.notebooks.items()},
        errata=[line.removeprefix("- ") for line in lines if line.startswith("- ")]
        + [f"{id}: {waiver}" for id, waiver in assignment.waivers.items()],
        waivers=dict(assignment.waivers),
    )


def sealed(questions: dict[str, QuestionKey]) -> dict[str, QuestionKey]:
    unseen: set[tuple[str, str]] = set()
    return {name: _seal_question(name, each, unseen) for name, each in questions.items()}


def _seal_question(name: str, key: QuestionKey, unseen: set[tuple[str, str]]) -> QuestionKey:
    """`unseen` gathers the mistakes that pass the visible checks, whose sentences stay private."""
    visible = {id: check for id, check in key.checks.items() if not check.hidden}
    telling = replace(key, checks={id: check for id, check in visible.items() if not check.secret})
    cases = []
    for case in key.cases:
        observed = {id: {"facets": facets} for id, facets in case.seen.items()}
        right = (each for each in key.cases if not each.says and each.given in ({}, case.given))
        if case.says and any(not first_difference(telling, each, observed) for each in right):
            unseen.add((name, case.variant))
            continue
        given = {q: "" if (q, made) in unseen else made for q, made in case.given.items()}
        cases.append(replace(case, seen=_seal_case(telling, case), given=given, section=""))
    return replace(key, checks=visible, cases=cases, sealed=True)


def _seal_case(key: QuestionKey, case: Case) -> dict[str, dict[str, dict[str, str]]]:
    return {
        id: {
            facet: {
                digest(id, part): seal(each, check.tolerance, id) for part, each in parts.items()
            }
            for facet, parts in case.seen[id].items()
        }
        for id, check in key.checks.items()
    }
