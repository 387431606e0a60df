"""Grades whatever is new or changed in a class."""

import errno
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.records import StudentResult
from course.instructor.sandbox.course import open_sandbox

# Told how many submissions are done, and how many there are to do.
Progress = Callable[[int, int], None]

_RESUME = "No grade or mark is lost: run `course grade {}` again to finish."


def grade_class(
    folder: CourseFolder,
    assignment_name: str,
    force: bool = False,
    workers: int | None = None,
    confined: bool = True,
    progress: Progress | None = None,
    chosen: Callable[[str], bool] = lambda student: True,
) -> list[StudentResult]:
    """Returns everyone's result, without the text of their answers, which `read_results` has."""
    name = assignment_name
    if name == "lectures":
        raise CourseError("The lectures are not graded. Name a homework.")
    with _plain_stops(name), folder.locked():
        with open_sandbox(folder, [name], workers, confined) as sandbox:
            # These load nbgrader, which takes as long as the sandbox takes to warm up beside it.
            from course.instructor.grade.pipeline import Pipeline
            from course.instructor.gradebook.results import iter_results
            from course.instructor.gradebook.staleness import stale_students
            from course.instructor.gradebook.submitted import submitters
            from course.instructor.release.generate import generate
            from course.instructor.release.refresh import release

            assignment = generate(folder, name)
            key = release(folder, assignment, sandbox)
            basis = hashlib.sha256(f"{key.digest} {folder.settings.limits}".encode()).hexdigest()
            pipeline = Pipeline(folder, assignment, key, basis)
            students = list(filter(chosen, submitters(folder, name)))
            if not force:
                students = stale_students(folder, assignment, basis, students)
            pipeline.grade(students, sandbox, progress or (lambda done, total: None))
        return [
            replace(result, questions=[replace(each, answer="") for each in result.questions])
            for result in iter_results(folder, name)
        ]


@contextmanager
def _plain_stops(name: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise CourseError(f"Interrupted. {_RESUME.format(name)}") from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise CourseError(f"The disk is full. Free some space. {_RESUME.format(name)}") from error
