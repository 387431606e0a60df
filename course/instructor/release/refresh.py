"""Brings an assignment's release/, key and gradebook entry in line with its source."""

import hashlib
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path

import nbformat

from course import checks, datasets
from course.checks.key import FINGERPRINT_FILE, Key
from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.files import write_whole
from course.instructor.gradebook.assignments import register
from course.instructor.release.assignment import Assignment
from course.instructor.release.fingerprint import fingerprint
from course.instructor.release.record import record
from course.instructor.sandbox.course import open_sandbox
from course.instructor.sandbox.pool import Sandbox, can_confine

LECTURES = "lectures"
_LIBRARIES = ("numpy", "pandas", "plotly", "scikit-learn", "scipy", "statsmodels")


class NoData(CourseError):
    """The key cannot be recorded, because a data set is not on this machine."""


def release(folder: CourseFolder, assignment: Assignment, sandbox: Sandbox | None = None) -> Key:
    """Rewrite whatever is stale, and return the key."""
    with folder.locked():
        files = released_files(assignment)
        try:
            key = _current_key(folder, assignment, sandbox)
        except NoData:
            _write(folder, assignment, files)
            raise
        # Simulated data never reaches the committed release/.
        downloaded = any(datasets.CATALOGUE[name].url for name in assignment.data)
        if assignment.questions and not (downloaded and datasets.is_simulated(folder.root)):
            files[FINGERPRINT_FILE] = fingerprint(assignment, key).to_bytes()
        _write(folder, assignment, files)
        if assignment.name != LECTURES:
            register(folder, assignment)
    return key


def released_files(assignment: Assignment) -> dict[str, bytes]:
    """What release/ holds that depends on source/ alone."""
    return {name: path.read_bytes() for name, path in assignment.files.items()} | {
        f"{name}.ipynb": (nbformat.writes(notebook) + "\n").encode()
        for name, notebook in assignment.released.items()
    }


def _write(folder: CourseFolder, assignment: Assignment, files: dict[str, bytes]) -> None:
    target = folder.path("release", assignment.name)
    for name, content in files.items():
        path = target / name
        if not path.is_file() or path.read_bytes() != content:
            write_whole(path, content)


def _current_key(folder: CourseFolder, assignment: Assignment, sandbox: Sandbox | None) -> Key:
    needed = assignment.data if assignment.name != LECTURES else []
    if absent := [name for name in needed if not datasets.locate(name, folder.root)]:
        raise NoData(
            f"{assignment.name} needs data that is not on this machine: {', '.join(absent)}. "
            "Run `course data`, then try again."
        )
    data = {name: datasets.digest(name, folder.root) for name in needed}
    stamp = _stamp(assignment, data)
    if not assignment.questions:
        return Key({}, data, stamp)
    path = folder.keys / f"{assignment.name}.json"
    try:
        if (key := Key.read(path)).digest == stamp:
            return key
    except (OSError, ValueError, LookupError, TypeError):
        pass
    # Only the author's own code runs here, so this works where there is no confinement too.
    with (
        nullcontext(sandbox)
        if sandbox
        else open_sandbox(folder, [assignment.name], confined=can_confine())
    ) as box:
        try:
            key = Key(record(assignment, box), data, stamp)
        except CourseError as error:
            raise CourseError(f"{assignment.name}: {error}") from error
    write_whole(path, key.to_bytes())
    return key


def _stamp(assignment: Assignment, data: dict[str, str]) -> str:
    """Changes with the source, the data, the libraries and the checks' own code."""
    stamp = hashlib.sha256(repr([assignment.digest, data, *map(version, _LIBRARIES)]).encode())
    if assignment.questions:
        for path in sorted(Path(checks.__file__).parent.glob("*.py")):
            stamp.update(path.read_bytes())
    return stamp.hexdigest()
