"""The rows of one assignment: its notebooks and cells, and a mark sheet for each submission."""

from collections.abc import Collection

from sqlalchemy import Connection, Row, select

from course.instructor.gradebook import tables
from course.instructor.gradebook.database import ensure_rows


def find_assignment(db: Connection, name: str) -> str | None:
    return db.scalar(select(tables.assignments.c.id).where(tables.assignments.c.name == name))


def notebook_ids(db: Connection, assignment_id: str) -> dict[str, str]:
    notebooks = tables.notebooks.c
    query = select(notebooks.name, notebooks.id).where(notebooks.assignment_id == assignment_id)
    return {row.name: row.id for row in db.execute(query)}


def cells_of(db: Connection, notebook_id: str) -> list[Row]:
    return list(db.execute(select(tables.cells).where(tables.cells.c.notebook_id == notebook_id)))


def ensure_sheets(
    db: Connection, assignment_id: str, submissions: Collection[str]
) -> dict[tuple[str, str, str, str], str]:
    """Give submissions every grade and comment row.

    Returns the rows' ids by table name, submission id, notebook name and cell name.
    """
    ids = {}
    for notebook, notebook_id in notebook_ids(db, assignment_id).items():
        sheets = ensure_rows(
            db, tables.submitted_notebooks, notebook_id=[notebook_id], assignment_id=submissions
        )
        owners = {sheet: submission for (_, submission), sheet in sheets.items()}
        cells = cells_of(db, notebook_id)
        for table, kinds in tables.MARKED_KINDS.items():
            names = {cell.id: cell.name for cell in cells if cell.type in kinds}
            rows = ensure_rows(db, table, cell_id=names, notebook_id=owners)
            for (cell, sheet), row in rows.items():
                ids[table.name, owners[sheet], notebook, names[cell]] = row
    return ids
