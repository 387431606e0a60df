"""Keeps each assignment's key in .keys/, and records it again when it is out of date."""

import hashlib
import platform
from contextlib import nullcontext, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from course import checks, datasets
from course.checks.key import Key
from course.errors import CourseError
from course.instructor.assignment.source import Assignment
from course.instructor.files import write_whole
from course.instructor.release.record import record, require_data
from course.instructor.release.running import open_sandbox
from course.instructor.sandbox.pool import Sandbox, can_confine

LIBRARIES = ("numpy", "pandas", "plotly", "scikit-learn", "scipy", "statsmodels")


def stored_key(assignment: Assignment) -> Key | None:
    """The key, if it needs no run: it is up to date, or the notebooks have no use for one."""
    imports = {name.partition(".")[0] for names in assignment.code for name in names.imports}
    if "course" not in imports and not any(name.endswith(".py") for name in assignment.files):
        return Key({})
    with suppress(OSError, ValueError, LookupError, TypeError):
        key = Key.read(_key_path(assignment))
        needed = {each.id for each in assignment.questions} - assignment.waivers.keys()
        if key.digest == _key_digest(assignment, list(key.data)) and needed <= key.questions.keys():
            return key
    return None


def current_key(assignment: Assignment, sandbox: Sandbox | None = None) -> Key:
    require_data(assignment, assignment.named_data)
    if key := stored_key(assignment):
        return key
    # Only the author's own code runs here, so this works where there is no confinement too.
    with (
        nullcontext(sandbox) if sandbox else open_sandbox([assignment], None, can_confine()) as box
    ):
        try:
            key = record(assignment, box)
        except CourseError:
            # A question may have been taken out of the grading because it is broken.
            if not assignment.waivers:
                raise
            key = record(assignment, box, assignment.waivers)
    key = replace(key, digest=_key_digest(assignment, list(key.data)))
    write_whole(_key_path(assignment), key.to_bytes())
    return key


def conditions_of(assignment: Assignment, key: Key) -> dict[str, str]:
    """All that a score depends on besides the student's work, by the words for it."""
    settings, root = assignment.folder.settings, assignment.folder.root
    shared = [
        path for each in settings.readable for path in (root / each, *(root / each).rglob("*"))
    ]
    files = sorted((path.name, path.stat().st_size) for path in shared if path.is_file())
    return {
        "the source": assignment.digest,
        "the data": hashlib.sha256(repr([key.data, files]).encode()).hexdigest(),
        "the limits": str(settings.limits),
        "the checks": f"{sorted(key.questions)} {_checks_digest()}" if key.questions else "",
        "Python": platform.python_version(),
    } | {library: version(library) for library in LIBRARIES}


def _key_path(assignment: Assignment) -> Path:
    return assignment.folder.keys / f"{assignment.name}.json"


def _key_digest(assignment: Assignment, data: list[str]) -> str:
    """Changes with the source, the data, the libraries and the checks' own code."""
    digests = [datasets.digest(name, assignment.folder.root) for name in data]
    parts = [assignment.digest, digests, *map(version, LIBRARIES), _checks_digest()]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _checks_digest() -> str:
    code = sorted(Path(checks.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in code)).hexdigest()
