"""Reads a class's facts for `assess`."""

import json
from sqlite3 import Connection, Row

from course.errors import CourseError
from course.instructor.assignment.source import Assignment, read_assignment
from course.instructor.config import SETTINGS_FILE
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.attempts import attempts_folder, read_history
from course.instructor.gradebook.book import EPOCH, Book, parse_time
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.deadlines import Schedule, read_schedules, refuse_strangers
from course.instructor.gradebook.flags import Cause, Flag
from course.instructor.gradebook.marks import Marks, read_marks, record_marks
from course.instructor.gradebook.mirror import show_nbgrader
from course.instructor.gradebook.records import (
    Comparison,
    GradedAnswer,
    Grading,
    Outcome,
    QuestionResult,
    Snapshot,
    Standing,
    StudentResult,
)
from course.instructor.gradebook.renaming import renamed
from course.instructor.gradebook.roster import Roster
from course.instructor.gradebook.rubrics import add_rubrics
from course.instructor.gradebook.standing import Facts, Rules, assess
from course.instructor.gradebook.students import Student, name_key
from course.instructor.gradebook.team_marks import disagreements, tie
from course.instructor.gradebook.teams import Teams, read_teams
from course.instructor.submitted import Inventory, submitted_files, submitters
from course.verdict import Status


def graded_assignments(folder: CourseFolder) -> list[str]:
    """The assignments of which `course grade` or nbgrader has seen a submission."""
    with connect(folder, writing=False) as db:
        rows = db.execute("""
            SELECT name FROM assignment WHERE name IN (SELECT assignment FROM course_member)
            OR id IN (SELECT assignment_id FROM submitted_assignment) ORDER BY name""")
        return [name for (name,) in rows]


def read_results(folder: CourseFolder, name: str) -> list[StudentResult]:
    """A result for everyone on the roster or in submitted/, in order of id.

    One who has left the class is included only if they have work.
    """
    assignment = read_assignment(folder, name)
    work = work_handed_in(assignment)
    with connect(folder) as db:
        if (book := Book(db, name)).id is None:
            raise CourseError(f"{name} has not been graded. Run `course grade {name}` first.")
        return results_of(book, assignment, work)


def results_of(
    book: Book, assignment: Assignment, work: dict[str, Inventory]
) -> list[StudentResult]:
    rules, everyone = _read_facts(book, assignment, work, record_marks(book) or read_marks(book))
    if book.students is None and tie(book, everyone):
        rules, everyone = read_facts(book, assignment, work)
    results = [assess(facts, rules) for facts in everyone]
    show_nbgrader(book, rules, everyone, results)
    return [each for each in results if not (each.has_left and each.standing is Standing.MISSING)]


def work_handed_in(assignment: Assignment) -> dict[str, Inventory]:
    folder, name = assignment.folder, assignment.name
    return {each: submitted_files(folder, name, each) for each in submitters(folder, name)}


def read_facts(
    book: Book, assignment: Assignment, work: dict[str, Inventory]
) -> tuple[Rules, list[Facts]]:
    return _read_facts(book, assignment, work, read_marks(book))


def _read_facts(
    book: Book, assignment: Assignment, work: dict[str, Inventory], marks: Marks
) -> tuple[Rules, list[Facts]]:
    folder, name = assignment.folder, assignment.name
    students, (entries, answers, _) = Roster(book.db).students(), marks
    add_rubrics(book, entries)
    for student, reviews in book.by_cell("course_review", "cell").items():
        for key in reviews.keys() & entries.get(student, {}).keys():
            entries[student][key].is_in_review = True
    enrolled = {student.id: student for student in students}
    schedule = _read_schedule(folder, book.db, name, students)
    rows = book.by_student("SELECT * FROM our_member JOIN course_submission ON id = submission")
    scored = book.by_student("""
        SELECT our_work.student_id, timestamp, max(flagged) AS flagged FROM our_work
        JOIN our_copy ON our_copy.assignment_id = our_work.id GROUP BY 1""")
    differs = bool(assignment.sources) and has_changed(book, assignment)

    everyone = {}
    for student in sorted(book.students or enrolled.keys() | work.keys()):
        who = enrolled.get(student) or Student(student)
        facts = everyone[student] = Facts(student, who.name or student, who.section, who.has_left)
        facts.history = read_history(attempts_folder(folder, name, student))
        if student in work:
            facts.content, facts.stated = work[student].digest, work[student].timestamp
        if student in scored:
            facts.entries, facts.flagged = dict(entries[student]), bool(scored[student]["flagged"])
            facts.timestamp = parse_time(scored[student]["timestamp"])
        facts.outdated = differs
        if row := rows.get(student):
            facts.grading = _grading(row, [each for (each,) in answers[student].values()])
            facts.before, facts.final = (
                row[each] and Snapshot(**json.loads(row[each])) for each in ("before", "final")
            )
            if row["source"] and assignment.sources:
                facts.outdated = row["source"] != assignment.digest
        _add_team(facts, schedule.teams, work)
    for facts, flag in disagreements(list(everyone.values())):
        facts.team_flags.append(flag)
    for student, key, keep in book.run(
        "SELECT student_id, about, keep FROM our_member JOIN course_decision USING (submission)"
    ):
        if student in everyone:
            everyone[student].decisions[key] = bool(keep)
    rules = _rules(book, assignment, list(everyone.values()), schedule)
    for each, table in folder.table("adjustments").items():
        refuse_strangers(f"adjustments.{each}", table, students)
        rules.adjustments |= table if each == name else {}
    return rules, list(everyone.values())


