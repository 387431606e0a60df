"""Writes a student's folder in autograded/, which formgrader and the feedback pages read."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from course.instructor.assignment.source import Assignment
from course.instructor.files import write_whole
from course.instructor.grade.runs import Runs
from course.instructor.grade.submission import GradedSubmission
from course.instructor.gradebook.records import QuestionResult
from course.instructor.html.inert import make_inert
from course.instructor.submitted import RECEIPTS
from course.notebook.cells import Cell, Notebook
from course.notebook.outline import Role
from course.notebook.rebuilding import Rebuilt

# Formgrader serves autograded/, so of a student's other files only those that cannot run go there.
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


def write_autograded(target: Path, assignment: Assignment, done: GradedSubmission) -> None:
    """Each notebook is replaced in one step, and what an earlier submission left is removed."""
    notebooks = {f"{stem}.ipynb": each for stem, each in done.notebooks.items()}
    for path in target.iterdir() if target.is_dir() else ():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name not in notebooks:
            path.unlink()
    results = [answer.result for answer in done.grading.answers]
    for name, (rebuilt, runs) in notebooks.items():
        write_whole(target / name, _as_run(rebuilt, runs, results))
    cells = (cell for rebuilt, _ in notebooks.values() for cell in rebuilt.cells)
    prose = unquote("".join(cell.source for cell in cells if cell.kind == "markdown"))
    for name, path in done.files.items():
        is_picture = name.casefold().endswith(_PICTURES)
        # The source's files are the same for everyone, so only those that a page shows are copied.
        if name in RECEIPTS or (is_picture and (name not in assignment.files or name in prose)):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / name)


def _as_run(rebuilt: Rebuilt, runs: Runs, results: list[QuestionResult]) -> bytes:
    """The notebook as it ran, with each test's verdict as its last output."""
    verdicts = {each.id: each for each in results if each.notebook == rebuilt.outline.stem}
    counts = {cell: count for count, cell in enumerate(runs, start=1)}
    cells = []
    for place, cell in enumerate(rebuilt.cells):
        master = (
            cell.original.master if cell.original else Cell("", "", f"added-by-student-{place}")
        )
        own = cell.handed_in.attachments if cell.handed_in and cell.role is not Role.LOCKED else {}
        outputs = [
            each | {"execution_count": counts[cell]} if "execution_count" in each else each
            for each in (runs[cell].outputs if cell in runs else [])
        ]
        if cell.role is Role.TEST and cell in runs:
            data = {"text/plain": _verdict(verdicts[master.name])}
            outputs.append({"output_type": "display_data", "data": data, "metadata": {}})
        shown = replace(master, kind=cell.kind, source=cell.source, outputs=outputs)
        shown.attachments, shown.execution_count = master.attachments | own, counts.get(cell)
        cells.append(shown)
    notebook = Notebook(cells, rebuilt.outline.metadata).to_json()
    make_inert(notebook)
    return json.dumps(notebook).encode()


def _verdict(result: QuestionResult) -> str:
    points = "no score yet" if result.points is None else f"{result.points:g}"
    text = f"{str(result.status).capitalize()}: {points} of {result.max_points:g}. {result.message}"
    return text.strip()
