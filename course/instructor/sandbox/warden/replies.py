"""Reads a kernel's replies, which may be any bytes at all, within a fixed amount of memory."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from course.instructor.config.limits import MB, Limits
from course.instructor.sandbox.protocol import CUT_NOTICE, output_bytes
from course.instructor.sandbox.warden.processes import Stop

Output = dict[str, Any]
_JSON_TYPE = re.compile(r"application/(.*\+)?json")
_OBSERVED_ROOM = 100 * MB
GARBLED = "This cell interfered with the grader's connection to the notebook."
_DEEPEST = 60


@dataclass(frozen=True)
class Reply:
    # The class name of what the cell raised.
    error: str | None
    message: str
    value: bool | float | None
    denied: str
    suspicion: str
    spoiled: list[str]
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
            } as ending if echo == token:
                denied, suspicion = (_phrase(ending.get(key)) for key in ("denied", "suspicion"))
                listed = ending["spoiled"] if isinstance(ending.get("spoiled"), list) else []
                spoiled = [name for name in map(_phrase, listed[:50]) if name.isidentifier()]
                error = error and error[:100]
                return Reply(error, message, value, denied, suspicion, spoiled, parts[1], parts[2])
    raise Stop(GARBLED)


def _phrase(text: object) -> str:
    return "".join(filter(str.isprintable, text[:200])) if isinstance(text, str) else ""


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


class Transcript:
    """Turns a notebook's replies into valid nbformat outputs."""

    def __init__(self, limits: Limits) -> None:
        self._cell_room = output_bytes(limits)
        self._output_room = limits.notebook_mb * MB
        self._observed_room = _OBSERVED_ROOM
        self._displays: dict[str, list[Output]] = {}

    def observed(self, text: bytes) -> Any:
        needed = memory_needed(text)
        if needed > self._observed_room:
            return None
        self._observed_room -= needed
        return parse(text, finite=False)

    def outputs(self, text: bytes, streams: dict[str, str], count: int) -> list[Output]:
        """`streams` is what the cell wrote past Python, and `count` its execution count."""
        outputs: list[Output] = []
        needed = memory_needed(text)
        cut = needed > self._output_room
        if not cut:
            self._output_room -= needed
            events = parse(text, finite=True)
            for event in events if isinstance(events, list) else []:
                self._add(event, outputs, count)
        room = int(max(min(self._cell_room - len(text), self._output_room), 0))
        for name, written in streams.items():
            cut |= len(written) > room
            if kept := written[:room]:
                outputs.append(_stream(name, kept))
                room -= len(kept)
                self._output_room -= len(kept)
        return outputs + [_stream("stderr", CUT_NOTICE)] * cut

    def _add(self, event: Any, outputs: list[Output], count: int) -> None:
        match event:
            case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
                outputs.append(_stream(name, text))
            case {
                "output_type": "error",
                "ename": str(name),
                "evalue": str(value),
                "traceback": list(lines),
            }:
                fields = {"ename": name, "evalue": value, "traceback": list(map(str, lines))}
                outputs.append({"output_type": "error", **fields})
            case {"output_type": str(kind), "data": dict(data), "metadata": dict(metadata)}:
                content = {"data": _bundle(data), "metadata": metadata}
                identity = event.get("display_id")
                same = self._displays.setdefault(str(identity), []) if identity else []
                for earlier in same:
                    earlier.update(content)
                if kind == "execute_result":
                    outputs.append({"output_type": kind, "execution_count": count, **content})
                elif kind == "display_data":
                    outputs.append({"output_type": kind, **content})
                    # One update is written out once for each display that it reaches.
                    same[:] = [*same[-3:], outputs[-1]]


def _stream(name: str, text: str) -> Output:
    return {"output_type": "stream", "name": name, "text": text}


def _bundle(data: dict[str, Any]) -> dict[str, Any]:
    return {
        kind: content
        for kind, content in data.items()
        if isinstance(content, str) or _JSON_TYPE.fullmatch(kind)
    }
