"""A kernel and the processes that it has started: their time, their memory, and their end."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

_GONE = (psutil.Error, OSError)


class Family:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.kernel = psutil.Process(pid)
        self.members = [self.kernel]
        self.cpu_seconds = 0.0
        # Time spent ready to run while the machine was busy with something else.
        self.waited_seconds = 0.0
        self._seen: dict[str, tuple[int, int]] = {}
        self._memory_at_start = self.kernel.memory_info().rss

    def includes(self, pid: int) -> bool:
        try:
            return os.getpgid(pid) == self.pid
        except OSError:
            return False

    def refresh(self) -> None:
        self.members = [self.kernel]
        if sys.platform == "win32":
            with suppress(*_GONE):
                self.members += self.kernel.children(recursive=True)
            return
        for pid in psutil.pids():
            if pid != self.pid and self.includes(pid):
                with suppress(*_GONE):
                    self.members.append(psutil.Process(pid))

    def threads(self) -> int:
        count = 0
        for member in self.members:
            with suppress(*_GONE):
                count += member.num_threads()
        return count

    def read_clocks(self) -> None:
        for member in self.members:
            with suppress(*_GONE):
                for task, (ran, waited) in _clocks(member).items():
                    ran_before, waited_before = self._seen.get(task, (0, 0))
                    self.cpu_seconds += max(ran - ran_before, 0) / 1e9
                    self.waited_seconds += max(waited - waited_before, 0) / 1e9
                    self._seen[task] = ran, waited

    def uses_more_memory_than(self, limit: float) -> bool:
        """Beyond the libraries it started with. Pages that its processes share count once."""
        limit += self._memory_at_start
        return self._memory(exact=False) > limit and self._memory(exact=True) > limit

    def _memory(self, exact: bool) -> int:
        total = 0
        for member in self.members:
            with suppress(*_GONE):
                if exact and len(self.members) > 1:
                    usage = member.memory_full_info()
                    total += getattr(usage, "pss", usage.uss)
                else:
                    total += member.memory_info().rss
        return total

    def deleted_files_held(self) -> int:
        """The bytes in files that have no name any more but are still open."""
        sizes = {}
        for member in self.members:
            with suppress(OSError):
                for descriptor in Path(f"/proc/{member.pid}/fd").iterdir():
                    with suppress(OSError):
                        if (status := descriptor.stat()).st_nlink == 0:
                            sizes[status.st_ino] = status.st_size
        return sum(sizes.values())

    def interrupt(self) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGINT)

    def kill(self) -> None:
        if sys.platform == "win32":
            self.refresh()
            for member in self.members:
                with suppress(*_GONE):
                    member.kill()
        else:
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
        deadline = time.monotonic() + 5
        while any(map(is_alive, self.members[1:])) and time.monotonic() < deadline:
            time.sleep(0.002)


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except _GONE:
        return False


def _clocks(process: psutil.Process) -> dict[str, tuple[int, int]]:
    """For each thread, the nanoseconds it has run and has waited for a core."""
    clocks = {}
    tasks = f"/proc/{process.pid}/task"
    with suppress(OSError):
        for task in os.listdir(tasks):  # noqa: PTH208
            with suppress(OSError), open(f"{tasks}/{task}/schedstat", "rb", 0) as file:  # noqa: PTH123
                ran, waited, _ = file.read(100).split()
                clocks[task] = int(ran), int(waited)
    return clocks or {str(process.pid): (int(sum(process.cpu_times()[:2]) * 1e9), 0)}
