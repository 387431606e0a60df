"""Reads a class's facts for `assess`, and copies what follows from them to nbgrader's tables."""

import json
from datetime import UTC, datetime
from sqlite3 import Connection, Row

from course.errors import CourseError
from course.instructor.assignment.source import Assignment, read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.attempts import attempts_folder, read_history
from course.instructor.gradebook.book import Book, format_time, parse_time
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.deadlines import Schedule, read_schedules
from course.instructor.gradebook.records import (
    Flag,
    GradedAnswer,
    Grading,
    QuestionResult,
    StudentResult,
)
from course.instructor.gradebook.roster import Roster
from course.instructor.gradebook.standing import Facts, Rules, assess
from course.instructor.submitted import submitted_files, submitters
from course.verdict import Status

# nbgrader's tables hold an interval as the moment that long after this one.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def graded_assignments(folder: CourseFolder) -> list[str]:
    """The assignments of which `course grade` or nbgrader has seen a submission."""
    with connect(folder, writing=False) as db:
        rows = db.execute("""
            SELECT name FROM assignment WHERE name IN (SELECT assignment FROM course_member)
            OR id IN (SELECT assignment_id FROM submitted_assignment) ORDER BY name""")
        return [name for (name,) in rows]


def read_results(folder: CourseFolder, name: str) -> list[StudentResult]:
    """A result for everyone on the roster or in submitted/, in order of id."""
    rules, everyone = read_facts(read_assignment(folder, name))
    results = [assess(facts, rules) for facts in everyone]
    with connect(folder) as db:
        _show_nbgrader(Book(db, name), rules.schedule, results)
    return results


def read_facts(assignment: Assignment) -> tuple[Rules, list[Facts]]:
    folder, name = assignment.folder, assignment.name
    content = {
        each: submitted_files(folder, name, each).digest for each in submitters(folder, name)
    }
    with connect(folder, writing=False) as db:
        book = Book(db, name)
        if book.id is None:
            raise CourseError(f"{name} has not been graded. Run `course grade {name}` first.")
        rules = Rules(name, book.worth(), read_schedule(folder, db, name))
        names = {student.id: student.name for student in Roster(db).students()}
        entries, answers = book.entries(), book.by_cell("course_answer", "position")
        rows = book.by_student("""
            SELECT * FROM our_member JOIN course_submission ON id = submission
            WHERE content IS NOT NULL""")
        work = book.by_student("""
            SELECT our_work.student_id, timestamp, max(flagged) AS flagged FROM our_work
            JOIN our_copy ON our_copy.assignment_id = our_work.id GROUP BY 1""")
        has_changed = _tests_have_changed(book, assignment)

    everyone = []
    for student in sorted(names.keys() | content.keys()):
        facts = Facts(student, names.get(student) or student, content.get(student))
        facts.attempts = read_history(attempts_folder(folder, name, student))
        if student in work:
            facts.entries, facts.flagged = dict(entries[student]), bool(work[student]["flagged"])
            facts.timestamp = parse_time(work[student]["timestamp"])
        source = None
        if row := rows.get(student):
            facts.grading = _grading(row, [each for (each,) in answers[student].values()])
            source = row["source"]
        if assignment.sources:
            facts.outdated = source != assignment.digest if source else has_changed
        everyone.append(facts)
    return rules, everyone


def read_schedule(folder: CourseFolder, db: Connection, assignment: str) -> Schedule:
    """The dates in `course.toml`, or else those that nbgrader's own tools set in the gradebook."""
    students = [student for (student,) in db.execute("SELECT id FROM student")]
    if schedule := read_schedules(folder, students).get(assignment):
        return schedule
    book = Book(db, assignment)
    row = book.run("""
        SELECT duedate FROM assignment
        WHERE name = :assignment AND name NOT IN (SELECT assignment FROM course_deadline)""")
    due = next((parse_time(stored) for (stored,) in row), None)
    extensions = {
        student: due + (moment - _EPOCH)
        for student, stored in book.run("SELECT student_id, extension FROM our_work")
        if due and (moment := parse_time(stored))
    }
    return Schedule(folder, due, extensions, {}, in_gradebook=True)


