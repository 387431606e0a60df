"""Brings the gradebook in line with an assignment's source, keeping marks and comments."""

import hashlib
import json
from dataclasses import replace
from uuid import uuid4

from course.instructor.assignment.editions import Wording, pair, wordings
from course.instructor.assignment.source import Assignment
from course.instructor.gradebook.book import NEW_ID, Book
from course.instructor.gradebook.database import connect, insert
from course.instructor.gradebook.marks import as_mark, record_marks, set_live
from course.instructor.gradebook.records import CellKey
from course.instructor.gradebook.results import has_changed, work_handed_in
from course.instructor.gradebook.store import registered_source, remember_scores
from course.notebook.cells import Cell, Notebook, from_json

# Each kind of cell, by its name in `base_cell.type`, and the table that holds the rest of it.
_KINDS = {"GradeCell": "grade_cells", "TaskCell": "task_cells", "SolutionCell": "solution_cells"}


def register(assignment: Assignment) -> None:
    # Generating takes seconds, and markers wait for a transaction.
    released = {
        stem: Notebook(
            [replace(cell.master, source=cell.text, attachments={}) for cell in outline.cells]
        )
        for stem, outline in assignment.outlines.items()
    }
    with connect(assignment.folder) as db:
        course = assignment.folder.option("CourseDirectory", "course_id", "")
        db.execute("INSERT OR IGNORE INTO course SELECT ?1 WHERE ?1 != ''", [course])
        statement = f"INSERT OR IGNORE INTO assignment VALUES ({NEW_ID}, ?, NULL, ?)"
        db.execute(statement, [assignment.name, course])
        book = Book(db, assignment.name)
        if registered_source(book) != assignment.digest:
            if book.run("SELECT 1 FROM our_work").fetchone():
                remember_scores(book, assignment, work_handed_in(assignment))
            record_marks(book)
            book.run(
                "UPDATE course_submission SET source = :source "
                "WHERE source IS NULL AND id IN (SELECT submission FROM our_member)",
                source="outdated" if has_changed(book, assignment) else assignment.digest,
            )
            book.run(
                "INSERT INTO course_assignment (name, source) VALUES (:assignment, :source) "
                "ON CONFLICT DO UPDATE SET source = :source, unsolved = '[]'",
                source=assignment.digest,
            )
        _register_cells(book, assignment)
        _register_edition(book, assignment, released)


def read_editions(assignment: Assignment) -> list[tuple[dict[str, Notebook], dict[str, Notebook]]]:
    """Each edition's notebooks as they were released and as they were written, the newest first."""
    with connect(assignment.folder, writing=False) as db:
        query = "SELECT released, written FROM course_edition WHERE assignment = ? ORDER BY -rowid"
        rows = db.execute(query, [assignment.name]).fetchall()
    return [(_notebooks(released), _notebooks(written)) for released, written in rows]


def _notebooks(stored: str) -> dict[str, Notebook]:
    return {stem: from_json(notebook) for stem, notebook in json.loads(stored).items()}


def _register_edition(book: Book, assignment: Assignment, released: dict[str, Notebook]) -> None:
    def stored(notebooks: dict[str, Notebook]) -> str:
        bare = {
            stem: replace(each, cells=[replace(cell, outputs=[]) for cell in each.cells]).to_json()
            for stem, each in notebooks.items()
        }
        return json.dumps(bare)

    texts = [(stem, cell.name, cell.source) for stem, x in released.items() for cell in x.cells]
    digest = hashlib.sha256(json.dumps(texts).encode()).hexdigest()
    edition = {"released": stored(released), "written": stored(assignment.written)}
    insert(book.db, "course_edition", assignment=assignment.name, digest=digest, **edition)


