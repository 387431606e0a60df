"""Long chains, variables that exist before the answer, and corrections, on a released course."""

import shutil

import pytest
from questions.desk import Desk
from support import REPO, cell, write_notebook

from course.instructor.assignment.source import read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.release.step import release_all


def question(id, solution, checks, notes=""):
    test = f'from course import checks\n\nchecks.grade("{id}", {checks})'
    return [
        cell(f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", id=f"{id}-answer", solution=True),
        cell(test, id=id, grade=True, locked=True, points=2),
        cell(f"### BEGIN HIDDEN TESTS\n{notes}\n### END HIDDEN TESTS", "raw"),
    ]


def link(number, parents):
    name, total = f"v{number}", " + ".join(f"v{each}" for each in parents) or "0"
    notes = f"builds_on = {[f'q{each}' for each in parents]}\n"
    notes += f'[[mistake]]\nsays = "A slip."\ncode = "{name} = {total} + 0.77{number}"'
    return question(f"q{number}", f"{name} = {total} + 1.5", f'checks.number("{name}")', notes)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("small")
    shutil.copy(REPO / "nbgrader_config.py", root)
    chain = [link(n, parents) for n, parents in enumerate([[], [0], [1], [2], [], [4, 3]])]
    cells = [
        cell("prices = [3.5, 1.5, 2.5]", id="setup", locked=True),
        *(each for cells in chain for each in cells),
        *question("q6", "prices.sort()", 'checks.array("prices")'),
        *question("q7", "top = max(prices)", 'checks.array("prices", False), checks.number("top")'),
        *question("q8", "def f(x): return x / 3", 'checks.number(checks.call("f", 7))'),
        *question("q9", "low, high = min(prices), 9", 'checks.number("low"), checks.count("high")'),
    ]
    write_notebook(root / "source/hw/hw.ipynb", cells)
    (root / "source/hw/ERRATA.md").write_text("- Question 9 now asks for `high` too.\n")
    list(release_all(CourseFolder(root), ["hw"]))
    return root


@pytest.fixture
def desk(root):
    return Desk(read_assignment(CourseFolder(root), "hw"), root)


def test_a_chain_may_be_long_and_have_several_roots(desk):
    assert desk.assignment.questions[5].ancestors == ["q0", "q1", "q2", "q3", "q4"]
    for mistaken in ("q2", "q3", "q4"):
        slip = desk.assignment.questions[int(mistaken[1])].mistakes[0].code
        verdict, card = desk.sit("q5", {mistaken: slip})
        assert (verdict.points, card.state) == (2, "right")


def test_a_mistake_further_back_is_not_recorded_and_the_card_points_to_it(desk):
    assert all("q0" not in case.given for case in desk.key.questions["q5"].cases)
    _, card = desk.sit("q5", {"q0": "v0 = 0.770"})
    assert card.state == "unchecked" and "put q0 right first" in card.message


@pytest.mark.parametrize(("id", "answer"), [("q6", ""), ("q7", ""), ("q7", "top = sum(prices)")])
def test_a_given_variable_earns_nothing(desk, id, answer):
    assert desk.sit(id, {id: answer})[0].points == 0


def test_a_check_whose_inputs_were_corrected_accepts_the_right_answer_in_an_old_notebook(desk):
    assert desk.sit("q8", {})[1].message == ""
    desk.shown["q8"] = desk.shown["q8"].replace("7", "5")
    _, card = desk.sit("q8", {})
    assert card.state == "right" and "have been updated" in card.message


def test_a_check_that_a_correction_added_reaches_an_old_notebook(desk):
    desk.shown["q9"] = desk.shown["q9"].replace(', checks.count("high")', "")
    _, card = desk.sit("q9", {"q9": "low = min(prices)"})
    assert card.state == "wrong"
    assert "`high` has no value" in card.message and "Correction: Question 9" in card.message
