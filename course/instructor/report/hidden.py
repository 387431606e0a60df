"""What an autograded notebook holds that its student must not see: hidden tests and rubrics."""

import html
import json
import re
from collections.abc import Iterable
from typing import Any

from nbconvert.filters import strip_ansi
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme
from traitlets.config import Config

from course.instructor.report.inert import BITMAPS

_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_ESCAPED_SPACE = re.compile(r"\\+[nrt]")
# Anything shorter, such as `else:`, gives nothing away and turns up by chance.
_SHORTEST_SECRET = 7


class Regions:
    """The hidden regions of a cell, by the delimiters that the course gave nbgrader."""

    def __init__(self, config: Config) -> None:
        tests, scheme = ClearHiddenTests(config=config), ClearMarkScheme(config=config)
        self._begins = (tests.begin_test_delimeter, scheme.begin_mark_scheme_delimeter)
        self._ends = (tests.end_test_delimeter, scheme.end_mark_scheme_delimeter)

    def split(self, source: str) -> tuple[str, str]:
        """A cell's visible text and its hidden text. A region left open runs to the end."""
        if not any(begin in source for begin in self._begins):
            return source, ""
        visible: list[str] = []
        hidden: list[str] = []
        lines = visible
        for line in source.split("\n"):
            if any(begin in line for begin in self._begins):
                lines = hidden
            elif any(end in line for end in self._ends):
                lines = visible
            else:
                lines.append(line)
        return "\n".join(visible), "\n".join(hidden)


class Secrets:
    """Recognises a hidden line in an output, however it is coloured, quoted or spaced."""

    def __init__(self, cells: Iterable[tuple[str, str]]) -> None:
        """`cells` holds each cell's visible and hidden text."""
        visible, hidden = ("\n".join(part) for part in zip(("", ""), *cells, strict=True))
        known = _letters(visible)
        lines = {_letters(line) for line in hidden.split("\n")}
        self._lines = [x for x in lines if len(x) >= _SHORTEST_SECRET and x not in known]

    def quoted_in(self, output: dict[str, Any]) -> bool:
        if not self._lines:
            return False
        texts = [output.get("text", ""), output.get("evalue", ""), *output.get("traceback", ())]
        texts += [data for kind, data in output.get("data", {}).items() if kind not in BITMAPS]
        letters = b"".join(_letters(_as_text(text)) for text in texts)
        return any(line in letters for line in self._lines)


def _as_text(data: Any) -> str:
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def _letters(text: str) -> bytes:
    plain = _ESCAPED_SPACE.sub("", html.unescape(strip_ansi(text)))
    return plain.encode(errors="ignore").translate(None, _NOT_ALPHANUMERIC)
