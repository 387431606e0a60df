"""A step for `nbgrader generate_feedback`, which `nbgrader_config.py` names."""

from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader.preprocessors import NbGraderPreprocessor

from course.instructor.assignment.source import read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.report.shown import shown_cells
from course.notebook.cells import from_json


class KeepPrivate(NbGraderPreprocessor):
    """Leaves on nbgrader's pages only what ours would show."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        names = resources["nbgrader"]
        assignment = read_assignment(CourseFolder(Path.cwd(), self.config), names["assignment"])
        shown = shown_cells(assignment, names["notebook"], from_json(nb))
        nb.cells = [from_dict(cell.to_json()) for cell, _ in shown]
        return nb, resources
