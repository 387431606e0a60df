"""A step for `nbgrader generate_assignment`, which `nbgrader_config.py` names."""

from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from course.instructor.assignment.questions import is_notes
from course.notebook.cells import from_json


class DropNotes(NbGraderPreprocessor):
    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        pairs = zip(nb.cells, from_json(nb).cells, strict=True)
        nb.cells = [node for node, cell in pairs if not is_notes(cell)]
        return nb, resources
