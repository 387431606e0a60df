"""A mark's history. The live mark is in nbgrader's tables, where formgrader may change it."""

from sqlite3 import Row
from typing import Any

from course.instructor.gradebook.book import Book
from course.instructor.gradebook.database import insert
from course.instructor.gradebook.records import Entry, Mark


def as_mark(version: Row) -> Mark:
    return Mark(version["points"], version["extra_credit"], version["comment"])


def record_marks(book: Book) -> None:
    """Add each new live mark to the history. Call it before changing what a marker has seen."""
    history = book.by_cell("course_mark", "version")
    answers, worth = book.by_cell("course_answer", "position"), book.worth()
    cells = book.cell_ids()
    for student, entries in book.entries().items():
        for key, entry in entries.items():
            last = next(reversed(history[student][key]), None)
            if last is None and entry.mark == Mark():
                continue
            seen = {
                "work": next((answer["work"] for answer in answers[student][key]), None),
                "automatic": entry.automatic,
                "out_of": worth[key].points if key in worth else None,
            }
            if entry.waiting and entry.mark.points is not None:
                # It was given to an answer that has changed since.
                seen["work"] = last and last["work"]
            if last and (last["points"], last["work"]) == (entry.mark.points, seen["work"]):
                if as_mark(last) == entry.mark:
                    continue
                seen = {name: last[name] for name in seen}
            add_version(book, book.submission_id(student), cells[key], entry.mark, **seen)


def add_version(book: Book, submission: int, cell: int, mark: Mark, **facts: Any) -> None:
    query = "SELECT count(*) + 1 FROM course_mark WHERE submission = ? AND cell = ?"
    (version,) = book.db.execute(query, [submission, cell]).fetchone()
    row = {"submission": submission, "cell": cell, "version": version}
    insert(book.db, "course_mark", **row, **mark._asdict(), **facts)


def restore(book: Book, entry: Entry, version: Row, is_last: bool) -> None:
    """Make a version from the history the live mark again."""
    if not is_last:
        facts = {name: version[name] for name in ("author", "work", "automatic", "out_of")}
        add_version(book, version["submission"], version["cell"], as_mark(version), **facts)
    set_live(book, entry, as_mark(version))


def set_live(book: Book, entry: Entry, mark: Mark) -> None:
    entry.mark, entry.waiting = mark, mark.points is None and entry.automatic is None
    book.db.execute(
        "UPDATE grade SET manual_score = ?, extra_credit = ?, needs_manual_grade = ? WHERE id = ?",
        [mark.points, mark.extra_credit, entry.waiting, entry.grade_row],
    )
    statement = "UPDATE comment SET manual_comment = ? WHERE id = ?"
    book.db.execute(statement, [mark.comment, entry.comment_row])
