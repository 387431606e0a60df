"""Limits a process to the files it may use: the system, the Python environment and the data."""

import os
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import glob
from pathlib import Path

import course
from course.instructor.sandbox.confine.syscalls import syscall
from course.instructor.sandbox.protocol import Plan

_EXECUTE, _WRITE_FILE, _READ_FILE, LIST = 1, 2, 4, 8
_MAKE_DEVICE_OR_SOCKET = 1 << 6 | 1 << 9 | 1 << 11
_TRUNCATE = 1 << 14

READ_FILE = _EXECUTE | _READ_FILE
READ_TREE = READ_FILE | LIST
WRITE_FILE = _READ_FILE | _WRITE_FILE | _TRUNCATE
WRITE_TREE = ~_MAKE_DEVICE_OR_SOCKET

_PACKAGE = Path(course.__file__).resolve().parent
_SYSTEM = """
    /usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/fonts /etc/group /etc/ld.so.cache
    /etc/localtime /etc/matplotlibrc /etc/mime.types /etc/*/mime.types /etc/*/conf/mime.types
    /etc/nsswitch.conf /etc/os-release /etc/passwd /etc/python3* /etc/ssl/certs
    /etc/ssl/openssl.cnf /etc/timezone /var/cache/fontconfig /dev/random /dev/urandom /dev/zero
    /proc/cpuinfo /proc/loadavg /proc/meminfo /proc/stat /proc/uptime /sys/devices/system/cpu
    /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_*_us
"""
SCOPES_SINCE = 6

Grant = tuple[str, int]


def restrict(grants: Iterable[Grant], version: int) -> None:
    handled = (1 << {1: 13, 2: 14}.get(version, 15)) - 1
    signals_and_abstract_sockets = 3 if version >= SCOPES_SINCE else 0
    attributes = struct.pack("QQQ", handled, 0, signals_and_abstract_sockets)
    ruleset = syscall("landlock_create_ruleset", attributes, len(attributes), 0)
    for path, rights in grants:
        try:
            target = os.open(path, os.O_PATH)
        except OSError:
            continue
        syscall("landlock_add_rule", ruleset, 1, struct.pack("=Qi", rights & handled, target), 0)
        os.close(target)
    syscall("landlock_restrict_self", ruleset, 0)
    os.close(ruleset)


class ReadAccess:
    def __init__(self, plan: Plan) -> None:
        # An installed package carries the course's own source.
        self._secret = {*map(Path, plan.secret), _PACKAGE / "instructor" / "template"}
        # A shared folder may hold the temporary one, and with it the other submissions.
        self._closed = {*self._secret, Path(plan.runtime)}
        self._libraries = self._library_folders(Path(plan.grader_home))
        extra = [f"{plan.runtime}/bin", *plan.data.values(), *plan.spare_data.values()]
        # A shared path may lie in the course's root, but not in a secret within it, like source/.
        inner = {path for path in self._secret if not self._secret.isdisjoint(path.parents)}
        extra += [path for path in plan.shared.values() if inner.isdisjoint(Path(path).parents)]
        system = [path for pattern in _SYSTEM.split() for path in glob(pattern)]  # noqa: PTH207
        prefixes = (sys.prefix, sys.base_prefix)
        # An environment that was made in the course folder itself is readable only in these parts.
        parts = [f"{sys.prefix}/{part}" for part in ("bin", "pyvenv.cfg")]
        roots = _resolved([*system, *prefixes, *parts, *extra]) | self._libraries | {_PACKAGE}
        self.grants = list(dict.fromkeys(each for root in roots for each in self._carve(root)))
        self._granted = {path for path, rights in self.grants if rights != LIST}

    def covers(self, file: Path) -> bool:
        file = file.resolve()
        return any(str(path) in self._granted for path in (file, *file.parents))

    def samples(self) -> list[str]:
        """A file of each secret path, for a confined process to try."""
        return [file for path in self._secret if (file := self._first_file(str(path)))]

    def _library_folders(self, home: Path) -> set[Path]:
        """The import path, less an editable install's checkout, the home folder and secrets."""
        prefixes = _resolved([sys.prefix, sys.base_prefix])
        innermost = {path for path in self._secret if not self._holds_secret(path)}

        def is_library(path: Path) -> bool:
            if path.name.endswith("-packages") or prefixes & set(path.parents):
                return True
            private = home.is_relative_to(path) or innermost & set(path.parents)
            return not private and path != _PACKAGE.parent

        return set(filter(is_library, _resolved(filter(None, sys.path))))

    def _holds_secret(self, path: Path) -> bool:
        return any(str(each).startswith(f"{path}/") for each in self._closed)

    def _carve(self, path: Path) -> Iterator[Grant]:
        """Landlock cannot take a part out of a tree, so grant what lies around each secret."""
        if path in self._closed or path.is_symlink() or not path.exists():
            return
        if not self._holds_secret(path):
            yield str(path), READ_TREE if path.is_dir() else READ_FILE
            return
        if path in self._libraries or path == _PACKAGE:
            yield str(path), LIST  # Python lists a folder to import from it.
        with suppress(PermissionError):
            for child in path.iterdir():
                yield from self._carve(child)

    def _first_file(self, path: str) -> str | None:
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    hidden = not entry.is_symlink() and entry.path not in self._granted
                    if hidden and (file := self._first_file(entry.path)):
                        return file
        except NotADirectoryError:
            return path
        except OSError:
            pass
        return None


def _resolved(paths: Iterable[str]) -> set[Path]:
    return {Path(path).resolve() for path in paths}
