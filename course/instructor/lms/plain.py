"""No LMS: a class list of ids or email addresses, and grades for a spreadsheet."""

from course.instructor.gradebook.records import StudentResult
from course.instructor.gradebook.students import Student, split_name
from course.instructor.lms.class_list import ClassList, Table, cell
from course.instructor.lms.grade_file import GradeFile

HEADERS = {
    "id": ("id", "username", "student id", "user id"),
    "first_name": ("first name", "given name", "first"),
    "last_name": ("last name", "surname", "family name", "last"),
    "email": ("email", "email address"),
    "repository": ("repository", "repo", "repository url"),
    "number": ("id number", "student number"),
    "section": ("section",),
}


def read_plain(table: Table) -> ClassList | None:
    own_ids = table.column(*HEADERS["id"]) is not None
    if not own_ids and table.column(*HEADERS["email"]) is None:
        return None
    columns = {field: table.column(*names) for field, names in HEADERS.items()}
    full_name = table.column("full name", "name")
    students = {}
    for line, row in table.rows():
        student = Student(**{field: cell(row, column) for field, column in columns.items()})
        student.id = student.id if own_ids else student.email
        if not student.name:
            student.first_name, student.last_name = split_name(cell(row, full_name))
        students[line] = student
    used = {*columns.values(), full_name}
    ignored = [name for at, name in enumerate(table.header) if name and at not in used]
    return ClassList("plain list", students, own_ids, ignored_columns=ignored)


HEADER = (
    "student_id assignment score max_score status late_penalty unmarked_points submitted "
    "last_name first_name email"
)


def plain_grades(results: list[StudentResult], students: dict[str, Student]) -> GradeFile:
    file = GradeFile([[*HEADER.split()]])
    for result in results:
        student = students[result.student]
        scored = result.score is not None
        unmarked = sum(each.max_points for each in result.questions if each.points is None)
        file.rows.append(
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
    return file
