"""Grades whatever is new or changed in a class."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from course.errors import CourseError
from course.instructor.assignment.source import Assignment, read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.files import DISK_FULL
from course.instructor.grade.backlog import Backlog
from course.instructor.gradebook.book import Book
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.records import StudentResult
from course.instructor.gradebook.register import register
from course.instructor.gradebook.results import read_facts, read_results, results_of
from course.instructor.gradebook.standing import what_changed
from course.instructor.gradebook.store import registered_source
from course.instructor.release.conditions import conditions_of, current_conditions
from course.instructor.release.running import open_sandbox
from course.instructor.submitted import Inventory

# Told how many submissions are done, and how many there are to do.
Progress = Callable[[int, int], None]
_RESUME = "No grade or mark is lost: run `course grade {}` again to finish."


def grade_class(
    folder: CourseFolder,
    name: str,
    force: bool = False,
    workers: int | None = None,
    confined: bool = True,
    progress: Progress = lambda done, total: None,
    chosen: Callable[[str], bool] = lambda student: True,
    tell: Callable[[str], None] = lambda line: None,
) -> list[StudentResult]:
    """Returns everyone's result. `tell` gets what the instructor should know of the release."""
    assignment = read_assignment(folder, name)
    assignment.refuse_if_ungradable()
    with _plain_stops(name), folder.locked(), open_sandbox([assignment], workers, confined) as box:
        conditions = None if force else current_conditions(assignment)
        if conditions and (results := _if_all_graded(assignment, conditions, chosen)):
            progress(0, 0)
            return results
        # These load pandas, which they do while the sandbox warms up.
        from course.instructor.grade.class_run import ClassRun
        from course.instructor.release.keys import current_key
        from course.instructor.release.step import release

        assignment.outlines  # noqa: B018
        key = current_key(assignment, box)
        try:
            for line in release(assignment, key):
                tell(line)
        except CourseError as error:
            # What may not be handed out can still be graded.
            tell(f"release/ was not updated. {error}")
            register(assignment)
        backlog = Backlog(assignment, conditions_of(assignment, key.data, key.questions))
        due = backlog.due(chosen, force)
        progress(0, len(due))
        if due:
            ClassRun(backlog, key, box).grade_all(due, progress, force)
        return _with_changes(assignment, backlog.work, {x.student for team in due for x in team})


def _if_all_graded(
    assignment: Assignment, conditions: dict[str, str], chosen: Callable[[str], bool]
) -> list[StudentResult] | None:
    with connect(assignment.folder, writing=False) as db:
        if registered_source(Book(db, assignment.name)) != assignment.digest:
            return None
    backlog = Backlog(assignment, conditions)
    if not backlog.work or backlog.due(chosen):
        return None
    with connect(assignment.folder) as db:
        return results_of(Book(db, assignment.name), assignment, backlog.work)


def _with_changes(
    assignment: Assignment, work: dict[str, Inventory], graded: set[str]
) -> list[StudentResult]:
    results = read_results(assignment.folder, assignment.name)
    with connect(assignment.folder, writing=False) as db:
        everyone = read_facts(Book(db, assignment.name), assignment, work)[1] if graded else []
    regraded = {each.student: each for each in everyone if each.student in graded}
    for place, result in enumerate(results):
        facts = regraded.get(result.student)
        if facts and (before := facts.before) and before.score != result.score:
            results[place] = replace(
                result, was=before.score, why=what_changed(before, facts.grading)
            )
    return results


@contextmanager
def _plain_stops(name: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise CourseError(f"Interrupted. {_RESUME.format(name)}") from None
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        raise CourseError(f"The disk is full. Free some space. {_RESUME.format(name)}") from error
