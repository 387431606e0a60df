"""Courses that are written, configured or kept in other ways than this one."""

import json
import shutil
import sys

import pytest
from grading.courses import FULL, Homework, Work, homework, question, solution
from publish.helpers import RIGHT, git, make_course
from publish.helpers import homework as averages
from support import REPO, cell, course, needs_data, run, write_notebook
from term.helpers import invoke, rows, succeed

MAIN = "from course.instructor.cli import main; main()"


def scores(root):
    return {
        row["student_id"]: (row["score"], row["status"])
        for row in rows(invoke(root, "export").stdout)
    }


@pytest.mark.parametrize(
    "test",
    [
        "from course.checks import grade, number\ngrade('q1', number('total'))",
        "from course import checks as c\nc.grade('q1', c.number('total'))",
        "import course.checks\nresult = course.checks.grade('q1', course.checks.number('total'))",
        "from course import checks\nif True:\n    checks.grade('q1', checks.number('total'))",
        "from marking import mark\nmark('total')",
    ],
)
def test_a_check_in_another_form_is_refused_and_never_taken_for_a_plain_test(tmp_path, test):
    hw = Homework(tmp_path)
    hw.hand_in("blank", hw.blank())
    cells = [each | {"source": test} if each["id"] == "q1" else each for each in homework("plain")]
    write_notebook(hw.source / hw.file, cells)
    (hw.source / "marking.py").write_text(
        "from course import checks\ndef mark(name): checks.grade('q1', checks.number(name))"
    )
    for command in ("release", "grade"):
        assert "The test cell of q1 must hold" in str(invoke(tmp_path, command, "ps1").exception)


def test_an_observation_without_a_key_is_the_graders_fault(tmp_path):
    test = (
        "c = __import__('importlib').import_module('course.checks')\nc.grade('q1', c.number('x'))"
    )
    cells = [each | {"source": test} if each["id"] == "q1" else each for each in homework("plain")]
    hw = Homework(tmp_path, cells=cells)
    hw.hand_in("blank", hw.blank())
    succeed(tmp_path, "grade", "ps1")
    assert scores(tmp_path) == {"blank": ("0", "flagged")}
    assert question(hw.results()["blank"], "q1").status == "grader fault"


def test_an_error_inside_the_judge_is_the_graders_fault(tmp_path):
    hw = Homework(tmp_path, "checked")
    hw.hand_in("ada", hw.solved().write("q1-answer", "total = 31"))
    broken = "import course.checks.complaints as c; del c._COMPLAINTS['number']"
    assert "KeyError" in run(
        sys.executable, "-c", f"{broken}; {MAIN}", "grade", "ps1", cwd=tmp_path
    )
    assert scores(tmp_path) == {"ada": ("6", "flagged")}
    assert question(hw.results()["ada"], "q1").points is None


def test_without_fork_the_scores_are_the_same(tmp_path):
    hw = Homework(tmp_path, "checked")
    hw.hand_in("ada", hw.solved())
    succeed(tmp_path, "release")
    no_fork = "import concurrent.futures.thread, os, random; del os.fork"
    run(sys.executable, "-c", f"{no_fork}; {MAIN}", "grade", "ps1", "--unconfined", cwd=tmp_path)
    assert scores(tmp_path) == {"ada": (str(FULL), "graded")}


@pytest.mark.parametrize(
    "loading",
    [
        "from course.datasets import load as get\nwine = get('wine')",
        "from course import datasets as ds\nwine = ds.load('WINE'.lower())",
    ],
)
@pytest.mark.parametrize("notebook", ["hw1-averages/hw1-averages", "lectures/1-averages"])
def test_data_is_published_however_the_code_asks_for_it(tmp_path, loading, notebook):
    needs_data("wine")
    root = make_course(tmp_path / "course")
    cells = averages(extra=[cell(loading)]) if "hw1" in notebook else [cell(loading)]
    write_notebook(root / f"source/{notebook}.ipynb", cells)
    succeed(root, "publish", "../students", "hw1")
    assert "data/bordeaux.csv" in git("ls-files", cwd=tmp_path / "students")
    key = json.loads((root / ".keys" / f"{notebook.partition('/')[0]}.json").read_bytes())
    assert "wine" in key["data"]


