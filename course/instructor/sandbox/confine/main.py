"""Confines the calling process for good."""

import os
import platform
import struct
from pathlib import Path

from course.errors import CourseError
from course.instructor.sandbox.confine import landlock, seccomp
from course.instructor.sandbox.confine.landlock import ReadAccess
from course.instructor.sandbox.confine.syscalls import landlock_version, syscall
from course.instructor.sandbox.protocol import Plan

_NO_NEW_PRIVILEGES = 38
_CAPABILITIES_VERSION = 0x20080522


class Confinement:
    """Worked out once in the server, and entered by each kernel."""

    def __init__(self, plan: Plan) -> None:
        self.access = ReadAccess(plan)
        self._version = landlock_version()
        self._filter = seccomp.Filter(platform.machine(), self._version >= landlock.SCOPES_SINCE)

    def enter(self, scratch: Path) -> list[int]:
        """Returns the descriptors that the warden needs."""
        samples = self.access.samples()
        own = [
            (str(scratch), landlock.WRITE_TREE),
            ("/dev/null", landlock.WRITE_FILE),
            ("/proc/self", landlock.READ_TREE),
        ]
        syscall("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        landlock.restrict([*self.access.grants, *own], self._version)
        syscall("capset", struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24))
        listeners = self._filter.install()
        if exposed := next(filter(_can_read, samples), None):
            raise CourseError(
                f"Students' code could read {exposed}, so none was run. Move the course folder "
                "out of the Python environment and the system's folders, and try again."
            )
        if not _can_read(__file__):
            raise CourseError(
                f"Students' code runs without root's privileges, and then cannot read {__file__}. "
                "Run this command as the user who owns the Python environment."
            )
        return listeners


def _can_read(file: str) -> bool:
    try:
        os.close(os.open(file, os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True
