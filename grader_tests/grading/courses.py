"""A small course with one homework in two forms: plain asserts, and the course's checks."""

import copy
import json
import sqlite3
from contextlib import closing

from nbgrader.api import Gradebook
from support import cell, write_notebook

from course.instructor.assignment.source import read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.results import read_results

ANSWERS = {
    "q1-answer": "total = sum(prices)",
    "q2-answer": "def mean(values):\n    return sum(values) / len(values)",
    # It needs the second answer and spoils the first, so the order of cells matters.
    "q3-answer": "spread = max(prices) - mean(prices)\ntotal = None",
}
# Each sum of these points names one set of questions. The written ones add 8 and 16.
POINTS = {"q1": 1, "q2": 2, "q3": 4}
FULL = 7
HIDDEN = "{}\n### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS\n{}"
CHECK = "from course import checks\n\nchecks.grade(\n    '{}',\n    {},"
TESTS = {
    "plain": {
        "q1": HIDDEN.format(
            "assert total > 0\nassert total < 99", "assert total == 30, 'SECRET'", ""
        ),
        "q2": HIDDEN.format("assert mean([1, 3]) == 2", "assert math.isclose(mean([7]), 7)", ""),
        "q3": HIDDEN.format("assert spread > 0", "assert spread == 8", "globals().get('credit')"),
    },
    "checked": {
        name: HIDDEN.format(CHECK.format(name, visible), f"    {hidden},", ")")
        for name, visible, hidden in [
            ("q1", "checks.number('total')", "checks.count('total')"),
            (
                "q2",
                "checks.number(checks.call('mean', [1, 3]))",
                "checks.number(checks.call('mean', [7, 1, 1]))",
            ),
            ("q3", "checks.number('spread')", "checks.count('spread')"),
        ]
    },
}
NOTES = {
    "q2": '[[mistake]]\nsays = "That is the sum."\npoints = 0.5\n'
    'code = "def mean(values): return sum(values)"',
    "q3": 'builds_on = "q2"',
}
PROMPTS = {
    "q1": "## Question 1\n\nAdd up the prices in `total`.",
    "q2": "## Question 2\n\nWrite a function `mean` of a list.",
    "q3": "## Question 3\n\nHow far above the mean is the dearest item? Call it `spread`.",
}


def solution(text):
    return f"### BEGIN SOLUTION\n{text}\n### END SOLUTION"


def homework(form):
    cells = [
        cell("# Prices\n\nA shop's takings.", "markdown", id="title", locked=True),
        cell(
            "import math\nprices = [2, 4, 9]\nprices = [2 * p for p in prices]",
            id="setup",
            locked=True,
        ),
    ]
    for name, points in POINTS.items():
        cells += [
            cell(PROMPTS[name], "markdown", id=f"{name}-prompt", locked=True),
            cell(solution(ANSWERS[f"{name}-answer"]), id=f"{name}-answer", solution=True),
            cell(TESTS[form][name], id=name, grade=True, locked=True, points=points),
        ]
        if form == "checked" and name in NOTES:
            cells.append(cell(HIDDEN.format("", NOTES[name], "").strip(), "raw"))
    return [
        *cells,
        cell("## Question 4\n\nWhy do prices differ?", "markdown") | {"id": "q4-prompt"},
        cell("Costs differ.", "markdown", id="q4", grade=True, solution=True, points=8),
        cell(
            "## Question 5\n\nAdvise the shop.",
            "markdown",
            id="q5",
            task=True,
            locked=True,
            points=16,
        ),
        cell("*Write your answer here.*", "markdown") | {"id": "q5-answer"},
    ]


