"""Moves into a scratch folder, confines itself, and runs the cells that its warden sends."""

import json
import os
import random
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from os import _exit, getpid
from pathlib import Path
from threading import Event
from typing import Any

import psutil

from course import datasets
from course.errors import CourseError
from course.instructor.config.limits import MB
from course.instructor.files import write_whole
from course.instructor.sandbox import runtime
from course.instructor.sandbox.job import Code
from course.instructor.sandbox.kernel.cells import CellRunner
from course.instructor.sandbox.kernel.denials import Denials
from course.instructor.sandbox.kernel.journal import start_journal
from course.instructor.sandbox.kernel.outputs import Outputs, message, to_json
from course.instructor.sandbox.kernel.shell import make_shell
from course.instructor.sandbox.kernel.standby import Standby
from course.instructor.sandbox.kernel.warmup import font_lists, warm_up
from course.instructor.sandbox.protocol import OBSERVED_BYTES, Plan, Scratch, output_bytes
from course.state import state

_from_json = json.JSONDecoder().decode
# What a notebook is told of the machine, so that a pool of "one per core" fits the process limit.
_CORES = min(os.cpu_count() or 1, 4)


class Kernel:
    """Construction is the part that all submissions share; `serve` is one submission's."""

    def __init__(self, plan: Plan, warm: bool) -> None:
        self._plan = plan
        self._outputs = Outputs(output_bytes(plan.limits))
        self._fonts = font_lists(Path(plan.font_cache))
        self._write_fonts()
        self._confinement = None
        if plan.confined:
            from course.instructor.sandbox.confine.main import Confinement, UserConfinement

            self._confinement = UserConfinement(plan, plan.user) if plan.user else Confinement(plan)
        os.cpu_count = lambda: _CORES
        # The shell comes first: libraries choose how to display things when they are imported.
        shell = make_shell(self._outputs)
        with shell.builtin_trap:
            state.pinned_data.update({name: Path(file) for name, file in plan.spare_data.items()})
            datasets.pin({name: Path(file) for name, file in plan.data.items()})
            if warm:
                warm_up(plan.imports, self._is_public)
        self._runner = CellRunner(shell)
        self._outputs.take()
        self._running = False

    def serve(self, channel: socket.socket, folder: Path) -> None:
        channel.set_inheritable(False)
        scratch = self._plan.scratch(folder)
        self._outputs.pid = pid = getpid()
        self._move_in(scratch)
        try:
            listeners = self._confinement.enter(scratch.root) if self._confinement else []
        except CourseError as error:
            channel.sendall(f"{to_json({'pid': pid, 'refusal': str(error)})}\n".encode())
            return
        greeting = f"{to_json({'pid': pid})}\n".encode()
        if listeners:
            socket.send_fds(channel, [greeting], listeners)
            os.close(*listeners)
        else:
            channel.sendall(greeting)
        send, requests = channel.sendall, channel.makefile("rb")
        start_journal(scratch.journal, signals_are_supervised=bool(listeners))
        self._denials = Denials(scratch)
        job = _from_json(requests.readline().decode())
        _seed(job["seed"])
        self._runner.start(scratch.root, job["keeps_copies"])
        standby = Standby() if job["sequel_at"] >= 0 else None
        for place, line in enumerate(requests):
            request = _from_json(line.decode())
            starts_sequel = "sequel_files" in request
            if standby and place == job["sequel_at"] and not starts_sequel and standby.make():
                self._outputs.pid = pid = getpid()
                continue
            reply = self._answer(request)
            if getpid() != pid:
                _exit(0)  # The cell forked, and this is the copy.
            if starts_sequel:
                _write(request["sequel_files"], scratch.work)
            if standby and starts_sequel and place != job["sequel_at"]:
                send(reply if standby.wake() else b"\n\n\n")
                # The channel is the standby's now, and the warden ends both.
                os.close(channel.detach())
                Event().wait()
            send(reply)

    def _answer(self, request: dict[str, Any]) -> bytes:
        signal.signal(signal.SIGINT, self._interrupt)
        cell = Code(**request["cell"])
        self._denials.looked_up_host = False
        self._runner.prepare(cell)
        self._running = True
        result = self._runner.skip(cell) if request["skips"] else self._runner.run(cell)
        self._running = False
        if getpid() == self._outputs.pid:
            self._runner.review(cell, result)
        outputs, denied = self._outputs.take(), ""
        if self._confinement and (error := result.error) is not None:
            with suppress(Exception):
                denied = self._denials.behind(error, outputs)
        ending = {
            "token": request["token"],
            "error": None if result.error is None else type(result.error).__name__,
            "message": "" if result.error is None else message(result.error),
            "value": result.value,
            "denied": denied,
            "suspicion": result.suspicion[:200],
            "spoiled": [name for name in result.spoiled if len(name) <= 60][:50],
        }
        observed = result.observed if len(result.observed) < OBSERVED_BYTES else "null"
        return f"{to_json(ending)}\n{observed}\n{outputs}\n".encode()

    def _interrupt(self, *_: object) -> None:
        if self._running:
            raise KeyboardInterrupt

    def _is_public(self, file: Path) -> bool:
        return self._confinement is None or self._confinement.access.covers(file)

    def _write_fonts(self) -> None:
        for name, content in self._fonts.items():
            Path(os.environ["MPLCONFIGDIR"], name).write_bytes(content)

    def _move_in(self, scratch: Scratch) -> None:
        os.chdir(scratch.work)
        state.folder = scratch.work
        os.environ.update(runtime.own_folders(scratch.home))
        os.environ["COURSE_INSTALL_MARK"] = str(scratch.install_mark)
        tempfile.tempdir = None
        self._write_fonts()
        sys.argv = ["ipykernel_launcher.py"]
        # As in Jupyter, a file beside the notebook hides a package but not the standard library.
        packages = (place for place, path in enumerate(sys.path) if path.endswith("-packages"))
        sys.path.insert(next(packages, 0), "")
        for descriptor, file in enumerate(scratch.streams.values(), start=1):
            opened = os.open(file, os.O_WRONLY | os.O_APPEND)
            os.dup2(opened, descriptor)
            os.close(opened)
        if sys.platform == "linux":
            self._cap_resources()

    def _cap_resources(self) -> None:
        """Have one huge request fail at once. The warden watches the totals."""
        import resource

        limits = self._plan.limits
        caps = {
            resource.RLIMIT_DATA: psutil.Process().memory_info().data + 2 * limits.memory_mb * MB,
            resource.RLIMIT_FSIZE: (limits.disk_mb + 1) * MB,
            resource.RLIMIT_NOFILE: 1024,
            resource.RLIMIT_CORE: 0,
        }
        for kind, cap in caps.items():
            with suppress(ValueError):  # The limit in force is lower already.
                resource.setrlimit(kind, (int(cap), int(cap)))


def _write(texts: dict[str, str], folder: Path) -> None:
    for name, text in texts.items():
        write_whole(folder / name, text.encode())


def _seed(seed: int) -> None:
    random.seed(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed)


def main() -> None:
    """Where there is no fork, each kernel starts here."""
    folder, scratch, descriptor = sys.argv[1:]
    if sys.platform == "win32":
        channel = socket.fromshare(sys.stdin.buffer.read())
    else:
        channel = socket.socket(fileno=int(descriptor))
    Kernel(Plan.load(folder), warm=False).serve(channel, Path(scratch))
    _exit(0)
