"""Runs nbgrader's own generation on an assignment, in memory and without running its code."""

import copy
import hashlib
import json
from collections import Counter
from fnmatch import fnmatch
from itertools import product
from pathlib import Path

import nbformat
from nbconvert.exporters import ResourcesDict
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import CheckCellMetadata, SaveCells
from traitlets.utils.importstring import import_item

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.release.assignment import Assignment
from course.instructor.release.notes import DropNotes
from course.instructor.release.questions import read_questions, read_solutions
from course.instructor.sandbox.course import data_used


def generate(folder: CourseFolder, name: str) -> Assignment:
    source = folder.path("source", name)
    masters, released, solutions, questions = {}, {}, {}, []
    content = hashlib.sha256()
    for path in folder.notebooks(name):
        try:
            notebook = _read(path)
            masters[path.stem], released[path.stem] = _convert(folder, name, path, notebook)
            questions += read_questions(path.stem, notebook)
        except Exception as error:
            cause = getattr(error, "message", error)
            raise CourseError(f"{path.relative_to(folder.root)}: {cause}") from error
        solutions[path.stem] = read_solutions(notebook)
        sources = [cell.source for cell in notebook.cells]
        content.update(json.dumps([path.name, sources, masters[path.stem]]).encode())

    for id, uses in Counter(question.id for question in questions).items():
        if uses > 1:
            raise CourseError(f"Two notebooks of {name} have a question {id}. Rename one.")
    files = _supporting_files(source, folder.coursedir.ignore)
    for relative, path in files.items():
        with path.open("rb") as file:
            content.update(relative.encode() + hashlib.file_digest(file, "sha256").digest())
    data = data_used(folder.notebooks(name))
    return Assignment(
        name, masters, released, solutions, files, data, questions, content.hexdigest()
    )


def _supporting_files(source: Path, ignore: list[str]) -> dict[str, Path]:
    """nbgrader's own search ignores nothing, notebooks included, in a path that has brackets."""
    patterns = [*ignore, "*.ipynb", ".ipynb_checkpoints"]
    found = {path.relative_to(source): path for path in sorted(source.rglob("*"))}
    return {
        relative.as_posix(): path
        for relative, path in found.items()
        if path.is_file() and not any(fnmatch(*pair) for pair in product(relative.parts, patterns))
    }


def _read(path: Path) -> NotebookNode:
    notebook = nbformat.convert(nbformat.reader.reads(path.read_text(encoding="utf-8-sig")), 4)
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    taken = set()
    for number, cell in enumerate(notebook.cells):
        # nbformat would make up a random id, and the release would differ each time.
        if "id" not in cell or cell.id in taken:
            cell.id = f"unnamed-{number}"
        taken.add(cell.id)
        cell.metadata.pop("execution", None)
    # What a run leaves here depends on the author's machine, and widget state can hold answers.
    notebook.metadata.pop("widgets", None)
    notebook.metadata.get("language_info", {}).pop("version", None)
    return notebook


def _convert(
    folder: CourseFolder, name: str, path: Path, source: NotebookNode
) -> tuple[NotebookNode, NotebookNode]:
    """The notebook where nbgrader would save its cells to the gradebook, and at the end."""
    converter = GenerateAssignment(coursedir=folder.coursedir, config=folder.config)
    resources = ResourcesDict(
        metadata={"name": path.stem, "path": str(path.parent)},
        nbgrader={"assignment": name, "notebook": path.stem, "student": "."},
    )
    notebook = master = copy.deepcopy(source)
    for step in (DropNotes, *converter.preprocessors):
        step = import_item(step) if isinstance(step, str) else step
        if issubclass(step, SaveCells):
            master = copy.deepcopy(notebook)
        elif step is CheckCellMetadata:
            # The preprocessor logs the cause and raises an error without it.
            MetadataValidator().validate_nb(notebook)
        else:
            notebook, resources = step(parent=converter).preprocess(notebook, resources)
    return master, notebook
