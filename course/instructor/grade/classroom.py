"""Grades whatever is new or changed in a class, and stores it in batches meanwhile."""

import errno
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version

from course.checks.key import Key
from course.errors import CourseError
from course.instructor.assignment.source import LECTURES, Assignment, read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.grade.autograded import write_autograded
from course.instructor.grade.submission import GraderFault, grade_submission
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.records import Flag, Grading, StudentResult
from course.instructor.gradebook.register import register
from course.instructor.gradebook.results import read_facts, read_results
from course.instructor.gradebook.standing import Facts
from course.instructor.gradebook.store import store
from course.instructor.release.keys import LIBRARIES, current_key
from course.instructor.release.running import open_sandbox
from course.instructor.release.step import release
from course.instructor.sandbox.pool import Sandbox
from course.instructor.submitted import submitted_files

# Told how many submissions are done, and how many there are to do.
Progress = Callable[[int, int], None]
_RESUME = "No grade or mark is lost: run `course grade {}` again to finish."
_FULL = (errno.ENOSPC, errno.EDQUOT)
_BATCH_SIZE, _BATCH_SECONDS = 50, 3
_MOST_LINES = 20


def grade_class(
    folder: CourseFolder,
    name: str,
    force: bool = False,
    workers: int | None = None,
    confined: bool = True,
    progress: Progress = lambda done, total: None,
    chosen: Callable[[str], bool] = lambda student: True,
) -> list[StudentResult]:
    assignment = read_assignment(folder, name)
    _refuse_the_ungradable(assignment)
    with _plain_stops(name), folder.locked(), open_sandbox([assignment], workers, confined) as box:
        # Generating loads nbgrader, which takes as long as the sandbox takes to warm up beside it.
        assignment.outlines  # noqa: B018
        key = current_key(assignment, box)
        # What may not be handed out can still be graded, and `course release` names the cause.
        with suppress(CourseError):
            release(assignment, key)
        with connect(folder) as db:
            register(db, assignment)
        conditions = {"the checks or the data": key.digest, "the limits": str(box.limits)}
        conditions |= {library: version(library) for library in LIBRARIES}
        due = [
            facts
            for facts in read_facts(assignment)[1]
            if facts.content is not None and chosen(facts.student)
            if force or not _is_current(assignment, facts, conditions)
        ]
        _grade_all(
            assignment, conditions, due, partial(_grade, assignment, key, box), box, progress
        )
        return read_results(folder, name)


def _refuse_the_ungradable(assignment: Assignment) -> None:
    outlines = assignment.source_outlines.values()
    if assignment.name == LECTURES:
        raise CourseError("The lectures are not graded. Name a homework.")
    if not any(outline.questions for outline in outlines):
        raise CourseError(
            f"No cell of {assignment.name} carries points. Mark its tests with nbgrader's toolbar."
        )
    for outline in outlines:
        language = outline.metadata.get("kernelspec", {}).get("language", "python")
        if not language.casefold().startswith("python"):
            raise CourseError(
                f"{outline.stem}.ipynb is in {language}, and `course grade` runs only Python. "
                "Grade it with nbgrader, in a course folder of its own."
            )


def _is_current(assignment: Assignment, facts: Facts, conditions: dict[str, str]) -> bool:
    """Whether its last grading is whole, and of this work under these conditions."""
    folder, grading = assignment.folder, facts.grading
    if not grading or facts.outdated or grading.retry:
        return False
    if (grading.content, grading.conditions) != (facts.content, conditions):
        return False
    graded = folder.path("autograded", assignment.name, facts.student)
    return not grading.scored or (
        bool(facts.entries)
        and facts.timestamp == submitted_files(folder, assignment.name, facts.student).timestamp
        and all((graded / f"{stem}.ipynb").is_file() for stem in assignment.sources)
    )


def _grade_all(
    assignment: Assignment,
    conditions: dict[str, str],
    due: list[Facts],
    grade: Callable[[Facts], Grading],
    sandbox: Sandbox,
    progress: Progress,
) -> None:
    progress(0, len(due))
    batch, stored_at = {}, time.monotonic()
    # While some threads wait for the sandbox, others prepare and score.
    threads = ThreadPoolExecutor(2 * sandbox.workers)
    try:
        students = {threads.submit(grade, facts): facts.student for facts in due}
        for done, future in enumerate(as_completed(students), start=1):
            batch[students.pop(future)] = future.result()
            progress(done, len(due))
            is_time = time.monotonic() > stored_at + _BATCH_SECONDS
            if is_time or len(batch) == _BATCH_SIZE or not students:
                with connect(assignment.folder) as db:
                    store(db, assignment, conditions, batch)
                batch, stored_at = {}, time.monotonic()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _grade(assignment: Assignment, key: Key, sandbox: Sandbox, facts: Facts) -> Grading:
    """Whatever goes wrong with one submission, the others are graded."""
    folder, name = assignment.folder, assignment.name
    inventory = submitted_files(folder, name, facts.student)
    try:
        done = grade_submission(assignment, key, inventory, sandbox)
        grading, last = done.grading, facts.grading
        # What is left of a damaged submission counts, unless it would replace a good one.
        if (
            done.damaged
            and facts.entries
            and not (last and last.scored and last.content == grading.content)
        ):
            grading = Grading(grading.content, flags=grading.flags)
        if grading.answers:
            write_autograded(folder.path("autograded", name, facts.student), assignment, done)
    except Exception as error:
        if isinstance(error, CourseError) or getattr(error, "errno", None) in _FULL:
            raise
        cause = str(error) if isinstance(error, GraderFault) else repr(error)
        fault = Flag(f"Grader fault: {cause[:500]} The next run will try again.")
        grading = Grading(inventory.digest, flags=[fault], retry=True)
    if not grading.answers and facts.entries:
        grading.flags.append(Flag("The last good result stays."))
    grading.flags = list(dict.fromkeys(grading.flags))[:_MOST_LINES]
    grading.notes = list(dict.fromkeys(grading.notes))[:_MOST_LINES]
    return grading


@contextmanager
def _plain_stops(name: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise CourseError(f"Interrupted. {_RESUME.format(name)}") from None
    except OSError as error:
        if error.errno not in _FULL:
            raise
        raise CourseError(f"The disk is full. Free some space. {_RESUME.format(name)}") from error
