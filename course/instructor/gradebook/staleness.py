"""Which submissions need grading."""

from typing import TYPE_CHECKING

from sqlalchemy import Connection, func, select

from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook import tables
from course.instructor.gradebook.database import transaction
from course.instructor.gradebook.sheets import find_assignment
from course.instructor.gradebook.submitted import take_inventory

if TYPE_CHECKING:
    from course.instructor.release.assignment import Assignment


def stale_students(
    folder: CourseFolder, assignment: "Assignment", basis: str, students: list[str]
) -> list[str]:
    """Those whose work, key or limits have changed, or whose result is no longer whole."""
    name = assignment.name
    results, submissions, grades = tables.results.c, tables.submissions.c, tables.grades.c
    with transaction(folder) as db:
        current = select(results.student, results.content, results.scored).where(
            results.assignment == name, results.basis == basis, ~results.outdated, ~results.retry
        )
        records = {row.student: row for row in db.execute(current)}
        counts = (
            select(
                submissions.student_id, submissions.timestamp, func.count(grades.id).label("grades")
            )
            .select_from(tables.grades.join(tables.submitted_notebooks).join(tables.submissions))
            .where(submissions.assignment_id == find_assignment(db, name))
            .group_by(submissions.student_id, submissions.timestamp)
        )
        stored = {row.student_id: (row.grades, row.timestamp) for row in db.execute(counts)}

    def is_current(student: str) -> bool:
        record = records.get(student)
        if record is None:
            return False
        inventory = take_inventory(folder, name, student)
        if record.content != inventory.digest:
            return False
        graded = folder.path("autograded", name, student)
        return not record.scored or (
            stored.get(student) == (record.scored, inventory.timestamp)
            and all((graded / f"{stem}.ipynb").is_file() for stem in assignment.masters)
        )

    return [student for student in students if not is_current(student)]


def scored_content(db: Connection, assignment: str) -> dict[str, str | None]:
    """For each student who has scores, the digest of the files that earned them, if known."""
    results, submissions = tables.results, tables.submissions
    scored = (results.c.assignment == assignment) & (results.c.scored > 0)
    query = (
        select(submissions.c.student_id, results.c.content)
        .outerjoin(results, scored & (results.c.student == submissions.c.student_id))
        .where(submissions.c.assignment_id == find_assignment(db, assignment))
    )
    return {row.student_id: row.content for row in db.execute(query)}
