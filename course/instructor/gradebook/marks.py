"""Reads the live points and comments of some submissions, as nbgrader's tables hold them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from course.instructor.gradebook import tables
from course.instructor.gradebook.sheets import notebook_ids

# A notebook's name and a cell's.
CellKey = tuple[str, str]


@dataclass
class Marks:
    points: dict[CellKey, float | None] = field(default_factory=dict)
    comments: dict[CellKey, str] = field(default_factory=dict)
    waiting: bool = False
    flagged: bool = False
    penalty: float = 0


@dataclass(frozen=True)
class Worth:
    points: float
    written: bool


def read_worth(db: Connection, assignment_id: str) -> dict[CellKey, Worth]:
    """What each graded cell of the assignment is worth."""
    cells, notebooks = tables.cells, tables.notebooks
    ours = cells.join(notebooks), notebooks.c.assignment_id == assignment_id
    keys = select(notebooks.c.name, cells.c.name).select_from(ours[0]).where(ours[1])
    answers = {tuple(row) for row in db.execute(keys.where(cells.c.type == "SolutionCell"))}
    worth = {}
    for table in (tables.grade_cells, tables.task_cells):
        query = keys.add_columns(table.c.max_score).join(table, table.c.id == cells.c.id)
        for notebook, name, points in db.execute(query):
            written = table is tables.task_cells or (notebook, name) in answers
            worth[notebook, name] = Worth(points, written)
    return dict(sorted(worth.items()))


def read_marks(
    db: Connection, assignment_id: str, submissions: Collection[str]
) -> dict[str, Marks]:
    """By submission id. Every query names both columns of an index, so none scans the class."""
    marks: dict[str, Marks] = defaultdict(Marks)
    notebooks = {each: name for name, each in notebook_ids(db, assignment_id).items()}
    cells = db.execute(select(tables.cells).where(tables.cells.c.notebook_id.in_(notebooks)))
    keys = {cell.id: (notebooks[cell.notebook_id], cell.name) for cell in cells}
    sheets = tables.submitted_notebooks.c
    theirs = sheets.notebook_id.in_(notebooks) & sheets.assignment_id.in_(submissions)
    owners = {}
    for sheet in db.execute(select(tables.submitted_notebooks).where(theirs)):
        owners[sheet.id] = marks[sheet.assignment_id]
        owners[sheet.id].penalty += sheet.late_submission_penalty or 0
        owners[sheet.id].flagged |= bool(sheet.flagged)

    grades, comments = tables.grades.c, tables.comments.c
    theirs = grades.cell_id.in_(keys) & grades.notebook_id.in_(owners)
    for row in db.execute(select(tables.grades).where(theirs)):
        points = row.auto_score if row.manual_score is None else row.manual_score
        owner = owners[row.notebook_id]
        owner.points[keys[row.cell_id]] = (
            None if points is None else points + (row.extra_credit or 0)
        )
        owner.waiting |= row.needs_manual_grade
    theirs = comments.cell_id.in_(keys) & comments.notebook_id.in_(owners)
    for row in db.execute(select(tables.comments).where(theirs, comments.manual_comment != "")):
        owners[row.notebook_id].comments[keys[row.cell_id]] = row.manual_comment
    return marks
