"""Writes down at once what the warden has to know even if this process then dies."""

import os
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

from course.instructor.sandbox.protocol import FATAL_SIGNALS
from course.state import state


def start_journal(file: Path, signals_are_supervised: bool) -> None:
    def write(event: str, subject: object) -> None:
        with suppress(OSError), file.open("a", encoding="utf-8") as journal:
            journal.write(f"{event} {subject}\n")

    def report_signals(module: Any, name: str, target: Callable[..., int]) -> None:
        send = getattr(module, name)

        @wraps(send)
        def reported(*arguments: Any) -> None:
            if len(arguments) and arguments[-1] in FATAL_SIGNALS:
                write("signalled", target(*arguments[:-1]))
            send(*arguments)

        setattr(module, name, reported)

    @wraps(wait := os.waitpid)
    def waitpid(pid: int, options: int, /) -> tuple[int, int]:
        child, status = wait(pid, options)
        if child and status & 0x7F in FATAL_SIGNALS:
            write("killed", child)
        return child, status

    state.used_data = _ReportedData(write)
    if os.name == "posix":
        os.waitpid = waitpid
        if not signals_are_supervised:
            report_signals(os, "kill", lambda pid: pid)
            report_signals(os, "killpg", lambda group: 0)
            report_signals(signal, "raise_signal", os.getpid)
            report_signals(signal, "pthread_kill", lambda thread: os.getpid())


class _ReportedData(dict[str, str]):
    def __init__(self, write: Callable[[str, object], None]) -> None:
        self._write = write

    def __setitem__(self, name: str, digest: str) -> None:
        if name not in self:
            self._write("data", name)
        super().__setitem__(name, digest)

    def setdefault(self, name: str, digest: str = "", /) -> str:
        self[name] = self.get(name, digest)
        return self[name]