def test_the_users_own_nbgrader_configuration_counts(tmp_path, monkeypatch):
    (tmp_path / "jupyter").mkdir()
    (tmp_path / "jupyter/nbgrader_config.py").write_text(
        "c.ClearHiddenTests.begin_test_delimeter = 'AB HIER GEHEIM'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'BIS HIER GEHEIM'\n"
        "c.CourseDirectory.ignore.append('*.draft')\n"
        "c.LateSubmissionPlugin.penalty_method = 'zero'\n"
    )
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    test = "assert total\n### AB HIER GEHEIM\nassert total == 30\n### BIS HIER GEHEIM"
    cells = [
        cell(solution("total = 30"), id="q1-answer", solution=True),
        cell(test, id="q1", grade=True, points=1),
    ]
    hw = Homework(tmp_path / "course", cells=cells)
    (hw.source / "a.draft").write_text("mine")
    (hw.root / "course.toml").write_text("[due]\nps1 = 2020-01-01 00:00:00Z")
    work = hw.blank().write("q1-answer", "total = 30")
    hw.hand_in("late", {"ps1.ipynb": work, "timestamp.txt": "2020-01-01 00:30:00 -0100"})
    succeed(hw.root, "grade", "ps1")
    (released,) = (hw.root / "release/ps1").iterdir()
    assert "== 30" not in released.read_text()
    assert scores(hw.root) == {"late": ("0", "graded")}
    assert hw.results()["late"].penalty == 1


def test_nbgraders_quickstart_is_graded_from_a_subfolder(tmp_path):
    run("nbgrader", "quickstart", "intro", cwd=tmp_path)
    root = tmp_path / "intro"
    succeed(root / "source/ps1", "release")
    shutil.copytree(root / "release/ps1", root / "submitted/hacker/ps1")
    path = root / "submitted/hacker/ps1/problem1.ipynb"
    work = Work(json.loads(path.read_bytes()))
    assert "Before you turn this problem in" in "".join(work.cells[0]["source"])
    (answer,) = (each for each in work.cells if "def squares(" in "".join(each["source"]))
    answer["source"] = "def squares(n):\n    return [i * i for i in range(1, n + 1)]"
    path.write_bytes(work.encode())
    succeed(root / "source/ps1", "grade", "ps1")
    assert scores(root)["hacker"][0] == "1"


def test_nbgraders_own_feedback_shows_nothing_private(tmp_path):
    root = make_course(tmp_path / "Why regress? 2026")
    succeed(root, "release", "hw1")
    work = Work(json.loads((root / "release/hw1-averages/hw1-averages.ipynb").read_bytes()))
    path = root / "submitted/ada/hw1-averages/hw1-averages.ipynb"
    write_notebook(path, work.write("q1-answer", RIGHT).cells)
    succeed(root, "grade", "hw1")
    run("nbgrader", "generate_feedback", "hw1-averages", cwd=root)
    page = (root / "feedback/ada/hw1-averages/hw1-averages.html").read_text()
    assert "Score: 2.0 / 3.0" in page and "Store the mean tip" in page
    assert "secret_" not in page


@pytest.mark.parametrize("name", ["Why regress? {}", "my%20course {}", "a#b&c {}"])
def test_a_course_keeps_its_gradebook_inside_a_folder_of_any_name(tmp_path, name):
    for year, student in ((2026, "ada"), (2027, "bo")):
        hw = Homework(tmp_path / name.format(year))
        shutil.copy(REPO / "nbgrader_config.py", hw.root)
        (hw.root / "class.csv").write_text(f"id\n{student}\n")
        succeed(hw.root, "roster", "class.csv")
        assert hw.sql("SELECT id FROM student") == [(student,)]
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(("due", "score"), [("9999-12-31", "7"), ("0001-01-01", "0")])
def test_a_due_date_at_either_end_of_the_calendar_works(tmp_path, due, score):
    hw = Homework(tmp_path)
    hw.hand_in("ada", {"ps1.ipynb": hw.solved(), "timestamp.txt": "2020-01-01"})
    (tmp_path / "course.toml").write_text(
        f'time_zone = "America/Los_Angeles"\n[due]\nps1 = {due}\n'
        "[late]\npercent_per_day = 10\ngrace_minutes = 90"
    )
    succeed(tmp_path, "grade", "ps1")
    assert "Wrote" in course("report", "ps1", cwd=tmp_path)
    assert scores(tmp_path) == {"ada": (score, "graded")}
