"""Brings nbgrader's tables in line with an assignment's source, keeping marks and comments."""

import json
from typing import TYPE_CHECKING, Any

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import new_uuid
from sqlalchemy import Connection, Table, select

from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook import tables
from course.instructor.gradebook.database import ensure_rows, transaction
from course.instructor.gradebook.sheets import (
    cells_of,
    ensure_sheets,
    find_assignment,
    notebook_ids,
)
from course.instructor.gradebook.shelf import shelve, unshelve

if TYPE_CHECKING:
    from course.instructor.release.assignment import Assignment

_IS_KIND = {
    "GradeCell": utils.is_grade,
    "TaskCell": utils.is_task,
    "SolutionCell": utils.is_solution,
}


def register(folder: CourseFolder, assignment: "Assignment") -> None:
    with transaction(folder) as db:
        assignment_id = find_assignment(db, assignment.name) or _add(db, folder, assignment.name)
        for name, notebook_id in notebook_ids(db, assignment_id).items():
            if name not in assignment.masters:
                _remove_notebook(db, name, notebook_id)
        ids = ensure_rows(
            db, tables.notebooks, name=assignment.masters, assignment_id=[assignment_id]
        )
        grown = False
        for name, master in assignment.masters.items():
            notebook_id = ids[name, assignment_id]
            kernelspec = json.dumps(master.metadata.get("kernelspec", {}))
            _update(db, tables.notebooks, notebook_id, kernelspec=kernelspec)
            _register_sources(db, notebook_id, master.cells)
            grown |= _register_cells(db, name, notebook_id, master.cells)
        if grown:
            submissions = tables.submissions.c
            ours = select(submissions.id).where(submissions.assignment_id == assignment_id)
            ensure_sheets(db, assignment_id, db.scalars(ours).all())
            unshelve(db, assignment_id)
        results = tables.results.c
        outdated = results.source != assignment.digest
        db.execute(
            tables.results.update()
            .where(results.assignment == assignment.name, results.outdated != outdated)
            .values(outdated=outdated)
        )


def _add(db: Connection, folder: CourseFolder, name: str) -> str:
    course = folder.coursedir.course_id
    if course:
        ensure_rows(db, tables.courses, id=[course])
    return ensure_rows(db, tables.assignments, name=[name], course_id=[course])[name, course]


def _update(db: Connection, table: Table, row_id: str, **values: Any) -> None:
    db.execute(table.update().where(table.c.id == row_id), values)


def _remove_notebook(db: Connection, name: str, notebook_id: str) -> None:
    _register_cells(db, name, notebook_id, [])
    for table in (tables.source_cells, tables.submitted_notebooks):
        db.execute(table.delete().where(table.c.notebook_id == notebook_id))
    db.execute(tables.notebooks.delete().where(tables.notebooks.c.id == notebook_id))


def _register_sources(db: Connection, notebook_id: str, cells: list[NotebookNode]) -> None:
    table = tables.source_cells
    db.execute(table.delete().where(table.c.notebook_id == notebook_id))
    rows = [
        {
            "notebook_id": notebook_id,
            "name": cell.metadata.nbgrader.grade_id,
            "cell_type": cell.cell_type,
            "locked": utils.is_locked(cell),
            "source": cell.source,
            "checksum": utils.compute_checksum(cell),
        }
        for cell in cells
        if utils.is_locked(cell) or any(is_kind(cell) for is_kind in _IS_KIND.values())
    ]
    if rows:
        db.execute(table.insert(), rows)


def _register_cells(
    db: Connection, notebook: str, notebook_id: str, cells: list[NotebookNode]
) -> bool:
    """Returns whether any cell is new."""
    known = {(row.name, row.type): row.id for row in cells_of(db, notebook_id)}
    wanted = {
        (cell.metadata.nbgrader.grade_id, kind): cell
        for cell in cells
        for kind, is_kind in _IS_KIND.items()
        if is_kind(cell)
    }
    if gone := [known[key] for key in known.keys() - wanted.keys()]:
        shelve(db, notebook, gone)
        for table in (*tables.CELL_KINDS.values(), tables.cells):
            db.execute(table.delete().where(table.c.id.in_(gone)))
    for (name, kind), cell in wanted.items():
        table = tables.CELL_KINDS[kind]
        details = {}
        if "max_score" in table.c:
            points = float(cell.metadata.nbgrader.points)
            details = {"max_score": points, "cell_type": cell.cell_type}
        if (name, kind) not in known:
            row = {"id": new_uuid(), "name": name, "type": kind, "notebook_id": notebook_id}
            db.execute(tables.cells.insert(), row)
            db.execute(table.insert(), {"id": row["id"]} | details)
        elif details:
            _update(db, table, known[name, kind], **details)
    return not wanted.keys() <= known.keys()
