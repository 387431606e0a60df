"""Runs an assignment's own code: sets up a sandbox for it, and lists its solution's cells."""

import os
from pathlib import Path

from course import datasets
from course.errors import CourseError
from course.instructor.assignment.source import Assignment
from course.instructor.config import SETTINGS_FILE
from course.instructor.config.folder import CONFIG_FILE, STEPS, CourseFolder
from course.instructor.sandbox.job import Code, Job, Run
from course.instructor.sandbox.pool import Sandbox
from course.notebook.outline import Role


class HeldOutSandbox(Sandbox):
    """Every route to a run passes through here, so none can show a view or forget to use it."""

    def run_one(self, job: Job) -> Run:
        # This loads pandas, which should not hold up the start of the sandbox.
        from course.instructor.release.held_out import run_with_views

        return run_with_views(job, super().run_one)


def open_sandbox(
    assignments: list[Assignment],
    workers: int | None = None,
    confined: bool = True,
    user: int | None = None,
) -> Sandbox:
    """It warms up with the libraries and data that the assignments seem to use."""
    folder = assignments[0].folder
    located = {
        name: path for name in datasets.NAMES if (path := datasets.locate(name, folder.root))
    }
    located |= {name: path for each in assignments for name, path in each.own_data.items()}
    named = {name for each in assignments for name in each.named_data}
    own = (folder.database, CONFIG_FILE, SETTINGS_FILE, "attempts", ".git", folder.keys, ".")
    return HeldOutSandbox(
        limits=folder.settings.limits,
        workers=workers,
        imports=dict.fromkeys(name for each in assignments for name in _imports(each)),
        data={name: path for name, path in located.items() if name in named},
        spare_data=located,
        secret=[*map(folder.step, (*STEPS, "solution")), *(folder.root / each for each in own)],
        confined=confined,
        shared=shared_paths(folder),
        user=user,
    )


def solution_code(assignment: Assignment, stem: str) -> dict[str, Code]:
    """A notebook's code cells with the author's answers in, by nbgrader id or else cell id."""
    solutions = assignment.solutions[stem]
    return {
        cell.name or cell.id: Code(
            solutions.get(cell.name, cell.master.source), is_test=cell.role is Role.TEST
        )
        for cell in assignment.outlines[stem].cells
        if cell.kind == "code"
    }


def shared_paths(folder: CourseFolder) -> dict[str, Path]:
    paths = [(folder.root / Path(each).expanduser()) for each in folder.settings.readable]
    for path in paths:
        private = [folder.keys, folder.root / "attempts", *map(folder.step, STEPS)]
        if not path.exists():
            raise CourseError(f"course.toml lists {path} as readable, and there is no such folder.")
        if folder.root.is_relative_to(path.resolve()) or any(
            map(path.resolve().is_relative_to, private)
        ):
            raise CourseError(
                f"course.toml lists {path} as readable, and it holds solutions or students' work. "
                "Put the data in a folder of its own."
            )
    return {Path(os.path.relpath(path, folder.root)).as_posix(): path for path in paths}


def _imports(assignment: Assignment) -> list[str]:
    """What may be a module that the notebooks import, less the modules that lie beside them."""
    found = []
    for names in assignment.code:
        found += names.imports
        # These import a library behind the notebook's back.
        if "trendline" in names.keywords:
            found.append("statsmodels.api")
        if any(each.endswith((".plot", ".hist")) for each in names.attributes):
            found.append("matplotlib.pyplot")
    local = {Path(name.split("/")[0]).stem for name in assignment.files if name.endswith(".py")}
    return [name for name in found if name.partition(".")[0] not in local]
