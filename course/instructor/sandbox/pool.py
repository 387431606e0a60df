"""The grader's side of the sandbox."""

import json
import os
import socket
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self

import psutil
from platformdirs import user_cache_path

from course.errors import CourseError
from course.instructor.config.limits import Limits
from course.instructor.sandbox import runtime
from course.instructor.sandbox.confine.syscalls import can_confine
from course.instructor.sandbox.confine.user import can_change_user
from course.instructor.sandbox.job import CellRun, Ending, Job, Run
from course.instructor.sandbox.protocol import Plan

__all__ = ["Sandbox", "can_confine"]

# Jobs taken ahead for each worker, so that none idles while the caller is busy with a run.
_AHEAD = 4


class Sandbox:
    """Runs jobs in parallel. It starts warming up at once; leave it with `with` or `close`."""

    def __init__(
        self,
        limits: Limits | None = None,
        workers: int | None = None,
        imports: Iterable[str] = (),
        data: Mapping[str, Path] | None = None,
        secret: Iterable[Path] = (),
        confined: bool = True,
        spare_data: Mapping[str, Path] | None = None,
        shared: Mapping[str, Path] | None = None,
        user: int | None = None,
    ) -> None:
        """With `user`, the caller has closed the secrets to that user, and needs no Landlock."""
        if user is not None and not (user and confined and can_change_user()):
            raise CourseError(
                "This system cannot confine students' code: without Landlock, that takes root on "
                "Linux, on x86-64 or ARM64, and an unprivileged user to run the code."
            )
        if confined and user is None and not can_confine():
            raise CourseError(
                "This system cannot confine students' code: that takes Linux 5.13 or later on "
                "x86-64 or ARM64, with Landlock and seccomp enabled. Grade under WSL 2 or in a "
                "Linux container, or pass --unconfined if you trust every submission."
            )
        self.limits = limits or Limits()
        # Two kernels of one user could read each other's files.
        self.workers = 1 if user else workers or _usable_cores()
        self._folder, self._in_use = runtime.create()
        if user:
            runtime.let_others_pass(self._folder)
        Plan(
            runtime=str(self._folder),
            grader_pid=os.getpid(),
            grader_home=str(Path.home().resolve()),
            limits=self.limits,
            imports=list(imports),
            data=_resolved(data),
            spare_data=_resolved(spare_data),
            secret=[str(Path(path).resolve()) for path in secret],
            shared=_resolved(shared),
            confined=confined,
            font_cache=str(user_cache_path("regression-course") / "fonts"),
            user=user,
        ).save()
        self._environment = runtime.environment(self._folder, confined)
        self._server: subprocess.Popen[bytes] | None = None
        self._wardens = self._start_processes()
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        for warden in self._wardens:
            self._idle.put(warden)
        self._closed = False
        self._threads = ThreadPoolExecutor(self.workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(self, jobs: Iterable[Job]) -> Iterator[Run]:
        """Yield a run for each job, in the order they end. Jobs are pulled in this thread."""
        jobs = iter(jobs)
        pending: set[Future[Run]] = set()
        try:
            while True:
                for job in islice(jobs, _AHEAD * self.workers - len(pending)):
                    pending.add(self._threads.submit(self.run_one, job))
                if not pending:
                    return
                ended = wait(pending, return_when=FIRST_COMPLETED).done.pop()
                pending.remove(ended)
                yield ended.result()
        finally:
            for future in pending:
                future.cancel()

    def close(self) -> None:
        """End every process, whatever it is doing, and delete the scratch folders."""
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for warden in self._wardens:
            with suppress(OSError):
                _pipes(warden)[0].close()
        for warden in self._wardens:
            warden.wait()
        self._threads.shutdown()
        for warden in self._wardens:
            _pipes(warden)[1].close()
        if self._server:
            self._server.terminate()
            self._server.wait()
        self._in_use.release()
        runtime.remove(self._folder)

    def _start_processes(self) -> list[subprocess.Popen[bytes]]:
        lines: list[list[int]] = [[] for _ in range(self.workers)]
        if hasattr(os, "fork"):
            pairs = [[end.detach() for end in socket.socketpair()] for _ in lines]
            self._server = self._start("server", [pair[0] for pair in pairs], None)
            lines = [pair[1:] for pair in pairs]
        return [self._start("warden.main", line, subprocess.PIPE) for line in lines]

    def _start(self, module: str, sockets: list[int], pipe: int | None) -> subprocess.Popen[bytes]:
        # In a session of its own, a process outlives Ctrl-C long enough to tidy up.
        process = subprocess.Popen(
            runtime.python(module, self._folder, *sockets),
            stdin=pipe or subprocess.DEVNULL,
            stdout=pipe or subprocess.DEVNULL,
            cwd=self._folder.anchor,
            env=self._environment,
            pass_fds=sockets,
            start_new_session=True,
        )
        for each in sockets:
            os.close(each)
        return process

    def run_one(self, job: Job) -> Run:
        """Wait for a free worker and run the job. Any thread may call this."""
        request = {
            "name": job.name,
            "cells": [vars(cell) for cell in job.cells],
            "files": {name: str(path.absolute()) for name, path in job.files.items()},
            "sequel": job.sequel and asdict(job.sequel),
        }
        warden = self._idle.get()
        requests, replies = _pipes(warden)
        try:
            requests.write(json.dumps(request).encode() + b"\n")
            requests.flush()
            reply = json.loads(replies.readline())
        except (OSError, ValueError):
            if self._closed:
                raise CourseError("The sandbox was closed before this notebook was run.") from None
            raise CourseError(
                "A process of the sandbox was ended from outside, perhaps for lack of memory. "
                "Run the command again."
            ) from None
        finally:
            self._idle.put(warden)
        if "refusal" in reply:
            raise CourseError(reply["refusal"])
        for part in ("cells", "sequel"):
            reply[part] = [CellRun(**x | {"ending": Ending(x["ending"])}) for x in reply[part]]
        return Run(**reply)


def _resolved(files: Mapping[str, Path] | None) -> dict[str, str]:
    return {name: str(path.resolve()) for name, path in (files or {}).items()}


def _pipes(warden: subprocess.Popen[bytes]) -> tuple[Any, Any]:
    return warden.stdin, warden.stdout


def _usable_cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
