"""Raises formgrader's own flag on a doubtful submission. A marker settles it by lowering it."""

from sqlalchemy import Connection, Row, select

from course.instructor.gradebook import tables
from course.instructor.gradebook.outcome import Outcome
from course.instructor.gradebook.sheets import find_assignment, notebook_ids


def changed_flags(
    db: Connection, assignment: str, source: str, outcomes: list[Outcome], earlier: dict[str, Row]
) -> dict[str, bool]:
    """Whose flag to raise or lower. One that a marker has lowered stays so until things change."""
    known = _submission_ids(db, assignment, list(earlier))
    flags = {}
    for outcome in outcomes:
        row = earlier[outcome.student] if outcome.student in known else None
        now = outcome.content, source, outcome.flags
        if (outcome.flags or (row and row.flags)) and not (
            row and (row.content, row.source, row.flags) == now
        ):
            flags[outcome.student] = bool(outcome.flags)
    return flags


def show_flags(db: Connection, assignment: str, flags: dict[str, bool]) -> None:
    sheets = tables.submitted_notebooks
    notebooks = notebook_ids(db, str(find_assignment(db, assignment))).values()
    for student, submission in _submission_ids(db, assignment, list(flags)).items():
        theirs = sheets.c.notebook_id.in_(notebooks) & (sheets.c.assignment_id == submission)
        db.execute(sheets.update().where(theirs).values(flagged=flags[student]))


def _submission_ids(db: Connection, assignment: str, students: list[str]) -> dict[str, str]:
    submissions = tables.submissions.c
    query = select(submissions.student_id, submissions.id).where(
        submissions.assignment_id == find_assignment(db, assignment),
        submissions.student_id.in_(students),
    )
    return {row.student_id: row.id for row in db.execute(query)}
