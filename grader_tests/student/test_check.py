"""`course check` on one homework as many students left it."""

import re
import shutil
from pathlib import Path

import pytest
from publish.helpers import RIGHT, WRONG, answered, homework, make_course, read_cells
from support import cell, course, write_notebook

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.grade.classroom import grade_class
from course.notebook import CARD_TYPE
from course.selfcheck.handout import notebooks_to_check
from course.selfcheck.review import QuestionState, Review


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = CourseFolder(make_course(tmp_path_factory.mktemp("check")))
    given = cell("typical", id="given", locked=True)
    write_notebook(root.path("source", "hw2-later") / "hw2-later.ipynb", homework(extra=[given]))
    course("release", "hw1", "hw2", cwd=root.root)
    return root.path("release", "hw1-averages")


@pytest.fixture(scope="module")
def blank(folder):
    return read_cells(folder / "hw1-averages.ipynb")


def by_notebook(output):
    parts = re.split(r"^(\S+)\.ipynb\n", output, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@pytest.fixture(scope="module")
def sound(folder, blank):
    """Each of these passes, or the command's exit status fails the fixture."""
    (folder / "tools.py").write_text("def mean(values): return values.mean()")
    (folder / "mine.csv").write_text("a\n1\n")
    habits = [
        "%pip install no-such-package\n%matplotlib inline\n!echo hello",
        "import pandas as pd, matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
        "pd.read_csv('mine.csv'), pd.read_csv(datasets.path('cars')), 'stat'",
        "import os\nos.write(1, b'not JSON')",
    ]
    solved = answered(blank, "from tools import mean\ntypical = mean(tips.tip)")
    solved[-1] = solved[-1] | {"source": "Because."}
    path = write_notebook(
        folder / "solved.ipynb", [*map(cell, habits[:1]), *solved, *map(cell, habits[1:])]
    )
    path.write_text(path.read_text(), encoding="utf-8-sig")
    stub = cell("raise NotImplementedError()", id="a", solution=True)
    tests = [cell(f"assert {fact}", id=fact, grade=True, points=1) for fact in ("True", "x")]
    write_notebook(folder.parent / "plain.ipynb", [tests[0], stub, tests[1]])
    return by_notebook(
        course("check", "solved.ipynb", "../hw2-later", "../plain.ipynb", cwd=folder)
    )


@pytest.fixture(scope="module")
def broken(folder, blank):
    outside = folder.parent / "extra.csv"
    outside.write_text("a\n1\n")
    inside = folder / "here.csv"
    inside.write_text("a\n1\n")
    passed = {"output_type": "execute_result", "data": {CARD_TYPE: {"state": "right"}}}
    late = [each | {"outputs": [passed]} if each["id"] == "q1" else each for each in blank]
    reads = [cell(f"open({name!r}).read()") for name in ("../extra.csv", str(inside))]
    lookup = cell("import socket\nsocket.getaddrinfo('127.0.0.1', 80)")
    endless = (
        "while True:\n    try:\n        sum(range(9))\n    except BaseException:\n        pass"
    )
    stoppers = [endless, "import os\nos._exit(0)", "exit()", "input()", "1 +"]
    notebooks = {
        "order": [*answered(late, "typical = total / 244"), cell("total = tips.tip.sum()")],
        "deleted": [each for each in blank if each["id"] not in ("q1-answer", "q1", "q2-answer")],
        "moved": [*blank[:3], blank[4], blank[3], *blank[5:]],
        "outside": [*reads, lookup],
        "stopped": [*map(cell, stoppers), *answered(blank, RIGHT)],
    }
    for name, cells in notebooks.items():
        write_notebook(folder / f"{name}.ipynb", cells)
    (folder / "conflict.ipynb").write_text("{\n<<<<<<< HEAD\n")
    (folder / "empty.ipynb").write_text("")
    names = [f"{name}.ipynb" for name in ("conflict", "empty", *notebooks)]
    return by_notebook(course("check", "--timeout", 10, *names, cwd=folder, ok=False))


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("solved", "1 right, 1 written, no problems."),
        ("../hw2-later/hw2-later", "2 not attempted, no problems."),
        ("../plain", "1 right, 1 not attempted, no problems."),
    ],
)
def test_right_and_unattempted_work_pass(sound, name, summary):
    assert summary in sound[name]


