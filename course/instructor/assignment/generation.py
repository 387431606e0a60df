"""Runs nbgrader's own generation on a notebook, in memory. Importing this takes seconds."""

import copy
from contextlib import chdir

import nbformat
from nbconvert.exporters import ResourcesDict
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import CheckCellMetadata, IncludeHeaderFooter, SaveCells
from traitlets.utils.importstring import import_item

from course.instructor.config.folder import CourseFolder
from course.notebook.cells import Notebook, from_json


def generate(
    folder: CourseFolder, assignment: str, stem: str, source: Notebook
) -> tuple[Notebook, Notebook]:
    """The notebook without its solutions, and then without its hidden tests and schemes too."""
    converter = GenerateAssignment(
        coursedir=CourseDirectory(config=folder.config), config=folder.config
    )
    resources = ResourcesDict(
        metadata={"name": stem, "path": str(folder.path("source", assignment))},
        nbgrader={"assignment": assignment, "notebook": stem, "student": "."},
    )
    notebook = master = nbformat.from_dict(copy.deepcopy(source.to_json()))
    with chdir(folder.root):
        for step in converter.preprocessors:
            step = import_item(step) if isinstance(step, str) else step
            if issubclass(step, SaveCells):
                master = copy.deepcopy(notebook)
            elif step is CheckCellMetadata:
                # The preprocessor logs the cause and raises an error without it.
                MetadataValidator().validate_nb(notebook)
            elif step is not IncludeHeaderFooter:  # Their cells were read with the source.
                notebook, resources = step(parent=converter).preprocess(notebook, resources)
    return from_json(master), from_json(notebook)


def to_bytes(notebook: Notebook) -> bytes:
    return (nbformat.writes(nbformat.from_dict(notebook.to_json())) + "\n").encode()
