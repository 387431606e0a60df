"""Takes jobs from the grader, a line of JSON each, until the grader closes the pipe or dies."""

import json
import os
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from course.errors import CourseError
from course.instructor.sandbox import runtime
from course.instructor.sandbox.job import Code, Job, Sequel
from course.instructor.sandbox.protocol import Plan
from course.instructor.sandbox.warden.launch import Dismissed, Launcher
from course.instructor.sandbox.warden.notebook import run_job


def main() -> None:
    folder, *server = sys.argv[1:]
    own = Path(tempfile.mkdtemp(dir=Path(folder, "wardens")))
    line_to_server = socket.socket(fileno=int(server[0])) if server else None
    launcher = Launcher(Plan.load(folder), own, line_to_server)
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, launcher), daemon=True).start()
    with suppress(Dismissed, BrokenPipeError):
        while request := requests.get():
            sys.stdout.buffer.write(json.dumps(_answer(request, launcher)).encode() + b"\n")
            sys.stdout.buffer.flush()
    runtime.remove(own)
    if not server:
        with suppress(OSError):  # With no server to do it, the last warden to leave tidies up.
            own.parent.rmdir()
            runtime.remove(Path(folder))
    os._exit(0)


def _listen(requests: SimpleQueue[bytes], launcher: Launcher) -> None:
    for line in sys.stdin.buffer:
        if line.endswith(b"\n"):
            requests.put(line)
    launcher.dismissed = True
    requests.put(b"")


def _answer(request: bytes, launcher: Launcher) -> dict[str, Any]:
    fields = json.loads(request)
    files = {name: Path(file) for name, file in fields["files"].items()}
    sequel = fields["sequel"] and Sequel(**fields["sequel"] | {"cells": _cells(fields["sequel"])})
    job = Job(fields["name"], _cells(fields), files, sequel=sequel)
    try:
        run = run_job(job, launcher)
    except CourseError as error:
        return {"refusal": str(error)}
    return vars(run) | {"cells": list(map(vars, run.cells)), "sequel": list(map(vars, run.sequel))}


def _cells(fields: dict[str, Any]) -> list[Code]:
    return [Code(**cell) for cell in fields["cells"]]
