"""Writes what grading found."""

import json
from dataclasses import asdict
from sqlite3 import Connection

from course.instructor.assignment.source import Assignment
from course.instructor.gradebook.book import NEW_ID, Book, format_time
from course.instructor.gradebook.database import insert
from course.instructor.gradebook.marks import record_marks, restore
from course.instructor.gradebook.records import Grading


def store(
    db: Connection, assignment: Assignment, conditions: dict[str, str], batch: dict[str, Grading]
) -> None:
    """`conditions` names all that a score depends on besides the work and the source."""
    db.executemany("INSERT OR IGNORE INTO student (id) VALUES (?)", [[each] for each in batch])
    book = Book(db, assignment.name, batch)
    record_marks(book)
    had_scores = book.by_student("SELECT student_id FROM our_work")
    _store_scores(db, assignment.name, {s: each for s, each in batch.items() if each.answers})
    for student, grading in batch.items():
        flags = json.dumps([asdict(flag) for flag in grading.flags])
        submission = book.submission_id(student)
        now = grading.content, assignment.digest, flags
        query = "SELECT content, source, flags FROM course_submission WHERE id = ?"
        before = tuple(db.execute(query, [submission]).fetchone())
        # A flag that a marker has lowered in formgrader stays so until things change.
        if (grading.flags or before[2] != "[]") and (before != now or student not in had_scores):
            Book(db, assignment.name, [student]).run(
                "UPDATE submitted_notebook SET flagged = :up WHERE id IN (SELECT id FROM our_copy)",
                up=bool(grading.flags),
            )
        db.execute(
            "UPDATE course_submission SET content = ?, source = ?, flags = ?, conditions = ?, "
            "retry = ?, scored = ?, notes = ? WHERE id = ?",
            [
                *(*now, json.dumps(conditions), grading.retry),
                *(len(grading.answers), json.dumps(grading.notes), submission),
            ],
        )


def _store_scores(db: Connection, assignment: str, batch: dict[str, Grading]) -> None:
    book = Book(db, assignment, batch)
    earlier = book.by_student("SELECT student_id, timestamp FROM our_work")
    db.executemany(
        f"INSERT INTO submitted_assignment VALUES ({NEW_ID}, ?1, ?2, ?3, NULL) "
        "ON CONFLICT (assignment_id, student_id) DO UPDATE SET timestamp = ?3",
        [(book.id, student, format_time(each.timestamp)) for student, each in batch.items()],
    )
    book.add_missing_rows()
    cells, entries = book.cell_ids(), book.entries()
    answers, history = book.by_cell("course_answer", "cell"), book.by_cell("course_mark", "version")
    for student, grading in batch.items():
        submission = book.submission_id(student)
        # Of work that nbgrader graded, only the time is known.
        is_new = student not in earlier or earlier[student][1] != format_time(grading.timestamp)
        for position, answer in enumerate(grading.answers):
            result = answer.result
            key = result.notebook, result.id
            entry, versions = entries[student][key], history[student][key]
            before = [row["work"] for row in answers[student][key]]
            changed = before != [answer.work] if before and student in earlier else is_new
            entry.automatic = result.points
            marked = entry.mark.points is not None
            waits = entry.waiting or changed if marked else result.points is None
            statement = "UPDATE grade SET auto_score = ?, needs_manual_grade = ? WHERE id = ?"
            db.execute(statement, [result.points, waits, entry.grade_row])
            # A mark returns with the answer that it was given to.
            if changed and (own := [each for each in versions if each["work"] == answer.work]):
                restore(book, entry, own[-1], own[-1] is versions[-1])
            kept = ("status", "message", "mistake", "section", "signature", "answer")
            insert(
                db,
                "course_answer",
                submission=submission,
                cell=cells[key],
                position=position,
                **{name: getattr(result, name) for name in kept},
                work=answer.work,
                commented=json.dumps(answer.commented),
            )
        db.executemany(
            "UPDATE comment SET auto_comment = ? WHERE id = ?",
            [
                ("No response." if key in grading.blanks else None, entry.comment_row)
                for key, entry in entries[student].items()
            ],
        )
