"""A course written for plain nbgrader, and nbgrader's own commands in one of ours."""

import shutil

import pytest
from grading.courses import FULL, Homework, Work, question, solution
from nbgrader.apps import NbGraderAPI
from support import REPO, cell, course, run, write_notebook
from traitlets.config import Config

from course.instructor.assignment.source import read_assignment

SECOND = [
    cell("from shop import RATE\nimport os"),
    cell(solution("tax = RATE * int(open('data/sales.txt').read())"), id="a", solution=True),
    cell("assert tax == 20\n1.5", id="tax", grade=True, points=2),
    cell("assert os.environ['NBGRADER_EXECUTION'] == 'autograde'", id="env", grade=True, points=1),
    cell(solution("print('a chart')"), id="chart", grade=True, solution=True, points=3),
]


@pytest.fixture
def hw(tmp_path):
    """Two notebooks with supporting files, and no sign of our package."""
    hw = Homework(tmp_path / "theirs")
    (hw.root / "course.toml").unlink()
    write_notebook(hw.source / "tax.ipynb", SECOND)
    (hw.source / "shop.py").write_text("RATE = 2")
    (hw.source / "data").mkdir()
    (hw.source / "data/sales.txt").write_text("10")
    return hw


def test_a_plain_course_gets_the_same_grades_from_nbgrader_and_from_us(hw, tmp_path):
    run("nbgrader", "generate_assignment", "ps1", cwd=hw.root)
    tax = Work(read_assignment(hw.folder, hw.name).handout.notebooks["tax"].to_json())
    mixed = hw.solved().write("q1-answer", "total = 1").write("q4", "Rent.")
    tax.write("a", "tax = RATE * int(open('data/sales.txt').read())")
    files = {"tax.ipynb": tax, "shop.py": "RATE = 5", "timestamp.txt": "2030-01-02 03:04:05 UTC"}
    hw.hand_in("ada", {"ps1.ipynb": mixed.write("q5-answer", "Sell more.")} | files)
    hw.hand_in("bo", {"tax.ipynb": tax.write("a", "tax = 1").write("chart", "print(1)")})
    ours = Homework(tmp_path / "ours")
    for step in ("source", "submitted"):
        shutil.copytree(hw.root / step, ours.root / step, dirs_exist_ok=True)

    run("nbgrader", "autograde", "ps1", cwd=hw.root)
    theirs = hw.grades()
    assert {student: each.score for student, each in hw.results().items()} == {"ada": 8.5, "bo": 1}
    assert "bo: No notebook was found for ps1.ipynb" in course("grade", "ps1", cwd=ours.root)
    assert ours.grades() == theirs

    hw.sql("UPDATE grade SET manual_score = 2, needs_manual_grade = 0 WHERE auto_score IS NULL")
    marked = hw.grades()
    assert "Graded 2 submissions" in course("grade", "ps1", cwd=hw.root)
    assert hw.grades() == marked

    run("nbgrader", "generate_feedback", "ps1", cwd=ours.root)
    page = (ours.root / "feedback/ada/ps1/ps1.html").read_text()
    assert "Score: 6.0 / 31.0" in page and "Rent." in page


def test_nbgraders_command_and_button_are_confined_in_a_fresh_clone(tmp_path):
    shutil.copy(REPO / "nbgrader_config.py", tmp_path)
    hw = Homework(tmp_path, "checked")
    peek = f"open({str(hw.source / hw.file)!r}).read()\ntotal = 30"
    hw.hand_in("peeks", hw.solved().write("q1-answer", peek))
    hw.hand_in("renamed", {"ps1 (1).ipynb": hw.solved().duplicate("q1").encode("utf-8-sig")})
    output = run("nbgrader", "autograde", "ps1", cwd=tmp_path)
    assert "peeks: 6 (flagged)" in output and f"renamed: {FULL} (graded)" in output
    assert "PermissionError" in question(hw.results()["peeks"], "q1").message

    hw.hand_in("peeks", hw.solved().write("q3-answer", peek))
    hw.hand_in("renamed", {"ps1 (1).ipynb": hw.blank()})
    button = NbGraderAPI(config=Config(hw.folder.config)).autograde("ps1", "peeks")
    assert button["success"], button
    results = hw.results()
    assert (results["peeks"].score, results["renamed"].standing) == (3, "not graded")
