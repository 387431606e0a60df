"""The instructor's decisions on flags."""

from course.instructor.gradebook.book import Book
from course.instructor.gradebook.database import insert
from course.instructor.gradebook.flags import Cause, Flag
from course.instructor.gradebook.marks import add_version, record_marks, restore, set_live
from course.instructor.gradebook.standing import Facts, Rules

# Settling these changes a mark, and signs the new version with the cause.
_REMARKED = (Cause.POINTS, Cause.OVERRULED)


def decide(book: Book, rules: Rules, facts: Facts, flag: Flag, keep: bool, cause: Cause) -> None:
    """`cause` is what the instructor named, which may have brought this flag along."""
    submission = book.submission_id(facts.student)
    if keep or flag.cause not in _REMARKED:
        row = {"submission": submission, "about": facts.decision_key(flag)}
        insert(book.db, "course_decision", **row, cause=cause, keep=keep)
        return
    record_marks(Book(book.db, book.assignment, [facts.student]))
    notebook, _, name = flag.questions[0].rpartition("/")
    entry, most = facts.entries[notebook, name], rules.worth[notebook, name].points
    points = None
    if flag.cause is Cause.POINTS and entry.mark.points:
        points = round(min(entry.mark.points / (entry.marked_out_of or most or 1), 1) * most, 9)
    mark, waited = entry.mark._replace(points=points), entry.waiting and points is not None
    seen = {"work": entry.marked_work, "automatic": entry.automatic, "out_of": most}
    cell = book.cell_ids()[notebook, name]
    add_version(book, submission, cell, mark, author=_signature(cause), **seen)
    set_live(book, entry, mark, waited)


def undo(book: Book, cause: Cause) -> None:
    book.run(
        "DELETE FROM course_decision WHERE cause = :cause "
        "AND submission IN (SELECT submission FROM our_member)",
        cause=cause,
    )
    record_marks(book)
    entries = book.entries()
    for student, history in book.by_cell("course_mark", "version").items():
        for key, versions in history.items():
            if versions[-1]["author"] == _signature(cause):
                restore(book, entries[student][key], versions[-2], is_last=False)


def _signature(cause: Cause) -> str:
    return f"course settle {cause}"