def _register_cells(book: Book, assignment: Assignment) -> None:
    db = book.db
    cells = {
        (stem, cell.name): cell.master
        for stem, outline in assignment.outlines.items()
        for cell in outline.cells
        if _kinds(cell.master) or cell.master.is_locked
    }
    wanted = {(*key, kind): cell for key, cell in cells.items() for kind in _kinds(cell)}
    stored = {
        tuple(row[1:]): row[0] for row in book.run("SELECT id, notebook, name, type FROM our_cell")
    }
    points = {key: each.points for key, each in book.worth().items()}
    worded = {
        (stem, cell.name): wording
        for stem, outline in assignment.outlines.items()
        for cell, wording in wordings(outline).items()
        if _kinds(cell.master)
    }
    moved = _identify(book, worded)
    _note_waivers(book, assignment, {name for _, name in moved & points.keys()})
    notebooks = _register_notebooks(book, assignment, cells)
    for key, id in stored.items():
        if key not in wanted or key[:2] in moved:
            for table in ("grade", "comment"):
                db.execute(f"DELETE FROM {table} WHERE cell_id = ?", [id])
            for table in (*_KINDS.values(), "base_cell"):
                db.execute(f"DELETE FROM {table} WHERE id = ?", [id])
    added = {key[:2] for key in wanted if key not in stored or key[:2] in moved}
    for (stem, name, kind), cell in wanted.items():
        id = stored.get((stem, name, kind)) or uuid4().hex
        insert(db, "base_cell", id=id, name=name, notebook_id=notebooks[stem], type=kind)
        details = {"max_score": cell.points, "cell_type": cell.kind}
        insert(db, _KINDS[kind], id=id, **({} if kind == "SolutionCell" else details))

    if added or points != {key: each.points for key, each in book.worth().items()}:
        # Even if the source is put back as it was, these rows no longer hold its scores.
        for (student,) in book.run("SELECT student_id FROM our_work").fetchall():
            statement = "UPDATE course_submission SET source = 'outdated' WHERE id = ?"
            db.execute(statement, [book.submission_id(student)])
    if added:
        book.add_missing_rows()
        entries = book.entries()
        for student, history in book.by_cell("course_mark", "version").items():
            for key in added & history.keys() & entries[student].keys():
                # Until it is graded again, nobody knows whether the mark still fits the answer.
                last = history[key][-1]
                set_live(book, entries[student][key], as_mark(last), last["work"] is not None)


def _note_waivers(book: Book, assignment: Assignment, reassigned: set[str]) -> None:
    """course.toml names a question by its id, and nothing shows whether it was brought in line."""
    (stored,) = book.run("SELECT reassigned FROM course_assignment WHERE name = :assignment")
    waived = (reassigned | set(json.loads(stored[0]))) & assignment.waivers.keys()
    book.run(
        "UPDATE course_assignment SET reassigned = :ids WHERE name = :assignment",
        ids=json.dumps(sorted(waived)),
    )


def _kinds(cell: Cell) -> list[str]:
    holds = (cell.is_graded, cell.is_task, cell.is_solution)
    return [kind for kind, held in zip(_KINDS, holds, strict=True) if held]


def _register_notebooks(
    book: Book, assignment: Assignment, cells: dict[CellKey, Cell]
) -> dict[str, str]:
    """Returns nbgrader's id for each."""
    book.run("DELETE FROM source_cell WHERE notebook_id IN (SELECT id FROM our_notebook)")
    stored = dict(book.run("SELECT name, id FROM our_notebook"))
    for stem in stored.keys() - assignment.outlines.keys():
        book.run("DELETE FROM submitted_notebook WHERE notebook_id = :id", id=stored[stem])
        book.run("DELETE FROM notebook WHERE id = :id", id=stored[stem])
    ids = {stem: stored.get(stem) or uuid4().hex for stem in assignment.outlines}
    for stem, outline in assignment.outlines.items():
        kernelspec = json.dumps(outline.metadata.get("kernelspec", {}))
        insert(
            book.db,
            "notebook",
            id=ids[stem],
            name=stem,
            assignment_id=book.id,
            kernelspec=kernelspec,
        )
    book.db.executemany(
        f"INSERT INTO source_cell (id, name, cell_type, locked, source, checksum, notebook_id) "
        f"VALUES ({NEW_ID}, ?, ?, ?, ?, ?, ?)",
        (
            (name, cell.kind, cell.is_locked, cell.source, cell.checksum, ids[stem])
            for (stem, name), cell in cells.items()
        ),
    )
    return ids


def _identify(book: Book, wanted: dict[CellKey, Wording]) -> set[CellKey]:
    """Give each cell its lasting id. Returns the names that now stand for another cell."""
    before = book.cell_ids()
    rows = book.run("SELECT * FROM course_cell WHERE assignment = :assignment ORDER BY -in_source")
    known = {row["id"]: row for row in rows}
    was = {
        id: Wording(row["kind"], row["name"], frozenset(row["words"].split()))
        for id, row in known.items()
    }
    # Two notebooks may use the same ids and words, so a cell that has not changed comes first.
    ids = {
        key: id
        for key, id in before.items()
        if key in wanted and (was[id] == wanted[key] or not was[id].kind)
    }
    rest = {key: each for key, each in wanted.items() if key not in ids}
    left = {id: each for id, each in was.items() if id not in ids.values()}
    ids |= {key: id for id, key in pair(left, rest).items()}
    book.run("UPDATE course_cell SET in_source = 0 WHERE assignment = :assignment")
    moved = set()
    for (stem, name), wording in wanted.items():
        row = {"assignment": book.assignment, "notebook": stem, "name": name, "in_source": True}
        row |= {"kind": wording.kind, "words": " ".join(sorted(wording.words))}
        if insert(book.db, "course_cell", id=ids.get((stem, name)), **row) != before.get(
            (stem, name)
        ):
            moved.add((stem, name))
    return moved
