"""One kernel, from its start to its end."""

import json
import os
import re
import secrets
import select
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from course.datasets import NAMES
from course.instructor.config.limits import MB
from course.instructor.sandbox import runtime
from course.instructor.sandbox.confine.user import remove_leftovers
from course.instructor.sandbox.job import Code, Job
from course.instructor.sandbox.protocol import FATAL_SIGNALS, OBSERVED_BYTES, output_bytes
from course.instructor.sandbox.warden.launch import TICK_SECONDS, Launcher, copy_files
from course.instructor.sandbox.warden.processes import (
    KilledFromOutside,
    LimitChecks,
    ProcessGroup,
    Stop,
    is_alive,
)
from course.instructor.sandbox.warden.replies import GARBLED, Reply, read_reply

# How long an interrupted cell has to end before its kernel is killed.
_GRACE_SECONDS = 0.5
# A cell this quick cannot have used much time or memory, and is not worth measuring.
_QUICK_SECONDS = 0.01
_DIED = "This cell ended or crashed the Python process."


class Session:
    def __init__(self, launcher: Launcher, job: Job, seed: int) -> None:
        self._launcher = launcher
        self._limits = limits = launcher.plan.limits
        self.scratch = launcher.make_scratch()
        try:
            copy_files(job.files, self.scratch.work)
            self._channel, pid, listeners = launcher.start(self.scratch)
        except BaseException:
            runtime.remove(self.scratch.root)
            raise
        self.group = ProcessGroup(pid, launcher.plan.user)
        self._checks = LimitChecks(limits, self.group, self.scratch.root)
        self._streams = {name: os.open(f, os.O_RDWR) for name, f in self.scratch.streams.items()}
        self._journal = self.scratch.journal.open("rb", buffering=0)
        self._journal_room = MB
        # The data sets that the notebook has asked for.
        self.data: set[str] = set()
        self._supervisor = None
        if listeners:
            from course.instructor.sandbox.warden.supervisor import Supervisor

            self._supervisor = Supervisor(
                listeners[0], self.group, self.scratch.root, self._on_new_task
            )
        self._new_tasks = 0
        self._born = time.monotonic()
        self._next_tick = self._born + TICK_SECONDS
        settings = {"seed": seed, "keeps_copies": any(cell.restores for cell in job.cells)}
        settings["sequel_at"] = job.sequel.after + 1 if job.sequel else -1
        self._channel.sendall(f"{json.dumps(settings)}\n".encode())
        self._channel.setblocking(False)
        # What the last cell was charged, and whether it was interrupted for taking too long.
        self.seconds = 0.0
        self.timed_out = False
        self._give_up_at = 0.0

    def run(self, cell: Code, seconds: float, skips: bool = False) -> Reply:
        """Raises Stop when the kernel is of no further use, or else KilledFromOutside."""
        return self._ask({"cell": vars(cell), "skips": skips}, seconds)

    def start_sequel(self, files: dict[str, str]) -> None:
        """The kernel writes the files itself, since its folder may by now lead anywhere."""
        request = {"cell": vars(Code("", is_test=True)), "skips": True, "sequel_files": files}
        self._ask(request, self._limits.cell_seconds)

    def _ask(self, fields: dict[str, Any], seconds: float) -> Reply:
        token = secrets.token_hex(16)
        request = json.dumps(fields | {"token": token})
        self.seconds, self.timed_out = 0, False
        self._started = time.monotonic(), self.group.cpu_seconds, self.group.waited_seconds
        try:
            lines = self._exchange(f"{request}\n", seconds)
        except ConnectionError:
            raise self._death() from None
        finally:
            self.seconds = time.monotonic() - self._started[0]
            if self.seconds > _QUICK_SECONDS:
                self._charge()
            self._read_journal()
        reply = read_reply(lines, token)
        if reply.error and shutil.disk_usage(self.scratch.root).free < MB:
            self._checks.check_files()
            raise OSError(f"the disk that holds {self._launcher.plan.runtime} is full.")
        if self._new_tasks:
            self._check_processes()
        if self.timed_out or reply.error == "MemoryError":
            # A cell that was cut short while it filled the memory would leave none for the others.
            self._checks.check_memory(share=0.5)
        elif self.seconds > _QUICK_SECONDS:
            self._checks.check_memory()
        self._checks.check_files()
        return reply

    def take_streams(self) -> dict[str, str]:
        """What was written straight to descriptors 1 and 2 since the last call."""
        texts = {}
        for name, file in self._streams.items():
            if os.fstat(file).st_size:
                os.lseek(file, 0, os.SEEK_SET)
                texts[name] = os.read(file, output_bytes(self._limits) + 1).decode(errors="replace")
                os.ftruncate(file, 0)
        return texts

    def close(self) -> None:
        self.group.read_clocks()
        self.group.kill()
        self._channel.close()
        self._journal.close()
        for descriptor in self._streams.values():
            os.close(descriptor)
        if self._supervisor:
            os.close(self._supervisor.listener)
        runtime.remove(self.scratch.root)
        if user := self._launcher.plan.user:
            remove_leftovers(user, Path(self._launcher.plan.runtime).parent)

    def _exchange(self, request: str, seconds: float) -> bytes:
        unsent = memoryview(request.encode())
        received, lines = bytearray(), 0
        # JSON spells a control character in six bytes.
        longest = OBSERVED_BYTES + 6 * output_bytes(self._limits) + 100_000
        watched: list[Any] = [
            self._channel,
            *([self._supervisor.listener] if self._supervisor else []),
        ]
        while lines < 3:
            if unsent:
                with suppress(BlockingIOError):
                    unsent = unsent[self._channel.send(unsent) :]
            sending = [self._channel] if unsent else []
            wait = max(self._next_tick - time.monotonic(), 0)
            ready = select.select(watched, sending, [], wait)[0]
            if self._channel in ready:
                if not (chunk := self._channel.recv(1 << 18)):
                    raise self._death()
                received += chunk
                lines += chunk.count(b"\n")
                if len(received) > longest:
                    raise Stop(GARBLED)
            if self._supervisor and self._supervisor.listener in ready:
                self._supervisor.answer()
            if lines < 3 and time.monotonic() >= self._next_tick:
                self._tick(seconds)
        return bytes(received)

    def _death(self) -> Stop:
        """Whose doing the kernel's end was: this raises KilledFromOutside or returns a Stop."""
        self._read_journal()
        if self.group.fatal_signal() in FATAL_SIGNALS:
            self._check_killer(self.group.pid)
        return Stop(_DIED)

    def _check_killer(self, victim: int) -> None:
        if self.group.signalled.isdisjoint((victim, 0)):
            raise KilledFromOutside

    def _read_journal(self) -> None:
        """The notebook can write anything there, so only known names and plain numbers count."""
        text = self._journal.read(self._journal_room) or b""
        self._journal_room -= len(text)
        plan = self._launcher.plan
        for line in text.decode(errors="replace").splitlines():
            event, _, subject = line.partition(" ")
            if event == "data" and subject in (*NAMES, *plan.data, *plan.spare_data):
                self.data.add(subject)
            elif re.fullmatch(r"-?[0-9]{1,9}", subject):
                if event == "signalled":
                    self.group.signalled.add(max(int(subject), 0))
                elif event == "killed":
                    self._check_killer(int(subject))

    def _tick(self, seconds: float) -> None:
        self._launcher.check_dismissed()
        self._read_journal()
        if not is_alive(self.group.kernel):
            raise self._death()
        # A lone kernel in its first second is the common case, and is spared the slower checks.
        alone = self._supervisor and not self._new_tasks and len(self.group.members) == 1
        thorough = not alone or time.monotonic() > self._born + 1
        if thorough:
            self._check_processes()
        self._checks.check_memory()
        self._checks.check_files(self.group.deleted_files_held() if thorough else 0)
        self._charge()
        if self.timed_out and self.seconds > self._give_up_at:
            raise Stop("This cell did not stop when it was interrupted.")
        if self.seconds > seconds and not self.timed_out:
            self.timed_out, self._give_up_at = True, self.seconds + _GRACE_SECONDS
            self.group.interrupt()
        self._next_tick = time.monotonic() + TICK_SECONDS

    def _charge(self) -> None:
        """Count the time that the cell would have taken on one core of an idle machine."""
        self.group.read_clocks()
        started, cpu_before, waited_before = self._started
        unhindered = time.monotonic() - started - (self.group.waited_seconds - waited_before)
        self.seconds = max(self.group.cpu_seconds - cpu_before, unhindered)

    def _on_new_task(self) -> None:
        self._new_tasks += 1
        if len(self.group.members) + self._new_tasks > self._limits.processes:
            self._check_processes()

    def _check_processes(self) -> None:
        self._new_tasks = 0
        self._checks.check_processes()
