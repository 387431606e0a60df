"""Limits a process, and all that it starts, to a list of files and folders."""

import os
import struct
from collections.abc import Iterable

from course.instructor.sandbox.confine.support import syscall

_EXECUTE, _WRITE_FILE, _READ_FILE, LIST = 1, 2, 4, 8
_MAKE_DEVICE_OR_SOCKET = 1 << 6 | 1 << 9 | 1 << 11
_TRUNCATE = 1 << 14

READ_FILE = _EXECUTE | _READ_FILE
READ_TREE = READ_FILE | LIST
WRITE_FILE = _READ_FILE | _WRITE_FILE | _TRUNCATE
WRITE_TREE = ~_MAKE_DEVICE_OR_SOCKET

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
