"""Turns a notebook's replies into valid nbformat outputs, within a fixed amount of memory."""

import re
from typing import Any

from course.instructor.config.limits import MB, Limits
from course.instructor.sandbox.protocol import CUT_NOTICE, output_bytes
from course.instructor.sandbox.warden.replies import memory_needed, parse

Output = dict[str, Any]
_JSON_TYPE = re.compile(r"application/(.*\+)?json")
_OBSERVED_ROOM = 100 * MB


class Transcript:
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
