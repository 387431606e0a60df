"""`course release`, on this repository and on small courses."""

import json
import shutil

import pytest
from support import REPO, cell, course, nbval, run, write_notebook

from course.errors import CourseError
from course.instructor.assignment.source import read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.release.step import release_all, released_files
from course.notebook.cells import read_notebook

FOLDER = CourseFolder(REPO)


def question(id, solution, checks=None, notes=""):
    checks = checks or f'checks.number("{id}")'
    test = f'from course import checks\n\nchecks.grade("{id}", {checks})'
    return [
        cell(f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", id=f"{id}-answer", solution=True),
        cell(test, id=id, grade=True, locked=True, points=2),
        cell(f"### BEGIN HIDDEN TESTS\n{notes}\n### END HIDDEN TESTS", "raw"),
    ]


def mistake(code):
    return f'[[mistake]]\nsays = "A slip."\ncode = "{code}"\n'


def small_course(root, *cells):
    write_notebook(root / "source/hw/hw.ipynb", list(cells))
    shutil.copy(REPO / "nbgrader_config.py", root)
    return root


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("name", FOLDER.assignments())
def test_the_committed_release_is_current(name):
    committed = contents(REPO / "release" / name)
    committed.pop("fingerprint.json", None)
    assert committed == released_files(read_assignment(FOLDER, name)), (
        f"run `course release {name}`"
    )


def test_the_release_has_nothing_that_the_source_lacks():
    assert sorted(path.name for path in (REPO / "release").iterdir()) == FOLDER.assignments()


def test_no_source_notebook_keeps_its_outputs():
    for path in (REPO / "source").glob("*/*.ipynb"):
        cells = json.loads(path.read_bytes())["cells"]
        assert not any(each.get("outputs") for each in cells), f"clear the outputs of {path.name}"


@pytest.mark.parametrize("part", ["project-proposal", "project-report"])
def test_the_projects_rubric_is_not_released(part):
    assignment = read_assignment(FOLDER, part)
    for name, source in assignment.sources.items():
        assert "MARK SCHEME" in json.dumps(source.to_json())
        assert "MARK SCHEME" not in json.dumps(assignment.handout.notebooks[name].to_json())


@pytest.mark.xdist_group("nbval")
def test_nbval_runs_the_lectures_and_the_project(runnable_course):
    """Each has the same code in source/ and release/, so one run stands for both."""
    for name in ("lectures", "project-proposal", "project-report"):
        shutil.copytree(REPO / "release" / name, runnable_course / name)
        for path in FOLDER.notebooks(name):
            written, released = (
                [x.source for x in read_notebook(each.read_bytes()).cells if x.kind == "code"]
                for each in (path, runnable_course / name / path.name)
            )
            assert written == released
    nbval(runnable_course)


def test_releasing_afresh_gives_the_same_bytes_and_matches_nbgraders_own(tmp_path):
    root = small_course(tmp_path, *question("a", "a = 0.5", notes=mistake("a = 2")))
    course("release", cwd=root)
    first = contents(root / "release/hw")
    assert set(first) == {"hw.ipynb", "fingerprint.json"}
    shutil.rmtree(root / ".keys")
    (root / "release/hw/hw.ipynb").rename(root / "release/hw/withdrawn.ipynb")
    course("release", "h", cwd=root / "source")
    assert contents(root / "release/hw") == first
    run("nbgrader", "generate_assignment", "hw", "--force", cwd=root)
    theirs = json.loads((root / "release/hw/hw.ipynb").read_bytes())
    assert theirs["cells"] == json.loads(first["hw.ipynb"])["cells"]


def test_checkpoints_stay_private_in_a_folder_with_brackets(tmp_path):
    root = small_course(tmp_path / "class [1]", *FIRST)
    write_notebook(root / "source/hw/.ipynb_checkpoints/hw-checkpoint.ipynb", FIRST)
    (root / "source/hw/table.txt").write_text("given")
    assert list(read_assignment(CourseFolder(root), "hw").files) == ["table.txt"]


def test_without_a_data_set_the_rest_is_released_and_it_is_named(tmp_path):
    root = small_course(tmp_path, *question("a", "a = 1"))
    load = cell('from course import datasets\nwine = datasets.load("wine")')
    write_notebook(root / "source/cellar/cellar.ipynb", [load, *question("b", "b = len(wine)")])
    output = course("release", cwd=root, env={"COURSE_DATA_DIR": str(tmp_path / "none")})
    assert "cellar needs data that is not on this machine: wine. Run `course data`" in output
    assert [path.name for path in (root / ".keys").glob("*.json")] == ["hw.json"]


FIRST = question("a", "a = 1", notes=mistake("a = 2"))
BUILDS = 'builds_on = "{}"'
AUTHORS_ERRORS = {
    "cannot tell mistake-1 of a from the solution": question(
        "a", "a = 1", notes=mistake("a = 1.0")
    ),
    "b comes out differently": FIRST + question("b", "b = a + 1"),
    "b cannot be answered": FIRST + question("b", "b = 1 / (a - 2)", notes=BUILDS.format("a")),
    "Give it a seed": question("a", "import random\na = random.random()"),
    "The solution fails in cell a-answer": question("a", "a = 1 / 0"),
    "fails its own check": question("a", "a = 'one'"),
    "not valid TOML": question("a", "a = 1", notes="hints = ["),
    "bad entry, hint": question("a", "a = 1", notes='hint = "x"'),
    "not an earlier question": question("a", "a = 1", notes=BUILDS.format("z")),
    "uses `len`": question("a", "a = abs", "checks.number(checks.call('a', len('ab')))"),
    "has no answer cell": FIRST[1:],
    "Duplicate grade id": FIRST + [FIRST[0] | {"id": "copy"}],
    "negative weight": question("a", "a = 1", 'checks.number("a", weight=-1)'),
}


@pytest.mark.parametrize("cause", AUTHORS_ERRORS)
def test_a_question_that_would_be_graded_wrongly_is_refused(cause, tmp_path):
    root = small_course(tmp_path, *AUTHORS_ERRORS[cause])
    with pytest.raises(CourseError, match=cause):
        list(release_all(CourseFolder(root), ["hw"]))
    assert not (root / "release").exists()


def test_what_was_generated_before_never_hides_a_change(tmp_path, monkeypatch):
    def handed_out():
        return released_files(read_assignment(CourseFolder(tmp_path), "hw"))["hw.ipynb"].decode()

    def configure(line):
        with (tmp_path / "nbgrader_config.py").open("a") as file:
            file.write(f"{line}\n")

    small_course(tmp_path, *question("a", "a = 1"))
    assert handed_out() == handed_out()
    small_course(tmp_path, cell("Read this.", "markdown"), *question("a", "a = 1"))
    assert "Read this." in handed_out()
    configure('c.ClearSolutions.code_stub = {"python": "# Yours"}')
    assert "# Yours" in handed_out()

    (tmp_path / "own_step.py").write_text(
        "import os\nfrom nbgrader.preprocessors import NbGraderPreprocessor\n"
        "class Greet(NbGraderPreprocessor):\n    def preprocess(self, nb, resources):\n"
        "        nb.cells[0].source = os.environ['GREETING']\n        return nb, resources\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    configure('c.GenerateAssignment.preprocessors.prepend(["own_step.Greet"])')
    for greeting in ("Good morning", "Good evening"):
        monkeypatch.setenv("GREETING", greeting)
        assert greeting in handed_out()


def test_a_second_release_of_several_notebooks_does_not_load_nbgrader(tmp_path):
    small_course(tmp_path, cell("Read this.", "markdown"))
    write_notebook(tmp_path / "source/next/next.ipynb", [cell("And this.", "markdown")])
    course("release", cwd=tmp_path)
    imports = course("release", cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "course.instructor.release.running" in imports and "nbgrader.converters" not in imports
