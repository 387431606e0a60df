from dataclasses import dataclass
from pathlib import Path

import pytest
from support import HOMEWORK, REPO, course

from course.instructor.assignment.source import Assignment, read_assignment
from course.instructor.config.folder import CourseFolder


@dataclass
class Staged:
    root: Path
    name: str
    output: str


@pytest.fixture(
    scope="package",
    params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in HOMEWORK],
)
def assignment(request) -> Assignment:
    return read_assignment(CourseFolder(REPO), request.param)


@pytest.fixture(scope="package")
def demo(assignment, tmp_path_factory) -> Staged:
    """A course folder in which the demo has recorded the key afresh and graded a class."""
    origin = tmp_path_factory.mktemp("homework") / "origin"
    course("init", origin, cwd=origin.parent)
    root = origin.with_name("demo")
    output = course("demo", assignment.name, "--students", 8, "--dir", root, cwd=origin)
    return Staged(root, assignment.name, output)
