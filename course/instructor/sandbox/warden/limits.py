"""Whether a kernel is within the limits on processes, memory and files."""

import os
from collections.abc import Iterator
from pathlib import Path

from course.instructor.config.limits import MB, Limits
from course.instructor.sandbox.warden.family import Family

THREADS_PER_PROCESS = 8


class Stop(Exception):
    """The kernel cannot go on. The message tells the student why."""


class Allowance:
    def __init__(self, limits: Limits, family: Family, scratch: Path) -> None:
        self._limits = limits
        self._family = family
        self._scratch = str(scratch)
        given = list(_sizes(self._scratch))
        self._files = limits.files + len(given)
        self._bytes = limits.disk_mb * MB + sum(given)

    def check_processes(self) -> None:
        self._family.refresh()
        limit = self._limits.processes
        if len(self._family.members) > limit:
            raise Stop(f"This cell went over the limit of {limit} processes.")
        if self._family.threads() > limit * THREADS_PER_PROCESS:
            raise Stop(f"This cell went over the limit of {limit * THREADS_PER_PROCESS} threads.")

    def check_memory(self, share: float = 1) -> None:
        if self._family.uses_more_memory_than(share * self._limits.memory_mb * MB):
            raise Stop(f"This cell went over the limit of {self._limits.memory_mb} MB of memory.")

    def check_files(self, held: int = 0) -> None:
        try:
            for count, size in enumerate(_sizes(self._scratch), start=1):
                held += size
                if count > self._files:
                    raise Stop(f"This cell went over the limit of {self._limits.files} files.")
        except OSError:
            raise Stop("This cell made a folder that cannot be read.") from None
        if held > self._bytes:
            raise Stop(f"This cell went over the limit of {self._limits.disk_mb} MB of files.")


def _sizes(root: str) -> Iterator[int]:
    folders = [root]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                        yield 0
                    else:
                        yield _size(entry)
        except (FileNotFoundError, NotADirectoryError):
            continue


def _size(entry: os.DirEntry[str]) -> int:
    try:
        return entry.stat(follow_symlinks=False).st_size
    except FileNotFoundError:
        return 0
