"""Brings corrections to a card. A student's notebook never changes, but its fingerprint does."""

import ast
import re
import sys
from collections.abc import Sequence
from typing import Any

from course.checks.key import QuestionKey
from course.checks.observe import Check


def current_checks(key: QuestionKey, in_cell: Sequence[Check]) -> list[Check]:
    """The visible checks as they now stand, then the stand-ins for the hidden ones."""
    library = sys.modules["course.checks"]
    codes = [compile(ast.Expression(each), "<check>", "eval") for each in _written(key.source)]
    visible = [eval(code, {"checks": library}) for code in codes] or list(in_cell)
    hidden = (each for each in key.checks.values() if each.hidden and hasattr(library, each.kind))
    return visible + [getattr(library, each.kind)(*each.names) for each in hidden]


def corrections(
    question: str, key: QuestionKey, errata: list[str], variables: dict[str, Any]
) -> list[str]:
    """The errata that name this question, or else a notice if its checks are not the cell's."""
    number = re.escape(question.removeprefix("q"))
    named = re.compile(rf"\b({re.escape(question)}|question {number})\b", re.IGNORECASE)
    if lines := [f"Correction: {line}" for line in errata if named.search(line)]:
        return lines
    # IPython's history ends with the cell that is running.
    running = [*variables.get("_ih", [""])][-1]
    now, then = ([ast.dump(each) for each in _written(cell)] for cell in (key.source, running))
    if then and now != then[: len(now)]:
        return ["This question's checks have been updated, and this card uses the new ones."]
    return []


def _written(cell: str) -> list[ast.expr]:
    """The checks that a test cell passes to `checks.grade`."""
    try:
        statements = ast.parse(cell).body
    except SyntaxError:
        return []
    match statements:
        case [*_, ast.Expr(ast.Call(ast.Attribute(attr="grade"), [_, *checks]))]:
            return checks
    return []
