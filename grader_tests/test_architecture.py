"""The layers and import rules of docs/architecture.md."""

import ast
import re
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import REPO, run

# From the bottom up. A part may import only from the lines above its own.
LAYERS = """
    errors state verdict notebook theme deferred
    console datasets
    checks
    selfcheck
    cli
    instructor.files instructor.config
    instructor.sandbox instructor.html instructor.submitted instructor.starter
    instructor.assignment
    instructor.gradebook instructor.sample
    instructor.lms instructor.release
    instructor.collect
    instructor.grade instructor.roster instructor.export instructor.publish
    instructor.report instructor.site instructor.demo instructor.corrections instructor.similar
    instructor.verify instructor.marking instructor.returning instructor.gradescope
    instructor.cli
"""
LEVELS = {part: level for level, line in enumerate(LAYERS.splitlines()) for part in line.split()}


def module_of(path):
    return ".".join(path.relative_to(REPO).with_suffix("").parts).removesuffix(".__init__")


FILES = {module_of(path): path for path in (REPO / "course").rglob("*.py")}


def imported_by(module):
    """Also inside functions and for type checking, where a cycle could hide."""
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (each if each in FILES else node.module for each in members)


IMPORTS = {module: set(imported_by(module)) for module in FILES}


def part_of(module):
    found = re.match(r"course\.((?:instructor\.)?\w+)", module)
    return found[1] if found and found[1] != "instructor" else None


def libraries_of(*parts):
    chosen = [name for module in FILES if part_of(module) in parts for name in IMPORTS[module]]
    assert chosen
    return {name.partition(".")[0] for name in chosen} - {"course"}


def test_imports_go_down_the_layers():
    assert {part_of(module) for module in FILES} - {None} == LEVELS.keys()
    upwards = [
        f"{module} imports {name}"
        for module, names in IMPORTS.items()
        for name in names
        if part_of(name) not in (None, part_of(module))
        and LEVELS[part_of(name)] >= LEVELS[part_of(module)]
    ]
    assert upwards == []


def test_no_files_or_packages_import_each_other():
    def package(module):
        return module_of(FILES[module].with_name("__init__.py"))

    files = {module: names & FILES.keys() for module, names in IMPORTS.items()}
    assert len(list(TopologicalSorter(files).static_order())) == len(FILES)
    packages = {}
    for module, names in files.items():
        # A package's own modules serve its subpackages, and start them.
        others = {package(name) for name in names if not module.startswith(package(name))}
        inner = {each for each in others if each.startswith(package(module))}
        packages.setdefault(package(module), set()).update(others - inner)
    TopologicalSorter(packages).prepare()


def test_the_student_half_needs_neither_nbgrader_nor_linux():
    student = [part for part in LEVELS if not part.startswith("instructor")]
    unix = {"fcntl", "resource", "pwd", "grp", "termios", "pty"}
    assert libraries_of(*student) & {"nbgrader", "nbformat", *unix} == set()
    assert libraries_of("notebook") <= sys.stdlib_module_names


def test_only_the_gradebook_holds_sql():
    others = [part for part in LEVELS if part != "instructor.gradebook"]
    assert libraries_of(*others) & {"sqlite3", "sqlalchemy"} == set()
    statement = re.compile(r"\b(SELECT|INSERT|UPDATE|DELETE) ")
    holders = [name for name, path in FILES.items() if statement.search(path.read_text("utf-8"))]
    assert set(map(part_of, holders)) == {"instructor.gradebook"}


def test_no_step_imports_typer_and_the_sandbox_no_nbgrader():
    steps = [part for part in LEVELS if part.startswith("instructor") and "cli" not in part]
    assert "typer" not in libraries_of(*steps)
    assert "nbgrader" not in libraries_of("instructor.sandbox")


def test_every_imported_package_is_declared():
    listed = tomllib.loads((REPO / "pyproject.toml").read_text())["project"]["dependencies"]
    declared = {canonicalize_name(Requirement(each).name) for each in listed}
    owners = packages_distributions()
    own = {path.stem for path in FILES.values()}
    undeclared = [
        name
        for name in libraries_of(*LEVELS) - sys.stdlib_module_names - own
        if declared.isdisjoint(map(canonicalize_name, owners[name]))
    ]
    assert undeclared == []


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        (
            "course.instructor.cli",
            {"pandas", "numpy", "sklearn", "nbformat", "nbgrader", "pydantic"},
        ),
        ("course.instructor.grade.classroom", {"pandas", "numpy", "nbformat", "nbgrader"}),
        ("course.checks", {"sklearn", "plotly", "pooch", "nbformat", "nbgrader"}),
        ("course.instructor.grade.submission", {"sqlite3", "sqlalchemy"}),
    ],
)
def test_start_up_loads_no_library_before_it_is_needed(module, heavy):
    loaded = run(sys.executable, "-c", f"import sys, {module}; print(*sys.modules)", cwd=REPO)
    assert heavy & set(loaded.split()) == set()
