"""Reads a roster file of any kind, and refuses one that would enrol the wrong class."""

import re
from pathlib import Path

from course.errors import CourseError
from course.instructor.roster.canvas import read_canvas
from course.instructor.roster.classlist import ClassList
from course.instructor.roster.moodle import read_moodle
from course.instructor.roster.plain import read_plain
from course.instructor.roster.student import Student, fold, id_problem, squash
from course.instructor.roster.table import candidate_tables, read_text


def read_class_list(file: Path, encoding: str | None) -> tuple[ClassList, str]:
    """The class, and the encoding that the file was read in."""
    if not file.is_file():
        raise CourseError(f"{file} is not a file. Give the path of the class list, a CSV file.")
    try:
        text, encoding = read_text(file, encoding)
        found = _recognise(text)
        _check(found)
    except CourseError as error:
        raise CourseError(f"{file} was not imported: {error}") from None
    for student in found.students.values():
        student.email = student.email if "@" in student.email else ""
        beside = file.parent / student.repository
        if student.repository.startswith(".") or (student.repository and beside.is_dir()):
            student.repository = str(beside.resolve())
    return found, encoding


def _recognise(text: str) -> ClassList:
    for table in candidate_tables(text):
        if found := read_moodle(table) or read_canvas(table) or read_plain(table):
            return found
    raise CourseError(
        "no header row was found. A plain list needs a column headed 'id', and may have "
        "first_name, last_name, email and repository. A Canvas gradebook export or a Moodle "
        "grading worksheet works as downloaded."
    )


def _check(found: ClassList) -> None:
    """Also drops a row that repeats an earlier one exactly."""
    if not found.students:
        raise CourseError("it has a header and no students.")
    first: dict[str, int] = {}
    for line, student in list(found.students.items()):
        if problem := _problem(student):
            raise CourseError(f"on line {line}, {problem}")
        earlier = first.setdefault(fold(student.id), line)
        if earlier != line and found.students[earlier] != student:
            raise CourseError(
                f"lines {earlier} and {line} both have the id '{student.id}'. "
                "Give each student one row and an id of their own."
            )
        if earlier != line:
            del found.students[line]


def _problem(student: Student) -> str:
    if not student.id:
        return f"{student.name or 'the student'} has no id. Add one, or remove the line."
    if any("\n" in value or "\r" in value for value in vars(student).values()):
        return "a cell holds a line break. Remove it, or find the quote that is never closed."
    if re.fullmatch(r"\d[.,]\d+E\+\d+|\d+\.0", student.id, re.IGNORECASE):
        return (
            f"a spreadsheet has turned the id into the number {student.id}. "
            "Format the column as text, and enter the ids again."
        )
    if problem := id_problem(student.id):
        return f"the id {student.id!r} {problem}. Change it, or remove the line."
    if squash(student.id) in ("", "total"):
        return f"'{student.id}' is not a student's id. Remove the line."
    if "@" not in student.email and student.email.upper() not in ("", "-", "N/A", "NA"):
        return (
            f"'{student.email}' is not an email address. Correct it, or if the cells have shifted, "
            "put the name that holds a comma in double quotes."
        )
    return ""
