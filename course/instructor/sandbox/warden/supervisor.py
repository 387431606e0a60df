"""Answers the system calls that a confined kernel may make only on itself and its own files."""

import errno
import fcntl
import os
import platform
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from course.instructor.sandbox.confine.seccomp import SIGNAL_CALLS
from course.instructor.sandbox.confine.syscalls import numbers, syscall
from course.instructor.sandbox.protocol import FATAL_SIGNALS
from course.instructor.sandbox.warden.processes import ProcessGroup

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_CARRY_ON = 1
_CURRENT_FOLDER = -100
_NO_FOLLOW = 0x100
_NAMES = {number: name for name, number in numbers(platform.machine()).items()}


class Supervisor:
    def __init__(
        self, listener: int, group: ProcessGroup, scratch: Path, on_new_task: Callable[[], None]
    ) -> None:
        self.listener = listener
        self._group = group
        self._scratch = scratch
        self._on_new_task = on_new_task

    def answer(self) -> None:
        request = bytearray(80)
        try:
            fcntl.ioctl(self.listener, _RECEIVE, request)
        except OSError:
            return  # The caller was interrupted or has ended.
        identity, pid, _, number, _, _, *arguments = struct.unpack("QIIiIQ6Q", request)
        try:
            error, flags = 0, self._decide(_NAMES[number], pid, arguments)
        except OSError as refusal:
            error, flags = -(refusal.errno or errno.EPERM), 0
        except (OverflowError, ValueError, struct.error):
            error, flags = -errno.EINVAL, 0
        with suppress(OSError):
            fcntl.ioctl(self.listener, _SEND, struct.pack("QqiI", identity, 0, error, flags))

    def _decide(self, call: str, pid: int, arguments: list[int]) -> int:
        if call == "set_robust_list":
            self._on_new_task()
            return _CARRY_ON
        if call not in SIGNAL_CALLS.split():
            self._change_file(call, pid, arguments)
            return 0
        target = _signed(arguments[0])
        if target == 0:
            # Meant for a group of the caller's own, which it was not really allowed to start.
            return 0
        if os.getpgid(abs(target)) != self._group.pid:
            raise PermissionError
        if _signed(arguments[2 if "tg" in call else 1]) in FATAL_SIGNALS:
            self._group.signalled.add(max(target, 0))
        return _CARRY_ON

    def _change_file(self, call: str, pid: int, arguments: list[int]) -> None:
        """Make the change on the caller's behalf, so that it cannot swap the file meanwhile."""
        if call in ("fchmod", "fchown"):
            folder, address, rest = _signed(arguments[0]), 0, arguments[1:]
        elif call.endswith("at"):
            folder, address, rest = _signed(arguments[0]), arguments[1], arguments[2:]
        else:
            folder, address, rest = _CURRENT_FOLDER, arguments[0], arguments[1:]
        try:
            name = os.fsdecode(_read(pid, address, 4096).partition(b"\0")[0]) if address else ""
            times = _read(pid, rest[0], 32) if call == "utimensat" and rest[0] else None
        except PermissionError:
            return  # The system hides this process's memory. Doing nothing lets `cp -p` go on.
        start = "cwd" if folder == _CURRENT_FOLDER else f"fd/{folder}"
        path = Path(f"/proc/{pid}/{start}", name.replace("/proc/self/", f"/proc/{pid}/", 1))
        on_link = name and (call == "lchown" or call == "utimensat" and rest[1] & _NO_FOLLOW)
        file = os.open(path, os.O_PATH | (os.O_NOFOLLOW if on_link else 0))
        try:
            pinned = Path(f"/proc/self/fd/{file}")
            if self._scratch not in pinned.readlink().parents:
                raise PermissionError
            if "chmod" in call:
                # Its owner can always list a folder, or the files in it could not be counted.
                pinned.chmod(rest[0] & 0o777 | (0o500 if pinned.is_dir() else 0))
            elif call == "truncate":
                os.truncate(pinned, rest[0])
            elif call == "utimensat":
                syscall(call, _CURRENT_FOLDER, bytes(pinned), times and times.ljust(32), 0)
        finally:
            os.close(file)


def _signed(argument: int) -> int:
    return (argument + 2**31) % 2**32 - 2**31


def _read(pid: int, address: int, size: int) -> bytes:
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)
