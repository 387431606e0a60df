"""Grades one submission: finds its notebooks, rebuilds them, runs them confined and scores them."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from course.checks.key import Key
from course.instructor.assignment.source import Assignment
from course.instructor.grade.doubts import Runs
from course.instructor.grade.scoring import score
from course.instructor.gradebook.records import Flag, Grading
from course.instructor.sandbox.job import Code, Job
from course.instructor.sandbox.pool import Sandbox
from course.instructor.submitted import Inventory
from course.notebook.cells import read_notebook
from course.notebook.finding import Found, find_notebooks
from course.notebook.outline import Role
from course.notebook.rebuilding import Rebuilt, rebuild

# Below this share of the released lines, a notebook that earns nothing may be the wrong one.
_FAMILIAR = 0.5


class GraderFault(Exception):
    """The submission could not be graded, through no fault of the student's."""


@dataclass
class GradedSubmission:
    grading: Grading
    # Whether work may be lost in a file that cannot be read.
    damaged: bool = False
    # Each notebook as it ran, and the files that lay beside it.
    notebooks: dict[str, tuple[Rebuilt, Runs]] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)


def grade_submission(
    assignment: Assignment, key: Key, inventory: Inventory, sandbox: Sandbox
) -> GradedSubmission:
    own = {name: path for name, path in inventory.files.items() if name not in assignment.files}
    found = find_notebooks(own, list(assignment.outlines.values()), inventory.refused)
    grading = Grading(inventory.digest, inventory.timestamp, notes=found.notes)
    grading.flags = [Flag(text) for text in found.flags]
    done = GradedSubmission(grading, found.damaged, files=_files(assignment, inventory, found))
    if found.damaged and not any(chosen.work for chosen in found.chosen.values()):
        return done

    for stem, outline in assignment.outlines.items():
        cells, runs = [], {}
        if chosen := found.chosen.get(stem):
            cells = (
                found.cells.get(chosen.file) or read_notebook(own[chosen.file].read_bytes()).cells
            )
        rebuilt = rebuild(outline, cells)
        if chosen:
            running = [cell for cell in rebuilt.cells if cell.runs]
            code = [Code(cell.source, is_test=cell.role is Role.TEST) for cell in running]
            run = sandbox.run_one(Job(stem, code, done.files))
            if run.fault:
                raise GraderFault(run.fault)
            runs = dict(zip(running, run.cells, strict=True))
            grading.notes += rebuilt.notes + run.notes
        answers = score(grading, rebuilt, runs, key)
        done.notebooks[stem] = rebuilt, runs
        if chosen and chosen.likeness < _FAMILIAR and not any(a.result.points for a in answers):
            doubt = f"{chosen.file} has little of {stem}.ipynb's text. It may be another notebook."
            grading.flags.append(Flag(doubt))
    return done


def _files(assignment: Assignment, inventory: Inventory, found: Found) -> dict[str, Path]:
    """The student's files, and the source's, which replace them unless they are editable."""
    editable = assignment.folder.option("Autograde", "exclude_overwriting", {})
    kept = inventory.files.keys() & set(editable.get(assignment.name, []))
    given = {name: path for name, path in assignment.run_files.items() if name not in kept}
    # Code may run or read a notebook by its name in the source.
    given |= {f"{stem}.ipynb": inventory.files[each.file] for stem, each in found.chosen.items()}
    folders = {str(parent) for name in given for parent in PurePosixPath(name).parents}
    return {
        name: path
        for name, path in inventory.files.items()
        if name not in folders and given.keys().isdisjoint(map(str, PurePosixPath(name).parents))
    } | given
