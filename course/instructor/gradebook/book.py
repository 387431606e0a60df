"""One assignment's rows, in nbgrader's tables and in ours."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from functools import cached_property
from sqlite3 import Connection, Cursor, Row
from typing import Any

from course.instructor.gradebook.database import insert
from course.instructor.gradebook.records import CellKey, Entry, Mark, Worth

# nbgrader's tables hold an interval as the moment that long after this one.
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
NEW_ID = "lower(hex(randomblob(16)))"
# Tables that every statement of a `Book` may name. A copy is one student's copy of one notebook.
_OURS = """
    WITH our_notebook AS NOT MATERIALIZED (
        SELECT notebook.* FROM notebook JOIN assignment ON assignment.id = assignment_id
        WHERE assignment.name = :assignment),
    our_cell AS NOT MATERIALIZED (
        SELECT base_cell.*, our_notebook.name AS notebook
        FROM our_notebook JOIN base_cell ON notebook_id = our_notebook.id),
    our_work AS NOT MATERIALIZED (
        SELECT work.* FROM assignment JOIN submitted_assignment AS work
        ON work.assignment_id = assignment.id WHERE assignment.name = :assignment {students}),
    our_copy AS NOT MATERIALIZED (
        SELECT copy.*, student_id, our_notebook.name AS notebook
        FROM our_work CROSS JOIN our_notebook CROSS JOIN submitted_notebook AS copy
        ON copy.assignment_id = our_work.id AND copy.notebook_id = our_notebook.id),
    our_member AS NOT MATERIALIZED (
        SELECT student_id, submission FROM course_member WHERE assignment = :assignment {students})
"""


class Book:
    """With `students`, it sees and changes only their rows."""

    def __init__(
        self, db: Connection, assignment: str, students: Collection[str] | None = None
    ) -> None:
        self.db, self.assignment, self.students = db, assignment, students
        self._values = {f"s{at}": student for at, student in enumerate(students or ())}
        only = f"AND student_id IN ({', '.join(f':{name}' for name in self._values)})"
        self._ours = _OURS.format(students="" if students is None else only)

    def run(self, statement: str, **values: Any) -> Cursor:
        values |= self._values | {"assignment": self.assignment}
        return self.db.execute(self._ours + statement, values)

    def by_student(self, statement: str) -> dict[str, Row]:
        return {row["student_id"]: row for row in self.run(statement)}

    def by_cell(self, table: str, order: str) -> dict[str, dict[CellKey, list[Row]]]:
        """The answers or the marks of the cells that are in the source."""
        found: dict[str, dict[CellKey, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in self.run(f"""
            SELECT student_id, notebook, name, own.* FROM our_member JOIN {table} AS own
            USING (submission) JOIN course_cell ON course_cell.id = cell WHERE in_source
            ORDER BY {order}"""):
            found[row["student_id"]][row["notebook"], row["name"]].append(row)
        return found

    @cached_property
    def id(self) -> str | None:
        row = self.run("SELECT id FROM assignment WHERE name = :assignment").fetchone()
        return row and row["id"]

    def worth(self) -> dict[CellKey, Worth]:
        rows = self.run("""
            SELECT notebook, name, max(coalesce(graded.max_score, task.max_score)) AS points,
                max(type != 'GradeCell') FROM our_cell LEFT JOIN grade_cells AS graded USING (id)
            LEFT JOIN task_cells AS task USING (id) GROUP BY 1, 2 HAVING points IS NOT NULL""")
        return {(notebook, name): Worth(points, bool(by)) for notebook, name, points, by in rows}

    def source_cells(self) -> dict[CellKey, str]:
        rows = self.run("""
            SELECT our_notebook.name, source_cell.name, source FROM our_notebook
            JOIN source_cell ON notebook_id = our_notebook.id""")
        return {(notebook, name): source for notebook, name, source in rows}

    def entries(self) -> dict[str, dict[CellKey, Entry]]:
        """The live points and comments, by student."""
        found: dict[str, dict[CellKey, Entry]] = defaultdict(lambda: defaultdict(Entry))
        for table in ("grade", "comment"):
            for row in self.run(f"""
                SELECT student_id, notebook, name, own.* FROM our_copy
                CROSS JOIN base_cell ON base_cell.notebook_id = our_copy.notebook_id
                CROSS JOIN {table} AS own
                ON own.cell_id = base_cell.id AND own.notebook_id = our_copy.id"""):
                entry = found[row["student_id"]][row["notebook"], row["name"]]
                if table == "grade":
                    entry.grade_row, entry.automatic = row["id"], row["auto_score"]
                    entry.mark = Mark(row["manual_score"], row["extra_credit"])
                    entry.waiting = bool(row["needs_manual_grade"])
                else:
                    entry.comment_row = row["id"]
                    entry.mark = entry.mark._replace(comment=row["manual_comment"] or None)
        return found

    def cell_ids(self) -> dict[CellKey, int]:
        """Our lasting id for each of the cells in nbgrader's tables."""
        known = (
            "SELECT notebook, name{} FROM course_cell WHERE assignment = :assignment AND in_source"
        )
        self.run(f"""
            INSERT INTO course_cell (assignment, notebook, name, in_source)
            SELECT DISTINCT :assignment, notebook, name, 1 FROM our_cell
            WHERE (notebook, name) NOT IN ({known.format("")})""")
        return {(notebook, name): id for notebook, name, id in self.run(known.format(", id"))}

    def submission_id(self, student: str) -> int:
        owner = {"assignment": self.assignment, "student_id": student}
        query = "SELECT submission FROM course_member WHERE assignment = ? AND student_id = ?"
        if row := self.db.execute(query, list(owner.values())).fetchone():
            return int(row[0])
        submission = insert(self.db, "course_submission", retry=False)
        insert(self.db, "course_member", **owner, submission=submission)
        return submission

    def add_missing_rows(self) -> None:
        """nbgrader expects every submission to have a row for every grade and every comment."""
        self.run(f"""
            INSERT OR IGNORE INTO submitted_notebook (id, assignment_id, notebook_id, flagged)
            SELECT {NEW_ID}, our_work.id, our_notebook.id, 0 FROM our_work, our_notebook""")
        for table, column, value, other in (
            ("grade", "needs_manual_grade", "1", "SolutionCell"),
            ("comment", "auto_comment", "NULL", "GradeCell"),
        ):
            self.run(f"""
                INSERT OR IGNORE INTO {table} (id, notebook_id, cell_id, {column})
                SELECT {NEW_ID}, our_copy.id, base_cell.id, {value}
                FROM our_copy JOIN base_cell USING (notebook_id) WHERE type != '{other}'""")


def parse_time(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC) if stored else None


def format_time(moment: datetime | None) -> str | None:
    """As nbgrader's tables hold a time in UTC."""
    return moment and moment.replace(tzinfo=None).isoformat(" ", "microseconds") or None
