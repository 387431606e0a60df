"""Which released files a publication holds. A unit is a homework and its lecture."""

import re
from pathlib import Path

from course.checks.key import FINGERPRINT_FILE
from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.release.generate import generate
from course.instructor.release.refresh import LECTURES, release, released_files
from course.instructor.sandbox.course import data_used

_PRIVATE = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)", re.IGNORECASE)


def choose(folder: CourseFolder, names: list[str], published: set[str]) -> dict[str, list[Path]]:
    """Each assignment's source notebooks to publish. What is already out is always included."""
    asked = [folder.assignment(name) for name in names]
    if not asked and not published:
        asked = folder.assignments()
    numbers = {match[1] for name in asked if (match := re.match(r"hw(\d+)", name))}
    chosen = {}
    for assignment in folder.assignments():
        notebooks = [
            path
            for path in folder.notebooks(assignment)
            if assignment in asked
            or f"{assignment}/{path.name}" in published
            or (assignment == LECTURES and path.stem.partition("-")[0] in numbers)
        ]
        if notebooks:
            chosen[assignment] = notebooks
    if not chosen:
        raise CourseError(f"There is nothing to publish: {folder.step('source')} has no notebook.")
    return chosen


def unit_files(folder: CourseFolder, name: str, notebooks: list[Path]) -> dict[str, bytes]:
    """An assignment's files, freshly released. A stray file in release/ is not among them."""
    assignment = generate(folder, name)
    release(folder, assignment)
    held_back = {path.name for path in folder.notebooks(name) if path not in notebooks}
    files = {
        file: content
        for file, content in released_files(assignment).items()
        if file not in held_back
    }
    if assignment.questions:
        files[FINGERPRINT_FILE] = (folder.path("release", name) / FINGERPRINT_FILE).read_bytes()
    for file, content in files.items():
        if marker := _PRIVATE.search(content):
            raise CourseError(
                f"{name}/{file} still holds `{marker[0].decode()}` after release, so nothing was "
                f"published. Move that part out of {folder.path('source', name)}."
            )
    return files


def data_sets(chosen: dict[str, list[Path]]) -> list[str]:
    return data_used([path for notebooks in chosen.values() for path in notebooks])
