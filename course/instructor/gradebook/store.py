"""Writes the outcomes of grading, each whole or not at all."""

from typing import Any

from sqlalchemy import Boolean, Connection, bindparam, case, select

from course.instructor.gradebook import tables
from course.instructor.gradebook.database import ensure_rows
from course.instructor.gradebook.flags import changed_flags, show_flags
from course.instructor.gradebook.outcome import Outcome, Scored
from course.instructor.gradebook.sheets import ensure_sheets, find_assignment


def store(
    db: Connection, assignment: str, source: str, basis: str, outcomes: list[Outcome]
) -> None:
    results = tables.results
    students = [outcome.student for outcome in outcomes]
    theirs = (results.c.assignment == assignment) & results.c.student.in_(students)
    earlier = {row.student: row for row in db.execute(select(results).where(theirs))}
    ensure_rows(db, tables.students, id=students)
    flags = changed_flags(db, assignment, source, outcomes, earlier)
    questions = {student: row.questions for student, row in earlier.items()}
    _store_scores(db, assignment, [each for each in outcomes if each.questions], questions)
    show_flags(db, assignment, flags)
    rows = [
        {
            "assignment": assignment,
            "student": outcome.student,
            "content": outcome.content,
            "source": source,
            "basis": basis,
            "outdated": False,
            "retry": outcome.retry,
            "scored": len(outcome.questions),
            "flags": outcome.flags,
            "notes": outcome.notes,
            "questions": [_plain(each) for each in outcome.questions]
            or questions.get(outcome.student, []),
        }
        for outcome in outcomes
    ]
    db.execute(results.delete().where(theirs))
    db.execute(results.insert(), rows)


def _plain(scored: Scored) -> dict[str, Any]:
    return vars(scored) | {"result": vars(scored.result)}


def _store_scores(
    db: Connection, assignment: str, outcomes: list[Outcome], earlier: dict[str, list[Any]]
) -> None:
    if not outcomes:
        return
    assignment_id = str(find_assignment(db, assignment))
    submissions, grades, comments = tables.submissions, tables.grades, tables.comments
    students = [outcome.student for outcome in outcomes]
    ids = ensure_rows(db, submissions, assignment_id=[assignment_id], student_id=students)
    by_id = {ids[assignment_id, outcome.student]: outcome for outcome in outcomes}
    times = select(submissions.c.id, submissions.c.timestamp).where(submissions.c.id.in_(by_id))
    was_submitted = {row.id: row.timestamp for row in db.execute(times)}
    rows = ensure_sheets(db, assignment_id, by_id)

    scores = []
    for submission, outcome in by_id.items():
        seen = {
            (each["result"]["notebook"], each["result"]["id"]): each["work"]
            for each in earlier.get(outcome.student, [])
        }
        # Of work that nbgrader graded, only the time is known.
        resubmitted = outcome.timestamp != was_submitted[submission]
        for scored in outcome.questions:
            key = (scored.result.notebook, scored.result.id)
            scores.append(
                {
                    "row": rows[grades.name, submission, *key],
                    "auto_score": scored.result.points,
                    "unscored": scored.result.points is None,
                    "changed": seen[key] != scored.work if key in seen else resubmitted,
                }
            )
    waits = case(
        (grades.c.manual_score.is_(None), bindparam("unscored", type_=Boolean)),
        else_=grades.c.needs_manual_grade | bindparam("changed", type_=Boolean),
    )
    remarks = [
        {"row": row, "auto_comment": "No response." if cell in by_id[submission].blanks else None}
        for (table, submission, notebook, name), row in rows.items()
        if table == comments.name
        for cell in [(notebook, name)]
    ]
    stamps = [{"row": row, "timestamp": outcome.timestamp} for row, outcome in by_id.items()]
    for update, values in (
        (grades.update().values(needs_manual_grade=waits), scores),
        (comments.update(), remarks),
        (submissions.update(), stamps),
    ):
        if values:
            db.execute(update.where(update.table.c.id == bindparam("row")), values)
