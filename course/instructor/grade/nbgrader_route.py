"""Sends `nbgrader autograde` and formgrader's Autograde button through `course grade`."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, NbGraderException

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.grade.classroom import grade_class


class ConfinedGrading(NotebookExporter):
    """Named as `Autograde.exporter_class`, it grades the class and leaves nbgrader nothing to do.

    A preprocessor would come too late. Before the first one runs, nbgrader has deleted the last
    good result, followed links in the submission, dropped renamed or unreadable notebooks, and
    given up on a course that has no gradebook yet.
    """

    def __init__(self, parent: Autograde, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        parent.assignments = {}
        try:
            _grade(parent)
        except CourseError as error:
            parent.log.error(str(error))
            raise NbGraderException(str(error)) from None

    def from_notebook_node(self, *args: Any, **options: Any) -> Any:
        raise NbGraderException("A notebook was about to run unconfined. Use `course grade`.")


def _grade(converter: Autograde) -> None:
    wanted = converter.coursedir
    folder = CourseFolder(Path(wanted.root), converter.config)

    def chosen(student: str) -> bool:
        return _fits(student, wanted.student_id)

    names = [name for name in folder.assignments() if _fits(name, wanted.assignment_id)]
    for name in names or [folder.assignment(wanted.assignment_id)]:
        for result in grade_class(folder, name, force=converter.force, chosen=chosen):
            if chosen(result.student):
                score = "no score" if result.score is None else f"{result.score:g}"
                converter.log.info("%s, %s: %s (%s)", name, result.student, score, result.standing)
                for flag in result.flags:
                    converter.log.warning("%s: %s", result.student, flag.text)


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)
