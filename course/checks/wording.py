"""Turns the findings on an answer's things into the few sentences that a student reads."""

import re

from course.checks.complaints import listed
from course.checks.shares import Finding

_MOST_FAULTS = 3


def explain(findings: list[Finding], with_right: bool) -> list[str]:
    """`with_right` also names the variables that are right, which shows where not to look."""
    faults = [each for each in findings if each.words]
    # A check of several variables together only repeats a fault that one of them has.
    faults = [each for each in faults if len(each.thing.names) < 2] or faults
    sentences: dict[str, list[str]] = {}
    for each in faults:
        subject = re.match(r"`(\w+)` ", each.words)
        rest = each.words[subject.end() :] if subject else each.words
        sentences.setdefault(rest, []).append(subject[1] if subject else "")
    said = []
    for rest, subjects in list(sentences.items())[:_MOST_FAULTS]:
        first, *others = dict.fromkeys(subjects)
        said.append(f"`{first}` {rest}" if first else rest)
        if others := list(filter(None, others)):
            said.append(f"The same goes for {listed(others)}.")
    if idle := next((each for each in faults if each.unused), None):
        said.append(f"`{idle.thing.names[0]}` never uses its {listed(list(idle.unused))}.")
    if astray := next((each for each in faults if each.stray), None):
        said.append(
            f"Your code for `{astray.thing.names[0]}` reads {listed(list(astray.stray))}. "
            "Check that this is the data that the question means."
        )
    wrong = {name for each in findings if each.credit < 1 for name in each.thing.names}
    right = list(dict.fromkeys(x for each in findings for x in each.thing.names if x not in wrong))
    if with_right and right:
        said.append(f"{listed(right)} {'are' if right[1:] else 'is'} right.")
    return said