def restamp(db: Connection, assignment: str, student: str, old: datetime, new: datetime) -> None:
    """Follow a change to an attempt's timestamp, if that attempt is the one that was graded."""
    Book(db, assignment, [student]).run(
        "UPDATE submitted_assignment SET timestamp = :new WHERE id IN (SELECT id FROM our_work) "
        "AND datetime(timestamp) = datetime(:old)",
        old=format_time(old),
        new=format_time(new),
    )


def _grading(row: Row, answers: list[Row]) -> Grading:
    grading = Grading(row["content"], retry=bool(row["retry"]), notes=json.loads(row["notes"]))
    grading.flags = [Flag(**flag) for flag in json.loads(row["flags"])]
    grading.conditions, grading.scored = json.loads(row["conditions"]), bool(row["scored"])
    for each in answers:
        texts = {
            name: each[name] for name in ("message", "mistake", "section", "signature", "answer")
        }
        status = each["status"] and Status(each["status"])
        result = QuestionResult(each["notebook"], each["name"], 0, None, status=status, **texts)
        grading.answers.append(GradedAnswer(result, each["work"], json.loads(each["commented"])))
    return grading


def _tests_have_changed(book: Book, assignment: Assignment) -> bool:
    """For a result that has no digest of its source, nbgrader's copy of the tests must do."""
    rows = book.run("""
        SELECT our_notebook.name, source_cell.name, source FROM our_notebook
        JOIN source_cell ON notebook_id = our_notebook.id""")
    stored = {(notebook, name): source for notebook, name, source in rows}
    outlines = assignment.source_outlines.items()
    questions = {(stem, each.id): each for stem, outline in outlines for each in outline.questions}
    points = {key: each.points for key, each in book.worth().items()}
    return points != {key: each.points for key, each in questions.items()} or any(
        stored.get(key) != each.cell.master.source
        for key, each in questions.items()
        # nbgrader writes the code of an AUTOTEST line itself.
        if not each.is_written and "AUTOTEST" not in each.cell.text
    )


def _show_nbgrader(book: Book, schedule: Schedule, results: list[StudentResult]) -> None:
    """Keep its dates and penalties current. They follow from the facts, and are never read back."""
    was_ours = book.run("SELECT 1 FROM course_deadline WHERE assignment = :assignment").fetchone()
    if was_ours or not schedule.in_gradebook:
        if schedule.in_gradebook:
            book.run("DELETE FROM course_deadline WHERE assignment = :assignment")
        else:
            book.run("INSERT OR IGNORE INTO course_deadline VALUES (:assignment)")
        due = schedule.due
        statement = "UPDATE assignment SET duedate = ?1 WHERE id = ?2 AND duedate IS NOT ?1"
        book.db.execute(statement, [format_time(due), book.id])
        own = {each: _EPOCH + (date - due) for each, date in schedule.extensions.items() if due}
        book.db.executemany(
            "UPDATE submitted_assignment SET extension = ?1 WHERE id = ?2 AND extension IS NOT ?1",
            [
                (format_time(own.get(student)), id)
                for student, id in book.run("SELECT student_id, id FROM our_work")
            ],
        )
    scored = {result.student: result for result in results if result.score is not None}
    penalties = []
    for student, notebook, id in book.run("SELECT student_id, notebook, id FROM our_copy"):
        if result := scored.get(student):
            earned = [(each.notebook, each.points or 0) for each in result.questions]
            share = sum(x for name, x in earned if name == notebook) / (
                sum(x for _, x in earned) or 1
            )
            penalties.append((round(result.penalty * share, 10) or None, id))
    book.db.executemany(
        "UPDATE submitted_notebook SET late_submission_penalty = ?1 "
        "WHERE id = ?2 AND late_submission_penalty IS NOT ?1",
        penalties,
    )
