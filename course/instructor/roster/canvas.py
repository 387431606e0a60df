"""A gradebook exported from Canvas."""

import re

from course.errors import CourseError
from course.instructor.roster.classlist import ClassList, points
from course.instructor.roster.student import Student, split_name, squash
from course.instructor.roster.table import Table, cell


def read_canvas(table: Table) -> ClassList | None:
    canvas_id, section = table.column("ID"), table.column("Section")
    number, login = table.column("SIS User ID"), table.column("SIS Login ID")
    name, last, first = (table.column(each) for each in ("Student", "LastName", "FirstName"))
    signs = (number, login, None if section is None else name)
    if canvas_id is None or signs == (None, None, None):
        return None

    found = ClassList("Canvas gradebook", {})
    found.canvas_columns = {title: None for title in table.header if re.search(r"\(\d+\)$", title)}
    for line, row in table.rows():
        student = Student(
            id=cell(row, login) or cell(row, number) or row[canvas_id],
            canvas_id=row[canvas_id],
            number=cell(row, number),
            login=cell(row, login),
            section=cell(row, section),
        )
        student.first_name, student.last_name = (
            (cell(row, first), cell(row, last)) if name is None else split_name(row[name])
        )
        if "pointspossible" in student.spellings():
            for title, possible in zip(table.header, row, strict=True):
                if title in found.canvas_columns:
                    found.canvas_columns[title] = points(possible)
        elif (student.id or student.name) and not _is_test_student(student):
            if not student.canvas_id.isdecimal():
                raise CourseError(
                    f"line {line} has '{student.canvas_id}' where Canvas puts a student's ID "
                    "number. Remove the line, or export the gradebook again."
                )
            student.email = student.login if "@" in student.login else ""
            found.students[line] = student
    return found


def _is_test_student(student: Student) -> bool:
    """Canvas adds one for Student View. Its login is a hash, and it has no SIS id."""
    has_hash = re.fullmatch("[0-9a-f]{40}", student.login.lower())
    return not student.number and bool(has_hash or squash(student.name) == "teststudent")
