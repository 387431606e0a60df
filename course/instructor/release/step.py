"""Brings an assignment's release/, key and gradebook entry in line with its source."""

import hashlib
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from course import checks, datasets
from course.checks.key import Key
from course.errors import CourseError
from course.instructor.assignment.source import LECTURES, Assignment, read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.files import write_whole
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.register import register
from course.instructor.release.fingerprint import fingerprint
from course.instructor.release.record import NoData, record, require_data
from course.instructor.release.running import open_sandbox
from course.instructor.sandbox.pool import Sandbox, can_confine
from course.notebook import FINGERPRINT_FILE

LIBRARIES = ("numpy", "pandas", "plotly", "scikit-learn", "scipy", "statsmodels")


def release_all(folder: CourseFolder, names: list[str]) -> Iterator[str]:
    """`course release`: one warm sandbox serves all the keys. Yields lines to print."""
    if datasets.is_simulated(folder.root):
        yield "This course folder uses simulated data, so fingerprints of real data are left alone."
    assignments = [read_assignment(folder, name) for name in names]
    if not assignments:
        raise CourseError("There is nothing to release. Put a notebook in source/<name>/.")
    with folder.locked(), open_sandbox(assignments, confined=can_confine()) as sandbox:
        for assignment in assignments:
            name, questions = assignment.name, assignment.questions
            target = folder.path("release", name)
            before = {p.relative_to(target).as_posix() for p in target.rglob("*") if p.is_file()}
            files = released_files(assignment)
            try:
                release(
                    assignment, Key({}) if name == LECTURES else current_key(assignment, sandbox)
                )
            except NoData as error:
                write_release(assignment, files)
                yield f"{name}: notebooks released, but no key. {error}"
            else:
                mistakes = sum(len(question.mistakes) for question in questions)
                counts = f", with a key to {len(questions)} questions and {mistakes} known mistakes"
                yield f"{name}: released{counts if questions else ''}"
            yield from (f"  New: {file}" for file in sorted(files.keys() - before))
            yield from (f"  Kept back, as it is hidden: {x}" for x in assignment.handout.withheld)
            for file in sorted(before - {FINGERPRINT_FILE, *files}):
                (target / file).unlink()
                yield f"  Removed: {file}"


def release(assignment: Assignment, key: Key) -> None:
    """Rewrite whatever is stale."""
    folder, files = assignment.folder, released_files(assignment)
    # Simulated data never reaches the committed release/.
    downloaded = any(datasets.CATALOGUE[name].url for name in key.data)
    if assignment.questions and not (downloaded and datasets.is_simulated(folder.root)):
        files[FINGERPRINT_FILE] = fingerprint(assignment, key).to_bytes()
    write_release(assignment, files)
    if assignment.name != LECTURES:
        with connect(folder) as db:
            register(db, assignment)


def released_files(assignment: Assignment) -> dict[str, bytes]:
    """What release/ holds that depends on source/ alone."""
    from course.instructor.assignment.generation import to_bytes

    handout = assignment.handout
    return {name: path.read_bytes() for name, path in handout.files.items()} | {
        f"{stem}.ipynb": to_bytes(notebook) for stem, notebook in handout.notebooks.items()
    }


def write_release(assignment: Assignment, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = assignment.folder.path("release", assignment.name) / name
        if not path.is_file() or path.read_bytes() != content:
            write_whole(path, content)


def stored_key(assignment: Assignment) -> Key | None:
    """The key, if it needs no run: it is up to date, or the notebooks have no use for one."""
    imports = {name.partition(".")[0] for names in assignment.code for name in names.imports}
    if "course" not in imports and not any(name.endswith(".py") for name in assignment.files):
        return Key({})
    with suppress(OSError, ValueError, LookupError, TypeError):
        key = Key.read(_key_path(assignment))
        if key.digest == _key_digest(assignment, list(key.data)):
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
        key = record(assignment, box)
    key = replace(key, digest=_key_digest(assignment, list(key.data)))
    write_whole(_key_path(assignment), key.to_bytes())
    return key


def _key_path(assignment: Assignment) -> Path:
    return assignment.folder.keys / f"{assignment.name}.json"


def _key_digest(assignment: Assignment, data: list[str]) -> str:
    """Changes with the source, the data, the libraries and the checks' own code."""
    digests = [datasets.digest(name, assignment.folder.root) for name in data]
    content = hashlib.sha256(repr([assignment.digest, digests, *map(version, LIBRARIES)]).encode())
    for path in sorted(Path(checks.__file__).parent.glob("*.py")):
        content.update(path.read_bytes())
    return content.hexdigest()
