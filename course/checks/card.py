"""How a check's result looks in a notebook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from course.notebook import CARD_TYPE
from course.verdict import RECORDED, UNCHECKED, WAIVED, Status

_LOOKS: dict[str, tuple[str, str, str]] = {
    Status.RIGHT: ("✓", "Right", "#009E73"),
    Status.WRONG: ("✗", "Not right yet", "#D55E00"),
    Status.NOT_ATTEMPTED: ("○", "Not attempted", "#888888"),
    RECORDED: ("✎", "Answer recorded", "#0072B2"),
    WAIVED: ("–", "Not graded", "#0072B2"),
    UNCHECKED: ("!", "Not checked", "#E69F00"),
}


@dataclass(frozen=True, repr=False)
class Card:
    question: str
    state: str
    message: str = ""
    hints: Sequence[str] = ()
    # Under nbgrader, which reads a test cell's result as its score.
    points: float | None = None
    # Of an exercise in a lecture.
    solution: str = ""

    def __repr__(self) -> str:
        if self.points is not None:
            return repr(float(self.points))
        return f"{self.question}: {self.state}. {self.message}".strip()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        facts = {"question": self.question, "state": self.state, "message": self.message}
        facts |= {"solution": self.solution} if self.solution else {}
        return {"text/plain": repr(self), "text/html": self._html(), CARD_TYPE: facts}

    def _html(self) -> str:
        symbol, title, colour = _LOOKS[self.state]
        message = f'<div style="margin-top:4px">{_rich(self.message)}</div>' if self.message else ""
        hints = ""
        # Each hint is folded inside the one before, so they open one at a time.
        for number, hint in reversed(list(enumerate(self.hints, start=1))):
            hints = (
                '<details style="margin-top:4px"><summary style="cursor:pointer">'
                f"Hint {number} of {len(self.hints)}</summary>{_rich(hint)}{hints}</details>"
            )
        solution = self.solution and (
            '<details style="margin-top:4px"><summary style="cursor:pointer">Solution</summary>'
            '<pre style="margin:4px 0;background:none;overflow-x:auto;white-space:pre">'
            f"{escape(self.solution)}</pre></details>"
        )
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {colour};'
            f"background:{colour}1c;border-radius:4px;padding:8px 12px;max-width:46em;"
            f'line-height:1.45"><strong>{symbol} {escape(self.question)}: {title}</strong>'
            f"{message}{hints}{solution}</div>"
        )


def _rich(words: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(words))
