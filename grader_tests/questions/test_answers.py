"""Every answer that an author wrote down gets the points and the sentence that they intended."""

import pytest

from course.instructor.config.folder import CourseFolder
from course.instructor.verify import verify_all


@pytest.fixture(scope="package")
def verified(assignment, demo):
    (found,) = verify_all(CourseFolder(demo.root), [assignment.name])
    return found


def test_the_demo_gives_every_planted_score(demo):
    assert "All 8 scores equal the planted ones" in demo.output


def test_every_listed_answer_is_graded_with_the_solution_and_a_blank(assignment, verified):
    listed = (len([*each.right, *each.choices, *each.mistakes]) for each in assignment.questions)
    assert verified.answers == sum(count + 2 for count in listed)


def test_each_answer_earns_its_points_and_costs_no_others(verified):
    assert verified.points == []


def test_each_known_mistake_gets_its_own_sentence_and_a_blank_is_not_attempted(verified):
    assert verified.messages == []


def test_no_answer_needs_the_instructors_attention(verified):
    assert verified.flags == []


def test_visible_checks_accept_right_answers_and_never_misname_a_mistake(verified):
    assert verified.cards == []
