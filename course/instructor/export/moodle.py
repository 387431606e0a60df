"""A file for Moodle: the assignment's grading worksheet, or else a gradebook import."""

from course.instructor.export.grades import Grades
from course.instructor.export.sheet import Sheet
from course.instructor.roster.store import Roster, StoredWorksheet


def moodle_sheet(grades: Grades, roster: Roster) -> Sheet:
    own = [sheet for sheet in roster.worksheets() if sheet.assignment == grades.assignment]
    return _worksheet(grades, own) if own else _gradebook(grades)


def _worksheet(grades: Grades, worksheets: list[StoredWorksheet]) -> Sheet:
    """It has no column for feedback, since an empty one would erase the comments in Moodle."""
    rows = {row.student: row for each in worksheets for row in each.participants.values()}
    possible = next(iter(worksheets[-1].participants.values())).max_grade
    sheet = Sheet([[*worksheets[-1].headers]], grades.scaling_note(possible))
    sheet.notes.append("Upload it in the assignment, with 'Upload grading worksheet'.")
    absent, above = [], []
    for student, score in grades.scores:
        if not (row := rows.get(student.id)):
            absent.append(student.id)
            continue
        grade = grades.scaled(score, possible)
        if grade > possible:
            above.append(student.id)
            grade = possible
        sheet.rows.append([row.identifier, student.name, grade, row.graded.strip("-")])
    if absent:
        sheet.notes.append(f"Left out, since the worksheet lacks them: {', '.join(absent)}.")
    if above:
        sheet.notes.append(f"Cut to the maximum, since Moodle takes no more: {', '.join(above)}.")
    return sheet


def _gradebook(grades: Grades) -> Sheet:
    sheet = Sheet([["Email address", "ID number", "Full name", grades.assignment]])
    for student, score in grades.scores:
        number = student.number or student.id
        sheet.rows.append([student.email, number, student.name, grades.scaled(score, None)])
    key = "Email address" if all(student.email for student, _ in grades.scores) else "ID number"
    sheet.notes.append(
        f"Upload it under Grades > Import, and map students by '{key}'. The scores are out of "
        f"{grades.max_score:g}, so give the grade item that maximum."
    )
    return sheet
