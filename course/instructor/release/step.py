"""`course release`: several assignments, with one warm sandbox for all their keys."""

from collections.abc import Iterator

from course import datasets
from course.checks.key import FINGERPRINT_FILE
from course.instructor.config.folder import CourseFolder
from course.instructor.sandbox.course import open_sandbox
from course.instructor.sandbox.pool import can_confine


def release_all(folder: CourseFolder, names: list[str]) -> Iterator[str]:
    """Release each assignment, and yield a line about it."""
    if datasets.is_simulated(folder.root):
        yield "This course folder uses simulated data, so fingerprints of real data are left alone."
    with folder.locked(), open_sandbox(folder, names, confined=can_confine()) as sandbox:
        # These import nbgrader, which takes as long as the sandbox takes to warm up.
        from course.instructor.release.generate import generate
        from course.instructor.release.refresh import NoData, release, released_files

        for name in names:
            assignment = generate(folder, name)
            try:
                release(folder, assignment, sandbox)
            except NoData as error:
                yield f"{name}: notebooks released, but no key. {error}"
            else:
                questions = assignment.questions
                mistakes = sum(len(question.mistakes) for question in questions)
                counts = f", with a key to {len(questions)} questions and {mistakes} known mistakes"
                yield f"{name}: released{counts if questions else ''}"
            _prune(folder, name, {FINGERPRINT_FILE, *released_files(assignment)})


def _prune(folder: CourseFolder, name: str, current: set[str]) -> None:
    """What has left source/ leaves release/ too."""
    target = folder.path("release", name)
    for path in target.rglob("*"):
        if path.is_file() and path.relative_to(target).as_posix() not in current:
            path.unlink()
