"""`course collect`: from a zip, a folder or git repositories into submitted/."""

from datetime import UTC, datetime
from pathlib import Path

from course import datasets
from course.errors import CourseError
from course.instructor.collect.attempts import Attempts
from course.instructor.collect.collector import Collection, Collector
from course.instructor.collect.contents import Contents
from course.instructor.collect.deadlines import apply_deadlines, read_schedule, restamp
from course.instructor.config.folder import CourseFolder
from course.instructor.roster.database import connect
from course.instructor.roster.store import Roster


def collect(
    folder: CourseFolder,
    assignment: str,
    path: Path | None = None,
    student: str | None = None,
    at: datetime | None = None,
) -> Collection:
    """With `student`, all of `path` is theirs. `at` stands in for the time of collection."""
    if datasets.is_simulated(folder.root):
        raise CourseError(
            "This course folder uses simulated data, so real work would be graded against the "
            "wrong numbers. Collect in a course folder that has the real data (`course data`)."
        )
    now = datetime.now(UTC)
    received = folder.settings.in_utc(at, "--at") if at else now
    if received > now:
        raise CourseError(f"--at {at} is in the future. Give the time that the work came in.")
    with folder.locked():
        with connect(folder) as db:
            schedule = read_schedule(folder, db, assignment)
            students, worksheets = Roster(db).students(), Roster(db).worksheets()
        attempts = Attempts(folder, assignment, Contents(folder, assignment), schedule, now)
        collector = Collector(attempts, students, worksheets, received, student)
        if path:
            collector.from_path(path)
        else:
            collector.from_repositories()
        collector.note_missing()
        with connect(folder) as db:
            for worksheet in collector.used_worksheets:
                Roster(db).assign_worksheet(worksheet, assignment)
            for change in attempts.restamped:
                restamp(db, assignment, *change)
        apply_deadlines(folder, assignment)
    return collector.done
