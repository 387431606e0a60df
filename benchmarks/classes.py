"""Released, ungraded classes of simulated students, and copies of them for each grader."""

import json
import random
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook

from benchmarks.timing import seconds
from course.instructor.assignment.source import read_assignment
from course.instructor.config.folder import CONFIG_FILE, CourseFolder
from course.instructor.demo.stage import stage_demo
from course.instructor.files import write_whole

PLAIN = "diabetes"
SEED = 2027


@dataclass(frozen=True)
class Class:
    root: Path
    name: str

    @property
    def students(self) -> list[str]:
        return sorted(path.name for path in (self.root / "submitted").iterdir())

    def sample(self, size: int) -> list[str]:
        return sorted(random.Random(SEED).sample(self.students, size))

    def copy(self, only: Sequence[str] | None = None, configured: bool = True) -> "Class":
        copied = Class(Path(tempfile.mkdtemp(dir=self.root.parent)), self.name)
        shutil.copytree(self.root, copied.root, dirs_exist_ok=True)
        for student in set(self.students) - set(self.students if only is None else only):
            shutil.rmtree(copied.root / "submitted" / student)
        if not configured:
            (copied.root / CONFIG_FILE).unlink(missing_ok=True)
        return copied

    def scores(self) -> dict[tuple[str, str], float]:
        """The automatic points in nbgrader's gradebook, by student and cell."""
        with Gradebook(f"sqlite:///{self.root / 'gradebook.db'}") as gradebook:
            return {
                (submission.student_id, grade.name): grade.auto_score or 0
                for submission in gradebook.assignment_submissions(self.name)
                for notebook in submission.notebooks
                for grade in notebook.grades
            }


def make_class(homework: str, size: int, scratch: Path) -> Class:
    root = Path(tempfile.mkdtemp(dir=scratch))
    if homework == PLAIN:
        made = _plain_class(size, root)
    else:
        made = Class(root, stage_demo(homework, size, SEED, root).assignment.name)
    seconds(root, "course", "release", made.name)
    return made


def _plain_class(size: int, root: Path) -> Class:
    """Each student leaves about one answer in twelve as it was handed out."""
    shutil.copytree(Path(__file__).with_name("plain"), root, dirs_exist_ok=True)
    folder = CourseFolder(root)
    assignment = read_assignment(folder, PLAIN)
    released, solutions = assignment.handout.notebooks[PLAIN].to_json(), assignment.solutions[PLAIN]
    rng = random.Random(SEED)
    for student in (f"sim{number:04}" for number in range(size)):
        cells = [
            {**cell, "source": f"# Answered by {student}\n{solutions[cell['id']]}"}
            if cell["id"] in solutions and rng.random() > 1 / 12
            else cell
            for cell in released["cells"]
        ]
        path = folder.path("submitted", PLAIN, student) / f"{PLAIN}.ipynb"
        write_whole(path, json.dumps({**released, "cells": cells}).encode())
    return Class(root, PLAIN)
