"""Brings an assignment's release/, key and gradebook entry in line with its source."""

from collections.abc import Iterator
from contextlib import suppress

from course import datasets
from course.checks.key import Key
from course.errors import CourseError
from course.instructor.assignment.editions import Change
from course.instructor.assignment.source import LECTURES, Assignment, read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.files import write_whole
from course.instructor.gradebook.register import register
from course.instructor.release.fingerprint import fingerprint
from course.instructor.release.keys import current_key
from course.instructor.release.record import NoData
from course.instructor.release.running import open_sandbox
from course.instructor.sandbox.pool import can_confine
from course.notebook import FINGERPRINT_FILE
from course.notebook.cells import Unreadable, read_notebook
from course.notebook.outline import Outline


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
                warnings = release(
                    assignment, Key({}) if name == LECTURES else current_key(assignment, sandbox)
                )
            except NoData as error:
                write_release(assignment, files)
                yield f"{name}: notebooks released, but no key. {error}"
            else:
                mistakes = sum(len(question.mistakes) for question in questions)
                counts = f", with a key to {len(questions)} questions and {mistakes} known mistakes"
                yield f"{name}: released{counts if questions else ''}"
                yield from warnings
            yield from (f"  New: {file}" for file in sorted(files.keys() - before))
            yield from (f"  Kept back, as it is hidden: {x}" for x in assignment.handout.withheld)
            for file in sorted(before - {FINGERPRINT_FILE, *files}):
                (target / file).unlink()
                yield f"  Removed: {file}"


def release(assignment: Assignment, key: Key) -> list[str]:
    """Rewrite whatever is stale. Returns what that means for those who have the last release."""
    folder, files = assignment.folder, released_files(assignment)
    # Simulated data never reaches the committed release/.
    downloaded = any(map(datasets.is_downloaded, key.data))
    if assignment.questions and not (downloaded and datasets.is_simulated(folder.root)):
        files[FINGERPRINT_FILE] = fingerprint(assignment, key).to_bytes()
    target = folder.path("release", assignment.name)
    held = {path: path.read_bytes() for path in target.glob("*.ipynb")}
    lines = harms(assignment, {x.stem: old for x, old in held.items() if old != files.get(x.name)})
    write_release(assignment, files)
    if assignment.name != LECTURES:
        register(assignment)
    return lines


def harms(assignment: Assignment, held: dict[str, bytes]) -> list[str]:
    """`held` has the notebooks that students may have, by name."""
    lines: list[str] = []
    for stem in held.keys() & assignment.outlines.keys():
        with suppress(Unreadable):
            old = Outline(stem, read_notebook(held[stem]))
            lines += Change(old, assignment.outlines[stem]).harms()
    heading = f"If students already have the earlier {assignment.name}:"
    return [heading, *(f"  {line}" for line in lines)] if lines else []


def released_files(assignment: Assignment) -> dict[str, bytes]:
    """What release/ holds that depends on source/ alone."""
    handout = assignment.handout
    return {name: path.read_bytes() for name, path in handout.files.items()} | {
        f"{stem}.ipynb": notebook.to_bytes() for stem, notebook in handout.notebooks.items()
    }


def write_release(assignment: Assignment, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = assignment.folder.path("release", assignment.name) / name
        if not path.is_file() or path.read_bytes() != content:
            write_whole(path, content)
