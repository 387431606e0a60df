"""What `nbgrader_config.py` adds to `nbgrader generate_feedback` and `nbgrader export`."""

from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import NbGraderPreprocessor

from course.instructor.assignment.source import read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.results import graded_assignments, read_results
from course.instructor.report.shown import shown_cells
from course.notebook.cells import from_json


class KeepPrivate(NbGraderPreprocessor):
    """Leaves on nbgrader's pages only what ours would show."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        names = resources["nbgrader"]
        assignment = read_assignment(CourseFolder(Path.cwd(), self.config), names["assignment"])
        shown = shown_cells(assignment, names["notebook"], from_json(nb), names["student"])
        nb.cells = [from_dict(cell.to_json()) for cell, _ in shown]
        return nb, resources


class CurrentExport(CsvExportPlugin):
    """Brings penalties in line with `course.toml` first, and says which scores are not final."""

    def export(self, gradebook: Any) -> None:
        gradebook.db.rollback()
        folder = CourseFolder(Path.cwd(), self.config)
        for name in graded_assignments(folder):
            results = read_results(folder, name)
            if ids := [
                each.student for each in results if each.standing not in ("graded", "missing")
            ]:
                self.log.warning(
                    "%s is not final for %s. See `course status`.", name, ", ".join(ids)
                )
        super().export(gradebook)
