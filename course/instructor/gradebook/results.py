"""A class's results: the stored verdicts, with the live marks, comments and penalties."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, Row, select

from course.checks.verdict import Status
from course.errors import CourseError
from course.instructor.collect.deadlines import apply_deadlines
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook import tables
from course.instructor.gradebook.database import connect, transaction
from course.instructor.gradebook.marks import CellKey, Marks, Worth, read_marks, read_worth
from course.instructor.gradebook.records import QuestionResult, Standing, StudentResult
from course.instructor.gradebook.sheets import find_assignment
from course.instructor.gradebook.submitted import submitters, take_inventory

_STUDENTS_AT_ONCE = 100


def graded_assignments(folder: CourseFolder) -> list[str]:
    """The assignments of which `course grade` or nbgrader has seen a submission."""
    names = tables.assignments.c.name
    scored = tables.assignments.c.id.in_(select(tables.submissions.c.assignment_id))
    seen = scored | names.in_(select(tables.results.c.assignment))
    with transaction(folder) as db:
        return list(db.scalars(select(names).where(seen).order_by(names)))


def read_results(folder: CourseFolder, assignment_name: str) -> list[StudentResult]:
    """A result for everyone on the roster or in submitted/, in order of id."""
    return list(iter_results(folder, assignment_name))


def iter_results(folder: CourseFolder, name: str) -> Iterator[StudentResult]:
    """The same, holding only a few students in memory at a time."""
    with connect(folder) as engine:
        with engine.begin() as db:
            assignment_id = find_assignment(db, name)
            if assignment_id is None:
                raise CourseError(f"{name} has not been graded. Run `course grade {name}` first.")
            worth = read_worth(db, assignment_id)
            names = {
                row.id: " ".join(filter(None, (row.first_name, row.last_name)))
                for row in db.execute(select(tables.students))
            }
        apply_deadlines(folder, name)
        max_score = _total([each.points for each in worth.values()])
        handed_in = set(submitters(folder, name))
        everyone = sorted(handed_in | names.keys())
        for start in range(0, len(everyone), _STUDENTS_AT_ONCE):
            students = everyone[start : start + _STUDENTS_AT_ONCE]
            with engine.begin() as db:
                records, submissions = _read_rows(db, name, assignment_id, students)
                marks = read_marks(db, assignment_id, [row.id for row in submissions.values()])
            for student in students:
                result = StudentResult(
                    student, names.get(student) or student, name, Standing.MISSING, max_score
                )
                record, submission = records.get(student), submissions.get(student)
                if student in handed_in and _awaits_grading(folder, record, submission):
                    result.standing = Standing.NOT_GRADED
                elif submission:
                    result.submitted = submission.timestamp
                    _add_scores(result, record, marks[submission.id], worth)
                elif record and student in handed_in:
                    result.flags = record.flags
                    result.standing = Standing.NOT_GRADED if record.retry else Standing.UNREADABLE
                yield result


def _read_rows(
    db: Connection, name: str, assignment_id: str, students: list[str]
) -> tuple[dict[str, Row], dict[str, Row]]:
    results, submissions = tables.results, tables.submissions
    records = select(results).where(results.c.assignment == name, results.c.student.in_(students))
    theirs = select(submissions).where(
        submissions.c.assignment_id == assignment_id, submissions.c.student_id.in_(students)
    )
    return (
        {row.student: row for row in db.execute(records)},
        {row.student_id: row for row in db.execute(theirs)},
    )


def _awaits_grading(folder: CourseFolder, record: Row | None, submission: Row | None) -> bool:
    if record is None:
        return submission is None
    if record.outdated or (record.scored and submission is None):
        return True
    return record.content != take_inventory(folder, record.assignment, record.student).digest


def _add_scores(
    result: StudentResult, record: Row | None, marks: Marks, worth: dict[CellKey, Worth]
) -> None:
    if record:
        result.flags, result.notes = record.flags if marks.flagged else [], record.notes
    stored: dict[CellKey, Any] = {
        (each["result"]["notebook"], each["result"]["id"]): each
        for each in (record.questions if record else [])
    }
    for key in stored | worth:
        if key not in worth:
            continue
        question = QuestionResult(*key, worth[key].points, None, worth[key].written)
        cells = [question.id]
        if key in stored:
            question, cells = QuestionResult(**stored[key]["result"]), stored[key]["cells"]
            question.status = Status(question.status) if question.status else None
        question.points = marks.points.get(key)
        remarks = (marks.comments.get((question.notebook, cell)) for cell in cells)
        question.comment = "\n\n".join(filter(None, remarks))
        # The cell in which a task is answered may be a graded one, worth nothing itself.
        if cells or question.points:
            result.questions.append(question)
    result.penalty = marks.penalty
    earned = _total([points or 0 for points in marks.points.values()])
    result.score = max(0.0, _total([earned, -marks.penalty]))
    result.standing = Standing.NEEDS_MARKING if marks.waiting else Standing.GRADED
    if result.flags:
        result.standing = Standing.FLAGGED


def _total(points: list[float]) -> float:
    return round(float(sum(points)), 9)
