"""A step for `nbgrader generate_assignment`, which `nbgrader_config.py` names."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from course.errors import CourseError
from course.instructor.assignment.held_out import is_private
from course.instructor.assignment.points import fill_points
from course.instructor.assignment.private import Regions
from course.instructor.assignment.questions import is_notes
from course.instructor.config.folder import PRIVATE_PATTERNS, CourseFolder
from course.notebook.cells import from_json


class DropNotes(NbGraderPreprocessor):
    """It also fills in the points, so that nbgrader generates what `course release` does."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        folder = CourseFolder(Path(self.config.CourseDirectory.get("root", ".")), self.config)
        # `course release` runs this step too, without an exporter, and copies no such file.
        if isinstance(self.parent, Exporter):
            _refuse_to_copy_private_files(folder, Path(resources["metadata"]["path"]))
        pairs = zip(nb.cells, from_json(nb).cells, strict=True)
        nb.cells = [node for node, cell in pairs if not is_notes(cell)]
        filled = fill_points(from_json(nb).cells, Regions(folder))
        for node, cell in zip(nb.cells, filled, strict=True):
            node.source = cell.source
        return nb, resources


def _refuse_to_copy_private_files(folder: CourseFolder, source: Path) -> None:
    """nbgrader has copied them by now, and deletes what it wrote when a step fails."""
    names = (path.relative_to(source).as_posix() for path in source.rglob("*"))
    ignored = folder.option("CourseDirectory", "ignore", [])
    if set(ignored).isdisjoint(PRIVATE_PATTERNS) and any(map(is_private, names)):
        raise CourseError(
            f"nbgrader would hand out the private folder of {source.name}. Add this line to "
            f'nbgrader_config.py: c.CourseDirectory.ignore.append("{PRIVATE_PATTERNS[0]}")'
        )
