"""Tells from a cell's error whether confinement denied it something, and what."""

import errno
import json
import os
import re
import socket
from collections.abc import Iterator
from functools import wraps
from pathlib import Path
from subprocess import CalledProcessError
from traceback import walk_tb
from typing import Any

import psutil

from course.instructor.sandbox.protocol import Scratch

_NETWORK, _PROCESS, _FILE = "the network", "another process", "a file outside its folder"
_PROCESS_CALLS = {"kill", "killpg", "prlimit", "setpriority", "sched_setaffinity"}
# What programs print when they are denied something.
_NO_NETWORK = re.compile(
    r"(?:not|n't|unable to|failed to) (?:resolve|connect)|name resolution|service not known"
    r"|socket[\s\S]{0,300}operation not permitted",
    re.IGNORECASE,
)
_NO_SIGNAL = re.compile(r"kill\b.{0,100}not permitted")
_NO_FILE = re.compile(r"Permission denied: '(.+)'|([^\s'‘]+)['’]?: Permission denied")


class Denials:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        # Code often catches a failed download and fails a line later, or retries until it is cut
        # short. Looking up the host is the step that all such code has in common.
        self.looked_up_host = False
        look_up = socket.getaddrinfo

        @wraps(look_up)
        def getaddrinfo(*arguments: Any, **options: Any) -> Any:
            self.looked_up_host = True
            return look_up(*arguments, **options)

        socket.getaddrinfo = getaddrinfo

    def behind(self, error: BaseException, outputs: str) -> str:
        """A noun phrase for what was denied, or nothing if the error is an ordinary one."""
        for cause in _causes(error):
            if denied := self._shown_by(cause, outputs):
                return denied
        return _NETWORK if self.looked_up_host else ""

    def _shown_by(self, error: BaseException, outputs: str) -> str:
        if isinstance(error, socket.gaierror | socket.herror):
            return _NETWORK
        if isinstance(error, psutil.AccessDenied):
            return _PROCESS
        if isinstance(error, CalledProcessError | EOFError):
            return self._reported_by_child(error, outputs)
        if not isinstance(error, OSError):
            return ""
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EXDEV):
            return ""
        if error.filename is not None:
            return self._outside(error.filename) or self._outside(error.filename2)
        if error.errno != errno.EPERM:
            return _FILE
        for frame, _ in list(walk_tb(error.__traceback__))[::-1][:2]:
            if frame.f_globals.get("__name__") == "socket":
                is_local = frame.f_locals.get("family") == socket.AF_UNIX
                return "a Unix socket" if is_local else _NETWORK
            if _PROCESS_CALLS.intersection(frame.f_code.co_names):
                return _PROCESS
        return "a system call that is closed during grading"

    def _reported_by_child(self, error: BaseException, outputs: str) -> str:
        """The error only says that another process failed, so its last words have to tell why."""
        printed = "".join(output.get("text", "") for output in json.loads(outputs))
        with self._scratch.streams["stderr"].open("rb") as stream:
            captured = [getattr(error, name, None) for name in ("output", "stderr")]
            parts = [printed, stream.read(2**20), *captured]
        texts = (each.decode(errors="replace") if type(each) is bytes else each for each in parts)
        words = "\n".join(str(text)[-2000:] for text in texts if text)
        if _NO_NETWORK.search(words):
            return _NETWORK
        if _NO_SIGNAL.search(words):
            return _PROCESS
        files = (self._outside(quoted or bare) for quoted, bare in _NO_FILE.findall(words))
        return next(filter(None, files), "")

    def _outside(self, name: object) -> str:
        if not isinstance(name, str | bytes | os.PathLike):
            return ""
        path = Path(os.path.realpath(os.fsdecode(name)))
        if path.is_relative_to(self._scratch.root):
            return ""
        return _PROCESS if re.match(r"/proc/\d", str(path)) else f"{_FILE} ({str(path)[:150]})"


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The error and all that it wraps, each once."""
    found = [error]
    for each in found:
        yield each
        wrapped = [each.__cause__, each.__context__, *each.args, *vars(each).values()]
        for inner in [*wrapped, *(each.exceptions if isinstance(each, BaseExceptionGroup) else ())]:
            if isinstance(inner, BaseException) and inner not in found and len(found) < 50:
                found.append(inner)
