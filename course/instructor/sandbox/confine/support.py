"""Calls into Linux, and whether this system has the ones that confinement needs."""

import ctypes
import os
import platform
import sys
from functools import cache

from course.instructor.sandbox.confine.numbers import ARCHITECTURES, number


@cache
def libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def syscall(name: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result = libc().syscall(ctypes.c_long(number(name)), *words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{name}: {os.strerror(code)}")
    return result


def landlock_version() -> int:
    return syscall("landlock_create_ruleset", None, 0, 1)


def can_confine() -> bool:
    if sys.platform != "linux" or platform.machine() not in ARCHITECTURES or sys.maxsize < 2**32:
        return False
    action_available, notify = 2, (0x7FC00000).to_bytes(4, "little")
    try:
        landlock_version()
        syscall("seccomp", action_available, 0, notify)
    except OSError:
        return False
    return True
