"""`course roster`: adds and updates students from a class list."""

from dataclasses import dataclass, field
from pathlib import Path

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.roster.database import connect
from course.instructor.roster.merge import merge
from course.instructor.roster.read import read_class_list
from course.instructor.roster.store import Roster
from course.instructor.roster.student import Student, index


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
            for line, student in merged.items():
                listed.worksheet.participants[line].student = student.id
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
