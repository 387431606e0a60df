"""Brings the gradebook's due dates, extensions and late penalties in line with `course.toml`."""

import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache
from sqlite3 import Connection

from course.instructor.collect.history import attempts_folder, read_history
from course.instructor.collect.schedule import Schedule, days, read_schedules
from course.instructor.config.folder import CourseFolder
from course.instructor.config.settings import LatePolicy
from course.instructor.roster.database import connect

# SQLAlchemy stores an interval as the moment that long after this one.
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

SUBMISSIONS = """
    SELECT submission.id, student_id, timestamp, extension FROM submitted_assignment AS submission
    JOIN assignment ON assignment.id = submission.assignment_id WHERE assignment.name = ?
"""


def apply_deadlines(folder: CourseFolder, assignment_name: str) -> None:
    """Recompute the assignment's penalties from the live marks. Writes only what changed."""
    with connect(folder) as db:
        schedule = read_schedule(folder, db, assignment_name)
        _store_dates(db, assignment_name, schedule)
        late = {}
        for submission, student, timestamp, _ in db.execute(SUBMISSIONS, [assignment_name]):
            handed_in = _handed_in(folder, assignment_name, student, timestamp, schedule)
            if handed_in and (lateness := schedule.lateness(student, handed_in)):
                late[submission] = student, lateness
        _store_penalties(folder, db, assignment_name, late)


def read_schedule(folder: CourseFolder, db: Connection, assignment: str) -> Schedule:
    """The dates in `course.toml`, or else those that nbgrader's own tools set in the gradebook."""
    students = [student for (student,) in db.execute("SELECT id FROM student")]
    if schedule := read_schedules(folder, students).get(assignment):
        return schedule
    stored = db.execute("SELECT duedate FROM assignment WHERE name = ?", [assignment]).fetchone()
    if not stored or not stored[0] or _dated_by_us(db, assignment):
        return Schedule(folder.settings, None, {}, {}, in_gradebook=True)
    due = _parse(stored[0])
    extensions = {
        student: due + (_parse(extension) - EPOCH)
        for _, student, _, extension in db.execute(SUBMISSIONS, [assignment])
        if extension
    }
    return Schedule(folder.settings, due, extensions, {}, in_gradebook=True)


def restamp(db: Connection, assignment: str, student: str, old: datetime, new: datetime) -> None:
    """Follow a change to an attempt's timestamp, if that attempt is the one that was graded."""
    db.execute(
        "UPDATE submitted_assignment SET timestamp = ? WHERE student_id = ? "
        "AND datetime(timestamp) = datetime(?) "
        "AND assignment_id = (SELECT id FROM assignment WHERE name = ?)",
        [_format(new), student, _format(old), assignment],
    )


def _handed_in(
    folder: CourseFolder, assignment: str, student: str, timestamp: str | None, schedule: Schedule
) -> datetime | None:
    """When the graded attempt came in, which need not be the latest attempt."""
    if schedule.due is None:
        return None
    if timestamp is None:
        return schedule.corrections.get(student)
    stamp = _parse(timestamp)
    for attempt in reversed(read_history(attempts_folder(folder, assignment, student))):
        if attempt.stamp == stamp:
            return schedule.handed_in(attempt.time, attempt.evidence)
    return stamp


def _dated_by_us(db: Connection, assignment: str) -> bool:
    """Tells a date since removed from `course.toml` from one that was never there."""
    db.execute("CREATE TABLE IF NOT EXISTS course_deadline (assignment TEXT PRIMARY KEY)")
    found = db.execute("SELECT 1 FROM course_deadline WHERE assignment = ?", [assignment])
    return found.fetchone() is not None


def _store_dates(db: Connection, assignment: str, schedule: Schedule) -> None:
    ours = _dated_by_us(db, assignment)
    if schedule.in_gradebook and not ours:
        return
    if schedule.in_gradebook:
        db.execute("DELETE FROM course_deadline WHERE assignment = ?", [assignment])
    elif not ours:
        db.execute("INSERT OR IGNORE INTO course_deadline VALUES (?)", [assignment])
    due = schedule.due
    db.execute(
        "UPDATE assignment SET duedate = :due WHERE name = :name AND duedate IS NOT :due",
        {"due": due and _format(due), "name": assignment},
    )
    changes = []
    for submission, student, _, stored in db.execute(SUBMISSIONS, [assignment]):
        own = schedule.extensions.get(student)
        extension = _format(EPOCH + (own - due)) if own and due else None
        if extension != stored:
            changes.append((extension, submission))
    db.executemany("UPDATE submitted_assignment SET extension = ? WHERE id = ?", changes)


def _store_penalties(
    folder: CourseFolder, db: Connection, assignment: str, late: dict[str, tuple[str, timedelta]]
) -> None:
    notebooks = """
        FROM submitted_notebook AS work JOIN notebook ON notebook.id = work.notebook_id
        JOIN assignment ON assignment.id = notebook.assignment_id
    """
    scores = dict(
        db.execute(
            "SELECT work.id, "
            "total(coalesce(manual_score, auto_score, 0) + coalesce(extra_credit, 0)) "
            f"{notebooks} JOIN grade ON grade.notebook_id = work.id "
            "WHERE assignment.name = ? GROUP BY work.id",
            [assignment],
        )
        if late
        else []
    )
    policy = folder.settings.late
    plugin = cache(lambda: _nbgrader_plugin(folder))
    changes = []
    for work, submission, stored in db.execute(
        f"SELECT work.id, work.assignment_id, late_submission_penalty {notebooks} "
        "WHERE assignment.name = ?",
        [assignment],
    ):
        penalty = None
        if submission in late:
            student, lateness = late[submission]
            score = scores.get(work, 0)
            if policy:
                penalty = round(score * _share_lost(policy, lateness), 10)
            else:
                penalty = plugin()(student, score, lateness.total_seconds())
            penalty = penalty and max(0, min(penalty, score))
        if penalty != stored:
            changes.append((penalty, work))
    db.executemany(
        "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?", changes
    )


def _share_lost(policy: LatePolicy, lateness: timedelta) -> float:
    if policy.zero_after_days is not None and days(lateness) > policy.zero_after_days:
        return 1
    return policy.percent_per_day / 100 * days(lateness)


def _nbgrader_plugin(folder: CourseFolder) -> Callable[[str, float, float], float | None]:
    """The penalty that `nbgrader_config.py` asks for. nbgrader's own default is none."""
    if not (folder.config.get("AssignLatePenalties") or folder.config.get("LateSubmissionPlugin")):
        return lambda *_: None
    from nbgrader.preprocessors import AssignLatePenalties

    # nbgrader finds a course's own plugin in the course folder.
    sys.path.append(str(folder.root))
    try:
        step = AssignLatePenalties(config=folder.config)
        step.init_plugin()
    finally:
        sys.path.pop()
    return step.plugin_inst.late_submission_penalty


def _parse(stored: str) -> datetime:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC)


def _format(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S.%f}"
