"""Gathers what a cell prints, displays and raises, up to the size limit."""

import io
import json
import os
import threading
from base64 import b64encode
from collections.abc import Iterable
from numbers import Integral, Real
from pathlib import Path
from traceback import FrameSummary, StackSummary, format_exception_only, walk_tb
from typing import Any

import IPython

from course.instructor.sandbox.protocol import CUT_NOTICE

_PLUMBING = (str(Path(IPython.__file__).parent), str(Path(__file__).parent))
_FRAMES = 12
_CHARACTERS = 1000


def _plain(thing: Any) -> Any:
    """What Jupyter makes of the objects that JSON has no form for."""
    if isinstance(thing, bytes):
        return b64encode(thing).decode()
    if hasattr(thing, "tolist"):
        return thing.tolist()
    if hasattr(thing, "isoformat"):
        return thing.isoformat()
    if isinstance(thing, Real):
        return int(thing) if isinstance(thing, Integral) else float(thing)
    if isinstance(thing, Iterable):
        return list(thing)
    raise TypeError(f"Object of type {type(thing).__name__} is not JSON serializable")


to_json = json.JSONEncoder(default=_plain, separators=(",", ":")).encode


class Outputs:
    def __init__(self, limit: int) -> None:
        self.pid = os.getpid()
        self._limit = limit
        self._lock = threading.RLock()
        self._reset()

    def write(self, stream: str, text: str) -> None:
        with self._lock:
            self._clear_if_due()
            if self._room <= 0:
                self._cut = True
                return
            if not self._items or self._items[-1][0] != stream:
                self._items.append((stream, io.StringIO()))
                self._room -= 50
            kept = text[: max(self._room, 0)].encode(errors="replace")[: max(self._room, 0)]
            self._items[-1][1].write(kept.decode(errors="ignore"))
            self._room -= len(kept)
            self._cut |= len(kept) < len(text)

    def add(self, output_type: str, **fields: Any) -> None:
        text = to_json({"output_type": output_type, **fields})
        with self._lock:
            self._clear_if_due()
            # A cell's error is worth more than what it printed, so it gets a margin.
            if len(text) > self._room + (20_000 if output_type == "error" else 0):
                self._cut = True
                return
            self._items.append(("", io.StringIO(text)))
            self._room -= len(text)

    def clear(self, wait: bool) -> None:
        with self._lock:
            self._clear_due = True
            if not wait:
                self._reset()

    def take(self) -> str:
        """Everything gathered since the last call, as a JSON list."""
        with self._lock:
            items = self._items + [("stderr", io.StringIO(CUT_NOTICE))] * self._cut
            self._reset()
        parts = (
            to_json({"output_type": "stream", "name": stream, "text": text.getvalue()})
            if stream
            else text.getvalue()
            for stream, text in items
        )
        return f"[{','.join(parts)}]"

    def _clear_if_due(self) -> None:
        if self._clear_due:
            self._reset()

    def _reset(self) -> None:
        # A stream's name and its text, or no name and an output's JSON.
        self._items: list[tuple[str, io.StringIO]] = []
        self._room = self._limit
        self._cut = self._clear_due = False


class Stream(io.TextIOBase):
    """Stands in for `sys.stdout` or `sys.stderr`."""

    encoding = "UTF-8"

    def __init__(self, outputs: Outputs, name: str, descriptor: int) -> None:
        self.name = name
        self._outputs = outputs
        self._descriptor = descriptor

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text)}")
        if os.getpid() != self._outputs.pid:
            os.write(self._descriptor, text.encode(errors="replace"))
        elif text:
            self._outputs.write(self.name, text)
        return len(text)

    def fileno(self) -> int:
        return self._descriptor

    def writable(self) -> bool:
        return True


def message(error: BaseException) -> str:
    try:
        return str(error)[:_CHARACTERS]
    except BaseException:
        return ""


def error_output(error: BaseException, quote: bool) -> dict[str, Any]:
    """Without `quote` it holds no line of source, so it gives no test away."""
    name = type(error).__name__
    lines = [f"{name}: {message(error)}"]
    if quote and isinstance(error, SyntaxError):
        lines = format_exception_only(error)
    elif quote and not hasattr(error, "_render_traceback_"):
        lines = ["Traceback (most recent call last):", *_frames(error), *lines]
    return {
        "ename": name,
        "evalue": message(error),
        "traceback": [line.rstrip()[:_CHARACTERS] for line in lines],
    }


def _frames(error: BaseException) -> list[str]:
    codes = [
        (frame.f_code, line)
        for frame, line in walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(_PLUMBING)
    ]
    del codes[_FRAMES // 2 : -_FRAMES // 2]
    frames = [FrameSummary(code.co_filename, line, code.co_name) for code, line in codes]
    return StackSummary.from_list(frames).format()
