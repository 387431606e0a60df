"""A plain class list: `id`, and optionally names, an email address and a repository."""

from course.instructor.roster.classlist import ClassList
from course.instructor.roster.student import Student, split_name
from course.instructor.roster.table import Table, cell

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
    if table.column(*HEADERS["id"]) is None:
        return None
    columns = {field: table.column(*names) for field, names in HEADERS.items()}
    full_name = table.column("full name", "name")
    students = {}
    for line, row in table.rows():
        student = Student(**{field: cell(row, column) for field, column in columns.items()})
        if not student.name:
            student.first_name, student.last_name = split_name(cell(row, full_name))
        students[line] = student
    used = {*columns.values(), full_name}
    ignored = [name for at, name in enumerate(table.header) if name and at not in used]
    return ClassList("plain list", students, own_ids=True, ignored_columns=ignored)
