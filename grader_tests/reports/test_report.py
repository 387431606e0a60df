"""The class report on a question with known mistakes, from submissions to the page."""

import shutil

import pytest
from bs4 import BeautifulSoup
from support import cell, course, write_notebook

from course.instructor.config.folder import CourseFolder
from course.instructor.report.overview import write_report

TEST = 'from course import checks\n\nchecks.grade("q1", checks.number("slope"))'
NOTES = """### BEGIN HIDDEN TESTS
section = "Rise over run"
[[mistake]]
says = "That is run over rise."
code = "slope = 2 / 8"
[[mistake]]
says = "The sign is wrong."
code = "slope = -8 / 2"
### END HIDDEN TESTS"""
ANSWERS = ["8 / 2", "-4", "2 / 8", "0.25", "8 - 2  # <b>gap", "3 + 3  # a longer way round", "99"]


def homework(answer, *notes):
    return [
        cell("### Question 1: the slope (2 points)", "markdown", id="q1-prompt", locked=True),
        cell(answer, id="q1-answer", solution=True),
        cell(TEST, id="q1", grade=True, points=2, locked=True),
        *notes,
    ]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("slopes")
    source = homework("### BEGIN SOLUTION\nslope = 4\n### END SOLUTION", cell(NOTES, "raw"))
    write_notebook(root / "source/hw/hw.ipynb", source)
    for number, answer in enumerate(ANSWERS):
        write_notebook(root / f"submitted/s{number}/hw/hw.ipynb", homework(f"slope = {answer}"))
    course("grade", "hw", cwd=root)
    assert "reports/hw.html" in course("report", "hw", cwd=root)
    return root


def findings(root, section):
    page = BeautifulSoup((root / "reports/hw.html").read_bytes(), "html.parser")
    return [" ".join(each.get_text(" ").split()) for each in page.select(f"#{section} .finding")]


def test_misconceptions_are_ranked_and_point_to_the_lecture(root):
    assert findings(root, "misconceptions") == [
        "2 (29%) q1 the slope That is run over rise. Teach again: Rise over run s2; s3",
        "1 (14%) q1 the slope The sign is wrong. Teach again: Rise over run s1",
    ]


def test_a_shared_unknown_answer_is_shown_with_an_example(root):
    (shared,) = findings(root, "unexplained")
    assert shared.endswith("slope = 8 - 2 # <b>gap s4; s5")


def test_a_class_whose_work_all_awaits_grading_gets_a_page_that_says_so(root, tmp_path):
    copy = shutil.copytree(root, tmp_path / "class")
    for notebook in copy.glob("submitted/*/hw/hw.ipynb"):
        write_notebook(notebook, homework("slope = 4.0"))
    page = write_report(CourseFolder(copy), "hw").read_text()
    assert "Nobody is graded yet" in page
    assert "7 students handed in work that is not graded yet" in page
