"""The import rules of docs/architecture.md."""

import ast
import sys

import pytest
from support import REPO, run

PACKAGE = REPO / "course"


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def offenders(paths, *forbidden):
    paths = list(paths)
    assert paths
    return [
        f"{path.relative_to(REPO)} imports {name}"
        for path in paths
        for name in imports(path)
        if any(f"{name}.".startswith(f"{each}.") for each in forbidden)
    ]


def test_the_student_half_needs_neither_the_instructor_half_nor_linux():
    student = (path for path in PACKAGE.rglob("*.py") if "instructor" not in path.parts[-5:])
    unix = ("fcntl", "resource", "pwd", "grp", "termios", "pty")
    assert offenders(student, "course.instructor", "nbgrader", "nbformat", *unix) == []


def test_no_step_imports_the_command_line():
    steps = (path for path in (PACKAGE / "instructor").rglob("*.py") if path.parent.name != "cli")
    assert offenders(steps, "course.instructor.cli", "typer") == []


def test_the_sandbox_imports_nothing_that_reads_a_solution_or_a_grade():
    private = (f"course.instructor.{name}" for name in ("release", "grade", "gradebook"))
    assert offenders((PACKAGE / "instructor/sandbox").rglob("*.py"), "nbgrader", *private) == []


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("course.instructor.cli", {"pandas", "numpy", "sklearn", "nbformat", "nbgrader"}),
        ("course.checks", {"sklearn", "plotly", "pooch", "nbformat", "nbgrader"}),
    ],
)
def test_start_up_loads_no_library_before_it_is_needed(module, heavy):
    loaded = run(sys.executable, "-c", f"import sys, {module}; print(*sys.modules)", cwd=REPO)
    assert heavy & set(loaded.split()) == set()