def test_a_wrong_answer_fails_with_its_explanation(folder, blank):
    write_notebook(folder / "hw1-averages.ipynb", answered(blank, WRONG))
    output = course("check", cwd=folder.parent, ok=False)
    assert re.search(r"q1 +wrong +That is the median", output)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("order", "uses `total`, which is only defined further down, in cell 8"),
        ("order", "q1 passed when you last ran its check"),
        ("deleted", "The cell q1-answer has been deleted"),
        ("deleted", "The cell q1 has been deleted"),
        ("deleted", "your answer to q2 has been deleted"),
        ("moved", "q1 has been moved above q1-answer"),
        ("outside", "extra.csv, which is outside the notebook's folder"),
        ("outside", 'a path that only your computer has. Write "here.csv"'),
        ("outside", "grading has no network"),
        ("stopped", "Cell 1 (`while True:`) was still running after 10 seconds"),
        ("stopped", "Cell 2 (`import os`) ended Python itself"),
        ("stopped", "Cell 3 (`exit()`) calls exit()"),
        ("stopped", "Cell 4 (`input()`) waits for typed input"),
        ("stopped", "Cell 5 (`1 +`) fails with SyntaxError"),
        ("stopped", "1 right, 1 not attempted, 5 to fix."),
        ("conflict", "conflict markers"),
        ("empty", "not a whole notebook"),
    ],
)
def test_what_would_cost_points_is_named(broken, name, message):
    assert message in broken[name]


def test_a_notebook_outside_its_folder_is_not_called_sound(blank, tmp_path):
    write_notebook(tmp_path / "strayed.ipynb", answered(blank, RIGHT))
    output = course("check", "strayed.ipynb", cwd=tmp_path, ok=False)
    assert "1 unchecked" in output
    assert "no problems" not in output


@pytest.mark.parametrize("states", [["right", "wrong"], ["right", "unchecked"]])
def test_only_sound_work_has_no_problems(states):
    found = Review([QuestionState("q", state) for state in states])
    assert not found.is_sound and "no problems" not in found.summary


def test_a_short_name_finds_its_homework(folder, monkeypatch):
    for place in (folder.parent, folder):
        monkeypatch.chdir(place)
        assert [path.name for path in notebooks_to_check([Path("hw2")])] == ["hw2-later.ipynb"]
        with pytest.raises(CourseError, match="any of hw1-averages, hw2-later"):
            notebooks_to_check([Path("hw")])


def test_a_mistyped_name_is_explained(tmp_path):
    assert "There is no hw9.ipynb" in course("check", "hw9.ipynb", cwd=tmp_path, ok=False)


def test_it_finds_the_notebook_and_the_answers_that_the_grader_does(folder, blank, tmp_path):
    root = shutil.copytree(folder.parent.parent, tmp_path / "course")
    retyped = cell(RIGHT, "markdown", id="q1-answer", solution=True)
    works = {
        "retyped": [*blank[:3], retyped, *blank[4:]],
        "below": [*blank[:5], cell(RIGHT), *blank[5:]],
        "comment": [*answered(blank, RIGHT), cell("# Because.")],
    }
    for student, cells in works.items():
        mine = root / "submitted" / student / "hw1-averages"
        write_notebook(mine / "hw1-averages.ipynb", blank)
        write_notebook(mine / "hw1-averages-Copy1.ipynb", cells)
        shutil.copy(folder / "fingerprint.json", mine)
    output = course("check", *(f"{each}/hw1-averages" for each in works), cwd=root / "submitted")
    shown = by_notebook(output)
    for result in grade_class(CourseFolder(root), "hw1-averages"):
        said = shown[f"{result.student}/hw1-averages/hw1-averages-Copy1"]
        states = [each.status or "written" for each in result.questions]
        assert states == ["right", "written" if result.student == "comment" else "not attempted"]
        assert re.findall(r"q\d  (right|written|not attempted)", said) == states