def _add_team(facts: Facts, teams: Teams, work: dict[str, Inventory]) -> None:
    facts.team, members = teams.name(facts.student), teams.members(facts.student)
    shared_as = name_key(facts.history.team), facts.history.members or [facts.student]
    has_work = facts.history.has_others or any(each in work for each in members)
    facts.is_unshared = has_work and shared_as != (name_key(facts.team), members)
    facts.team_flags = teams.doubts(facts.student, facts.grading.content)


def read_schedule(folder: CourseFolder, db: Connection, assignment: str) -> Schedule:
    """The dates in `course.toml`, or else those that nbgrader's own tools set in the gradebook."""
    return _read_schedule(folder, db, assignment, Roster(db).students())


def _read_schedule(
    folder: CourseFolder, db: Connection, assignment: str, students: list[Student]
) -> Schedule:
    schedule = read_schedules(folder, students).get(assignment)
    schedule = schedule or _nbgraders_schedule(folder, Book(db, assignment))
    schedule.teams = read_teams(folder, db, assignment, students)
    for student, time in list(schedule.corrections.items()):
        for member in schedule.teams.members(student):
            if schedule.corrections.setdefault(member, time) != time:
                raise CourseError(
                    f"{SETTINGS_FILE}: [handed_in.{assignment}] gives different times for "
                    f"{student} and {member}, who hand in as one team. Keep one."
                )
    return schedule


def _nbgraders_schedule(folder: CourseFolder, book: Book) -> Schedule:
    row = book.run("""
        SELECT duedate FROM assignment
        WHERE name = :assignment AND name NOT IN (SELECT assignment FROM course_deadline)""")
    due = next((parse_time(stored) for (stored,) in row), None)
    extensions = {
        student: due + (moment - EPOCH)
        for student, stored in book.run("SELECT student_id, extension FROM our_work")
        if due and (moment := parse_time(stored))
    }
    return Schedule(folder, due, extensions, {}, in_gradebook=True)


def _rules(book: Book, assignment: Assignment, everyone: list[Facts], schedule: Schedule) -> Rules:
    folder, name = assignment.folder, assignment.name
    rules = Rules(name, book.worth(), schedule, assignment.waivers)
    for row in book.run("SELECT * FROM course_assignment WHERE name = :assignment"):
        rules.unsolved = {(notebook, id): why for notebook, id, why in json.loads(row["unsolved"])}
        for id in sorted(set(json.loads(row["reassigned"])) & rules.waivers.keys()):
            text = f"course.toml waives {id}, and that id has since passed to another question."
            rules.flags.append(Flag(Cause.WAIVER, text))
    honest = [x for x in everyone if all(f.cause is not Cause.FORGERY for f in x.grading.flags)]
    rules.passed = {
        key
        for key in rules.unsolved.keys() & rules.worth.keys()
        for facts in honest
        if key in facts.entries and not facts.outdated
        if facts.entries[key].automatic == rules.worth[key].points
    }
    for old, new in renamed(book.db, folder).items():
        if name in (old, new):
            text = f"{old} has marks, and now seems to be {new}. Run `course rename {old} {new}`."
            rules.flags.append(Flag(Cause.RENAMED, text))
    return rules


def _grading(row: Row, answers: list[Row]) -> Grading:
    grading = Grading(row["content"] or "", retry=bool(row["retry"]), attempt=row["attempt"])
    grading.notes, grading.scored = json.loads(row["notes"]), bool(row["scored"])
    grading.conditions = json.loads(row["conditions"])
    grading.compared = {
        int(number): Comparison(Outcome(*x) for x in outcomes)
        for number, outcomes in json.loads(row["compared"]).items()
    }
    grading.flags = [
        Flag(Cause(flag["cause"]), flag["text"], tuple(flag.get("questions", ())))
        for flag in json.loads(row["flags"])
    ]
    for each in answers:
        texts = {name: each[name] for name in ("message", "mistake", "section", "signature")}
        result = QuestionResult(each["notebook"], each["name"], 0, None, **texts)
        result.status, result.answer = each["status"] and Status(each["status"]), each["answer"]
        grading.answers.append(GradedAnswer(result, each["work"], json.loads(each["commented"])))
    return grading


def has_changed(book: Book, assignment: Assignment) -> bool:
    """For a result that has no digest of its source, nbgrader's copy of the locked code must do."""
    stored = book.source_cells()
    outlines = assignment.source_outlines.items()
    questions = {(stem, each.id): each for stem, outline in outlines for each in outline.questions}
    points = {key: each.points for key, each in book.worth().items()}
    return points != {key: each.points for key, each in questions.items()} or any(
        stored.get((stem, cell.name)) != cell.master.source
        for stem, outline in outlines
        for cell in outline.cells
        # nbgrader writes the code of an AUTOTEST line itself.
        if cell.is_fixed and cell.kind == "code" and "AUTOTEST" not in cell.text
    )
