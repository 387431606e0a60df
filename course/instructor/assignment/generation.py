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
) -> tuple[Notebook, Notebook, bool]:
    """The master, the students' notebook, and whether none of the instructor's own code ran."""
    # Using a configuration changes it, and the next notebook would then seem to have another.
    config = copy.deepcopy(folder.config)
    converter = GenerateAssignment(coursedir=CourseDirectory(config=config), config=config)
    resources = ResourcesDict(
        metadata={"name": stem, "path": str(folder.path("source", assignment))},
        nbgrader={"assignment": assignment, "notebook": stem, "student": "."},
    )
    notebook = master = nbformat.from_dict(copy.deepcopy(source.to_json()))
    with chdir(folder.root):
        steps = [import_item(x) if isinstance(x, str) else x for x in converter.preprocessors]
        for step in steps:
            if issubclass(step, SaveCells):
                master = copy.deepcopy(notebook)
            elif step is CheckCellMetadata:
                # The preprocessor logs the cause and raises an error without it.
                MetadataValidator().validate_nb(notebook)
            elif step is not IncludeHeaderFooter:  # Their cells were read with the source.
                notebook, resources = step(parent=converter).preprocess(notebook, resources)
    is_stock = all(step.__module__.startswith(("nbgrader.", "course.")) for step in steps)
    return from_json(master), from_json(notebook), is_stock
