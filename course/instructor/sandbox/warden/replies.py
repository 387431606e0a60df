"""Reads a kernel's reply, which may be any bytes at all."""

import json
import math
from dataclasses import dataclass
from typing import Any

from course.instructor.sandbox.warden.limits import Stop

GARBLED = "This cell interfered with the grader's connection to the notebook."
_DEEPEST = 60


@dataclass(frozen=True)
class Reply:
    # The class name of what the cell raised.
    error: str | None
    message: str
    value: bool | float | None
    # Still JSON, to be parsed only if there is room for them.
    observed: bytes
    outputs: bytes


def read_reply(lines: bytes, token: str) -> Reply:
    """Only a reply with the token, which is sent with the cell, shows that the cell was run."""
    parts = lines.split(b"\n", 3)
    if len(parts) == 4 and not parts[3] and len(parts[0]) < 50_000:
        match parse(parts[0], finite=False):
            case {
                "token": echo,
                "error": str() | None as error,
                "message": str(message),
                "value": bool() | float() | None as value,
            } if echo == token:
                return Reply(error and error[:100], message, value, parts[1], parts[2])
    raise Stop(GARBLED)


def memory_needed(text: bytes) -> int:
    """About how many bytes some JSON takes once parsed."""
    return len(text) + 100 * (text.count(b"{") + text.count(b"[")) + 30 * text.count(b",")


def parse(text: bytes, finite: bool) -> Any:
    """JSON that can be stored as UTF-8 again, or None. With `finite`, NaN becomes null."""
    try:
        return _clean(json.loads(text.decode()), finite, _DEEPEST)
    except (ValueError, RecursionError):
        return None


def _clean(thing: Any, finite: bool, depth: int) -> Any:
    kind = type(thing)
    if kind is str:
        return thing if thing.isascii() else thing.encode(errors="replace").decode()
    if kind is float:
        return None if finite and not math.isfinite(thing) else thing
    if depth == 0:
        raise ValueError("nested too deeply")
    if kind is list:
        return [_clean(each, finite, depth - 1) for each in thing]
    if kind is dict:
        return {_clean(k, finite, 1): _clean(v, finite, depth - 1) for k, v in thing.items()}
    return thing
