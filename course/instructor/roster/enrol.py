"""`course roster`: adds and updates students from a class list of any kind."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.roster import Roster
from course.instructor.gradebook.students import Student, fold, id_problem, index, squash
from course.instructor.lms.canvas import read_canvas
from course.instructor.lms.class_list import ClassList, candidate_tables, read_text
from course.instructor.lms.moodle import read_moodle
from course.instructor.lms.plain import read_plain
from course.instructor.roster.merge import merge


@dataclass
class Enrolment:
    kind: str
    added: list[Student]
    updated: list[Student]
    unchanged: list[Student]
    # Enrolled before, and not in this file.
    kept: list[Student]
    dropped: list[Student]
    notes: list[str] = field(default_factory=list)


def import_roster(
    folder: CourseFolder,
    file: Path,
    drop: bool = False,
    assignment: str = "",
    encoding: str | None = None,
) -> Enrolment:
    """Import all of the file or none. `assignment` is the one that a Moodle worksheet is for."""
    listed, read_as = read_class_list(file, encoding)
    if assignment and not listed.worksheet:
        raise CourseError(f"--for goes with a Moodle worksheet, and {file} is a {listed.kind}.")
    with folder.locked(), connect(folder) as db:
        roster = Roster(db)
        before = {student.id: student for student in roster.students()}
        try:
            merged = merge(list(before.values()), listed)
        except CourseError as error:
            raise CourseError(f"{file} was not imported: {error}") from None
        roster.save(list(merged.values()))
        if listed.canvas_columns:
            roster.save_canvas_columns(listed.canvas_columns)
        if listed.worksheet:
            rows = listed.worksheet.participants.values()
            for row, student in zip(rows, merged.values(), strict=True):
                row.student = student.id
            roster.save_worksheet(listed.worksheet, assignment)

        done = Enrolment(listed.kind, [], [], [], [], [])
        for student in merged.values():
            earlier = before.pop(student.id, None)
            group = done.unchanged if earlier == student else done.updated
            (group if earlier else done.added).append(student)
        graded = roster.with_grades()
        for student in before.values():
            goes = drop and student.id not in graded and not _has_work(folder, student.id)
            (done.dropped if goes else done.kept).append(student)
        roster.drop([student.id for student in done.dropped])

    if listed.ignored_columns:
        done.notes.append(f"Columns not used: {', '.join(listed.ignored_columns)}.")
    if not encoding and not read_as.startswith("utf"):
        done.notes.append(
            f"The file is not UTF-8, and was read as {read_as}. If a name looks wrong, "
            "import it again with --encoding, such as mac_roman or cp1250."
        )
    for sharing in index(merged.values(), lambda each: {each.repository}).values():
        if len(sharing) > 1:
            ids = ", ".join(student.id for student in sharing)
            done.notes.append(f"These students have the same repository: {ids}.")
    return done


def _has_work(folder: CourseFolder, student: str) -> bool:
    return any(folder.path("submitted", name, student).is_dir() for name in folder.assignments())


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
        "no header row was found. A plain list needs a column headed 'id' or 'email', and may "
        "have first_name, last_name and repository. A Canvas gradebook export or a Moodle "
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
