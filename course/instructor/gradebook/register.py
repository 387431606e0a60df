"""Brings the gradebook in line with an assignment's source, keeping marks and comments."""

import json
from sqlite3 import Connection
from uuid import uuid4

from course.instructor.assignment.source import Assignment
from course.instructor.gradebook.book import NEW_ID, Book
from course.instructor.gradebook.database import insert
from course.instructor.gradebook.marks import record_marks, restore
from course.instructor.gradebook.records import CellKey
from course.notebook.cells import Cell

# Each kind of cell, by its name in `base_cell.type`, and the table that holds the rest of it.
_KINDS = {"GradeCell": "grade_cells", "TaskCell": "task_cells", "SolutionCell": "solution_cells"}


def register(db: Connection, assignment: Assignment) -> None:
    course = assignment.folder.option("CourseDirectory", "course_id", "")
    db.execute("INSERT OR IGNORE INTO course SELECT ?1 WHERE ?1 != ''", [course])
    statement = f"INSERT OR IGNORE INTO assignment VALUES ({NEW_ID}, ?, NULL, ?)"
    db.execute(statement, [assignment.name, course])
    book = Book(db, assignment.name)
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
    points = {key: cell.points for key, cell in cells.items() if cell.points is not None}
    if (
        points != {key: each.points for key, each in book.worth().items()}
        or stored.keys() != wanted.keys()
    ):
        record_marks(book)

    notebooks = _register_notebooks(book, assignment, cells)
    moved = _identify(book, list(dict.fromkeys(key[:2] for key in wanted)))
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

    if added:
        book.add_missing_rows()
        entries = book.entries()
        for student, history in book.by_cell("course_mark", "version").items():
            for key in added & history.keys() & entries[student].keys():
                restore(book, entries[student][key], history[key][-1], is_last=True)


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


def _identify(book: Book, wanted: list[CellKey]) -> set[CellKey]:
    """Give each cell its lasting id. Returns the names that now stand for another cell."""
    before = book.cell_ids()
    known = book.run("SELECT * FROM course_cell WHERE assignment = :assignment").fetchall()
    book.run("UPDATE course_cell SET in_source = 0 WHERE assignment = :assignment")
    stems, moved = {stem for stem, _ in wanted}, set()
    for stem, name in wanted:
        same = [row for row in known if row["name"] == name and row["notebook"] == stem]
        same += [row for row in known if row["name"] == name and row["notebook"] not in stems]
        id = known.pop(known.index(same[0]))["id"] if same else None
        row = {"assignment": book.assignment, "notebook": stem, "name": name, "in_source": True}
        if insert(book.db, "course_cell", id=id, **row) != before.get((stem, name)):
            moved.add((stem, name))
    return moved
