"""What `course feedback` tells each student of a plain nbgrader course, and what it keeps back."""

import pytest
from bs4 import BeautifulSoup
from nbgrader.api import Gradebook
from reports.classroom import RIGHT, graded_class, hand_in
from support import course, write_notebook

from course.instructor.config.folder import CourseFolder
from course.instructor.report.feedback import write_feedback


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = graded_class(tmp_path_factory)
    assert "Wrote 4 feedback pages" in course("feedback", "ps", cwd=root)
    return root


def page_of(root, student):
    return root / "feedback" / student / "ps1" / "doubling.html"


def text_of(root, student):
    page = BeautifulSoup(page_of(root, student).read_bytes(), "html.parser")
    return " ".join(page.main.get_text().split())


def test_a_page_has_the_score_and_the_students_own_work(root):
    text = text_of(root, "ada")
    for expected in ("Ada Byron", "Score so far3 / 5", "Not marked yet", "return 2 * x", "47"):
        assert expected in text
    assert "2*a<2*b" in text
    assert "Bob" not in text


def test_no_page_has_a_hidden_check_a_rubric_or_a_solution(root):
    for student in ("ada", "bob", "eve"):
        text = text_of(root, student)
        for secret in ("86421", "172842", "secret reason", "monotony", "x << 1"):
            assert secret not in text


def test_a_wrong_answer_keeps_its_errors_and_visible_checks(root):
    text = text_of(root, "bob")
    for expected in ("No marks", "ZeroDivisionError", "assert double(1) == 2"):
        assert expected in text
    assert "quotes a hidden check" in text


def test_unreadable_and_missing_work_is_no_score_of_zero(root):
    assert "could not be read" in text_of(root, "cut")
    assert not (root / "feedback" / "gone").exists()


def test_only_a_page_with_a_figure_carries_plotly(root):
    assert 1e6 < page_of(root, "ada").stat().st_size < 3e6
    assert page_of(root, "bob").stat().st_size < 50e3


def test_pages_follow_new_marks_and_never_outlive_their_result(tmp_path_factory):
    root = graded_class(tmp_path_factory)
    write_feedback(CourseFolder(root), "ps1")
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        book.find_grade("q2", "doubling", "ps1", "ada").manual_score = 1.5
        book.find_grade("q2", "doubling", "ps1", "ada").needs_manual_grade = False
        book.find_comment("q2", "doubling", "ps1", "ada").manual_comment = "Say <why>."
        book.db.commit()
    hand_in(root, "bob", RIGHT)
    write_feedback(CourseFolder(root), "ps1")
    assert "Score4.5 / 5" in text_of(root, "ada")
    assert "Say <why>." in text_of(root, "ada")
    assert not page_of(root, "bob").exists()


@pytest.mark.parametrize("step", ["feedback", "report"])
def test_before_grading_the_next_step_is_named(tmp_path, step):
    write_notebook(tmp_path / "source" / "ps1" / "doubling.ipynb", [])
    assert "course grade ps1" in course(step, "ps1", cwd=tmp_path, ok=False)
