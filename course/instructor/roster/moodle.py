"""An assignment's grading worksheet from Moodle, whose headers are in the site's language."""

import re

from course.errors import CourseError
from course.instructor.roster.classlist import ClassList, Participant, Worksheet, points
from course.instructor.roster.student import Student, split_name
from course.instructor.roster.table import Table, cell

# "Participant 123", "Teilnehmer/in123"
IDENTIFIER = re.compile(r"[^\d@]+(\d+)")


def read_moodle(table: Table) -> ClassList | None:
    """Translated columns are found by their order and their contents."""
    times = _time_columns(table)
    identifier = table.column("Identifier")
    if times is None or table.column("first name", "last name", "repository") is not None:
        return None
    rows = dict(table.rows())
    if identifier is None:
        identifier = next(at for at, title in enumerate(table.header) if title)
        if not any(IDENTIFIER.fullmatch(row[identifier]) for row in rows.values()):
            return None
    submitted, graded = times
    before = range(identifier + 1, submitted)
    numeric = (at for at in reversed(before) if all(points(row[at]) for row in rows.values()))
    addresses = (at for at in before if any("@" in row[at] for row in rows.values()))
    name = _either(table.column("Full name"), identifier + 1)
    email = _either(table.column("Email address"), next(addresses, None))
    maximum = _either(table.column("Maximum grade"), next(numeric, None))
    grade = _either(table.column("Grade"), maximum and maximum - 1)
    login, number = table.column("Username"), table.column("ID number")
    if grade is None or maximum is None or name is None or name in (email, table.column("Status")):
        raise CourseError(
            "it is a Moodle worksheet without names or without a maximum grade. Reveal the "
            "students' identities, grade the assignment in points, and download it again."
        )

    students, participants = {}, {}
    for line, row in rows.items():
        if not (found := IDENTIFIER.fullmatch(row[identifier])):
            raise CourseError(
                f"line {line} has '{row[identifier]}' where Moodle puts 'Participant' and a "
                "number. Remove the line, or download the worksheet again."
            )
        if not (possible := points(row[maximum])):
            raise CourseError(
                f"line {line} has '{row[maximum]}' as the maximum grade, which is not a number "
                "of points. Download the worksheet again."
            )
        student = Student(
            cell(row, login) or cell(row, email) or cell(row, number) or f"moodle-{found[1]}",
            *split_name(row[name]),
            email=cell(row, email),
            login=cell(row, login),
            number=cell(row, number),
        )
        students[line] = student
        participants[line] = Participant(
            found[1], row[identifier], row[submitted], row[graded], possible
        )
    headers = [table.header[at] for at in (identifier, name, grade, graded)]
    return ClassList("Moodle worksheet", students, worksheet=Worksheet(headers, participants))


def _time_columns(table: Table) -> tuple[int, int] | None:
    """The two headers that differ only in brackets: Last modified (submission), and (grade)."""
    submitted = table.column("Last modified (submission)")
    graded = table.column("Last modified (grade)")
    if submitted is not None and graded is not None:
        return submitted, graded
    seen: dict[str, int] = {}
    for at, title in enumerate(table.header):
        if found := re.fullmatch(r"(.+?)[(（]\D+[)）]", title.casefold()):
            if found[1] in seen and seen[found[1]] >= 3:
                return seen[found[1]], at
            seen[found[1]] = at
    return None


def _either(named: int | None, inferred: int | None) -> int | None:
    return inferred if named is None else named
