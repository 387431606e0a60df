"""A file for Canvas's Gradebook > Import."""

import re

from course.instructor.export.grades import Grades
from course.instructor.export.sheet import Sheet
from course.instructor.roster.store import Roster
from course.instructor.roster.student import Student, index, squash


def canvas_sheet(grades: Grades, roster: Roster) -> Sheet:
    columns = roster.canvas_columns()
    header = _column_for(grades.assignment, list(columns))
    possible = columns.get(header) or grades.max_score
    sheet = Sheet(
        [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", header],
            ["    Points Possible", "", "", "", "", possible],
        ],
        grades.scaling_note(possible),
    )
    if header not in columns:
        sheet.notes.append(
            f"No Canvas column is known for {header}. Canvas will ask which assignment it is, "
            f"and take the scores as out of {possible:g}."
        )
    namesakes = index(roster.students(), lambda each: {squash(each.name)})
    for student, score in grades.scores:
        name = ", ".join(filter(None, (student.last_name, student.first_name)))
        if not student.canvas_id and len(namesakes.get(squash(student.name), [])) != 1:
            # Where no id matches, Canvas takes the first student of that name.
            name = f"{name} ({student.id})".strip()
        sheet.rows.append([name, *_ids(student), student.section, grades.scaled(score, possible)])
    return sheet


def _ids(student: Student) -> tuple[str, str, str]:
    """Of a student from a plain list, Canvas may know the id as either kind of SIS id."""
    if student.canvas_id:
        return student.canvas_id, student.number, student.login
    return "", student.number or student.id, student.login or student.email or student.id


def _column_for(assignment: str, headers: list[str]) -> str:
    """The one header titled like the assignment: for hw2-paintings, also "Homework 2"."""
    words = {header: _words(header.rpartition("(")[0]) for header in headers}
    wanted = _words(assignment)
    fitting = [header for header in headers if words[header] == wanted]
    if not fitting and "".join(wanted[1:2]).isdecimal():
        # A further word may make it another assignment, such as "HW 2 quiz".
        fitting = [header for header in headers if words[header] == wanted[:2]]
    return fitting[0] if len(fitting) == 1 else assignment


def _words(title: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+|\d+", title.casefold().replace("homework", "hw"))
    return [word.lstrip("0") or "0" for word in words]
