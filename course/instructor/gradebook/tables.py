"""nbgrader's tables, and two more for what it has no column for."""

from nbgrader import api
from sqlalchemy import JSON, Boolean, Column, Integer, MetaData, String, Table

assignments: Table = api.Assignment.__table__
courses: Table = api.Course.__table__
students: Table = api.Student.__table__
notebooks: Table = api.Notebook.__table__
cells: Table = api.BaseCell.__table__
grade_cells: Table = api.GradeCell.__table__
task_cells: Table = api.TaskCell.__table__
solution_cells: Table = api.SolutionCell.__table__
source_cells: Table = api.SourceCell.__table__
submissions: Table = api.SubmittedAssignment.__table__
submitted_notebooks: Table = api.SubmittedNotebook.__table__
grades: Table = api.Grade.__table__
comments: Table = api.Comment.__table__

# Each kind of cell, by its name in `cells.type`, and the table that holds the rest of it.
CELL_KINDS = {"GradeCell": grade_cells, "TaskCell": task_cells, "SolutionCell": solution_cells}
# The kinds of cell that have a row in these tables for every submission.
MARKED_KINDS = {grades: ("GradeCell", "TaskCell"), comments: ("SolutionCell", "TaskCell")}

extras = MetaData()

results = Table(
    "course_result",
    extras,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    # Digests of the submitted files, of the source, and of the key and limits.
    Column("content", String(128), nullable=False),
    Column("source", String(128), nullable=False),
    Column("basis", String(128), nullable=False),
    # The source has changed since this result.
    Column("outdated", Boolean, nullable=False),
    # The grader was at fault, so the next run tries again.
    Column("retry", Boolean, nullable=False),
    # How many grades these files gave: none if they were unreadable.
    Column("scored", Integer, nullable=False),
    Column("flags", JSON, nullable=False),
    Column("notes", JSON, nullable=False),
    Column("questions", JSON, nullable=False),
)

# A marker's work on cells that have left the source, kept in case they return.
shelf = Table(
    "course_shelved_mark",
    extras,
    Column("submission", String(32), primary_key=True),
    Column("notebook", String(128), primary_key=True),
    Column("cell", String(128), primary_key=True),
    Column("origin", String(32), primary_key=True),
    Column("marks", JSON, nullable=False),
)
