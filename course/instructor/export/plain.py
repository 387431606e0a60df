"""Grades for a spreadsheet: a row for each student and assignment."""

from course.instructor.export.sheet import Sheet
from course.instructor.gradebook.records import StudentResult
from course.instructor.roster.student import Student

HEADER = (
    "student_id assignment score max_score status late_penalty unmarked_points submitted "
    "last_name first_name email"
)


def plain_sheet(results: list[StudentResult], students: dict[str, Student]) -> Sheet:
    sheet = Sheet([[*HEADER.split()]])
    for result in results:
        student = students[result.student]
        scored = result.score is not None
        unmarked = sum(each.max_points for each in result.questions if each.points is None)
        sheet.rows.append(
            [
                student.id,
                result.assignment,
                result.score,
                result.max_score,
                result.standing,
                result.penalty if scored else None,
                unmarked if scored else None,
                f"{result.submitted:%Y-%m-%dT%H:%M:%SZ}" if result.submitted else None,
                student.last_name,
                student.first_name,
                student.email,
            ]
        )
    return sheet
