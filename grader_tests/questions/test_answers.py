"""Every answer that an author wrote down gets the points and the sentence that they intended."""

import pytest
from support import course

from course.checks.judge import judge
from course.checks.key import Key
from course.instructor.assignment.source import read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.demo.students import BLANK, SimulatedStudent, hand_in
from course.instructor.gradebook.results import read_results
from course.instructor.release.fingerprint import fingerprint
from course.notebook import FINGERPRINT_FILE
from course.verdict import Status


@pytest.fixture(scope="package")
def graded(assignment, demo):
    """The solution, and enough students to give every answer, each at most one to a chain."""
    folder = CourseFolder(demo.root)
    staged = read_assignment(folder, assignment.name)
    sheets = []
    for question in assignment.questions:
        for answer in (*question.right, *question.choices, *question.mistakes, BLANK):
            free = (each for each in sheets if not each.keys() & {*question.ancestors, question.id})
            if (sheet := next(free, None)) is None:
                sheets.append(sheet := {})
            sheet[question.id] = answer
    students = [
        SimulatedStudent(f"sheet{number}", sheet) for number, sheet in enumerate([{}, *sheets])
    ]
    for student in students:
        hand_in(staged, student)
    course("grade", assignment.name, cwd=demo.root)
    results = {result.student: result for result in read_results(folder, assignment.name)}
    return [(student, results[student.id]) for student in students]


def each_answer(assignment, graded):
    for student, result in graded:
        found = {question.id: question for question in result.questions}
        for question in assignment.questions:
            chain = (*question.ancestors, question.id)
            where = {name: each.id for name, each in student.answers.items() if name in chain}
            yield f"{question.id} after {where}", student.answer(question), found[question.id]


def test_the_demo_gives_every_planted_score(demo):
    assert "All 8 scores equal the planted ones" in demo.output


def test_each_answer_earns_its_points_and_costs_no_others(assignment, graded):
    misjudged = [
        f"{where}: {got.points:g} points, not {answer.points:g}. {got.message}"
        for where, answer, got in each_answer(assignment, graded)
        if got.points != answer.points
    ]
    assert not misjudged, "\n".join(misjudged)


def test_each_known_mistake_gets_its_own_sentence(assignment, graded):
    for where, answer, got in each_answer(assignment, graded):
        if answer.says:
            assert (got.status, got.message) == (Status.WRONG, answer.says), where


def test_a_blank_is_not_attempted(assignment, graded):
    for where, answer, got in each_answer(assignment, graded):
        if answer is BLANK:
            assert got.status == Status.NOT_ATTEMPTED, where


def test_no_answer_needs_the_instructors_attention(graded):
    assert {student.id: result.flags for student, result in graded if result.flags} == {}


def test_visible_checks_accept_right_answers_and_never_misname_a_mistake(assignment, demo):
    key = Key.read(demo.root / ".keys" / f"{assignment.name}.json")
    path = demo.root / f"visible-{FINGERPRINT_FILE}"
    path.write_bytes(fingerprint(assignment, key).to_bytes())
    for name, sealed in Key.read(path).questions.items():
        for case in key.questions[name].cases:
            observed = {check: {"facets": facets} for check, facets in case.seen.items()}
            earlier = {} if case.given else dict.fromkeys(key.questions, "")
            verdict = judge(sealed, observed, earlier)
            if not case.says:
                assert verdict.status == Status.RIGHT, (name, case.variant, case.given)
            elif verdict.is_known_mistake and not case.given:
                assert verdict.message == case.says, (name, case.variant)
