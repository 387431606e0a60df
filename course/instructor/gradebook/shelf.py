"""Keeps a marker's work when its cell leaves the source, and puts it back if the cell returns."""

from collections.abc import Collection

from sqlalchemy import Connection, or_, select

from course.instructor.gradebook import tables
from course.instructor.gradebook.sheets import ensure_sheets, notebook_ids

_MARKER_COLUMNS = {
    tables.grades: ("manual_score", "extra_credit"),
    tables.comments: ("manual_comment",),
}


def shelve(db: Connection, notebook: str, cell_ids: Collection[str]) -> None:
    """Take these cells' grades and comments out of nbgrader's tables, where they would count."""
    sheets = tables.submitted_notebooks
    for table, names in _MARKER_COLUMNS.items():
        columns = [table.c[name] for name in names]
        marked = (
            select(sheets.c.assignment_id, tables.cells.c.name, *columns)
            .select_from(table.join(sheets).join(tables.cells))
            .where(table.c.cell_id.in_(cell_ids), or_(*(each.is_not(None) for each in columns)))
        )
        rows = [
            {"submission": submission, "notebook": notebook, "cell": cell, "origin": table.name}
            | {"marks": dict(zip(names, marks, strict=True))}
            for submission, cell, *marks in db.execute(marked)
        ]
        if rows:
            db.execute(tables.shelf.insert(), rows)
        db.execute(table.delete().where(table.c.cell_id.in_(cell_ids)))


def unshelve(db: Connection, assignment_id: str) -> None:
    """Return marks to their cells, also where the notebook has been renamed."""
    shelf, submissions = tables.shelf, tables.submissions
    ours = select(submissions.c.id).where(submissions.c.assignment_id == assignment_id)
    shelved = db.execute(select(shelf).where(shelf.c.submission.in_(ours))).all()
    notebooks = notebook_ids(db, assignment_id)
    ids = ensure_sheets(db, assignment_id, {row.submission for row in shelved})
    for row in shelved:
        homes = [row.notebook] if row.notebook in notebooks else notebooks
        keys = [(row.origin, row.submission, home, row.cell) for home in homes]
        found = [ids[key] for key in keys if key in ids]
        if len(found) != 1:
            continue
        table = next(each for each in _MARKER_COLUMNS if each.name == row.origin)
        unmarked = (table.c[name].is_(None) for name in row.marks)
        marks = row.marks | ({"needs_manual_grade": False} if "manual_score" in row.marks else {})
        db.execute(table.update().where(table.c.id == found[0], *unmarked).values(marks))
        this_row = (column == row._mapping[column] for column in shelf.primary_key)
        db.execute(shelf.delete().where(*this_row))