class Work:
    """A student's copy of a released notebook. Each edit returns it, so that edits chain."""

    def __init__(self, notebook):
        self.notebook = json.loads(json.dumps(notebook))
        self.cells = self.notebook["cells"]

    def place(self, id):
        return [each.get("id") for each in self.cells].index(id)

    def __getitem__(self, id):
        return self.cells[self.place(id)]

    def write(self, id, source):
        self[id]["source"] = source
        return self

    def solve(self):
        for id, source in ANSWERS.items():
            self.write(id, source)
        return self

    def add(self, after, source, kind="code"):
        return self.insert(after, cell(source, kind))

    def insert(self, after, new):
        self.cells.insert(self.place(after) + 1, new | {"id": f"new-{len(self.cells)}"})
        return self

    def duplicate(self, id, source=None, after=None):
        """As JupyterLab does it: the copy has the same metadata and a new id."""
        twin = copy.deepcopy(self[id])
        return self.insert(after or id, twin | {"source": source or twin["source"]})

    def split(self, id, line):
        lines = self[id]["source"].splitlines()
        return self.duplicate(id, "\n".join(lines[line:])).write(id, "\n".join(lines[:line]))

    def delete(self, *ids):
        for id in ids:
            self.cells.remove(self[id])
        return self

    def move(self, id, after):
        moved = self.cells.pop(self.place(id))
        self.cells.insert(self.place(after) + 1, moved)
        return self

    def retype(self, id, kind):
        self[id]["cell_type"] = kind
        return self

    def each(self, change):
        for each in self.cells:
            change(each)
        return self

    def strip(self, ids=False):
        self.each(lambda each: each.update(metadata={}))
        return self.each(lambda each: each.pop("id", None)) if ids else self

    def encode(self, encoding="utf-8"):
        return json.dumps(self.notebook, indent=1, ensure_ascii=False).encode(encoding)


class Homework:
    """One assignment in a course folder of its own."""

    def __init__(self, root, form="plain", limits="", cells=None):
        self.root, self.name, self.file = root, "ps1", "ps1.ipynb"
        self.source = root / "source" / "ps1"
        write_notebook(self.source / self.file, cells or homework(form))
        (root / "course.toml").write_text(f"[limits]\n{limits}\n")
        self.released = read_assignment(self.folder, self.name).handout.notebooks["ps1"].to_json()

    @property
    def folder(self):
        return CourseFolder(self.root)

    def blank(self):
        return Work(self.released)

    def solved(self):
        return self.blank().solve()

    def submitted(self, student):
        return self.root / "submitted" / student / self.name

    def autograded(self, student):
        return self.root / "autograded" / student / self.name / self.file

    def hand_in(self, student, work):
        """`work` is a notebook, its bytes, or several files by name."""
        self.submitted(student).mkdir(parents=True, exist_ok=True)
        for name, content in (work if isinstance(work, dict) else {self.file: work}).items():
            path = self.submitted(student) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if callable(content):
                content(path)
            else:
                path.write_bytes(content.encode() if hasattr(content, "encode") else content)

    def results(self):
        return {result.student: result for result in read_results(self.folder, self.name)}

    def mark(self, student, id, points, comment=None):
        """As formgrader does it."""
        with Gradebook(f"sqlite:///{self.folder.database}") as book:
            found = book.find_grade(id, "ps1", self.name, student)
            found.manual_score = points
            found.needs_manual_grade = points is None and found.auto_score is None
            if comment:
                book.find_comment(id, "ps1", self.name, student).manual_comment = comment
            book.db.commit()

    def sql(self, statement):
        with closing(sqlite3.connect(self.root / "gradebook.db")) as db, db:
            return db.execute(statement).fetchall()

    def grades(self):
        """All that the gradebook says of each grade, without its random ids."""
        return self.sql(
            "SELECT student_id, base_cell.name, auto_score, manual_score, needs_manual_grade "
            "FROM grade JOIN base_cell ON base_cell.id = cell_id "
            "JOIN submitted_notebook AS work ON work.id = grade.notebook_id "
            "JOIN submitted_assignment AS submission ON submission.id = work.assignment_id "
            "ORDER BY 1, 2"
        )


def question(result, id):
    return next(each for each in result.questions if each.id == id)
