"""What every homework must have."""

import json
import re

from support import REPO, master_cells


def cells_of(assignment):
    return master_cells(assignment).values()


def test_size_and_share_of_written_answers(assignment):
    written = [cell for cell in cells_of(assignment) if cell.is_task]
    by_marker = sum(cell.points for cell in written)
    automatic = sum(question.points for question in assignment.questions)
    assert 12 <= len(written) + len(assignment.questions) <= 18
    assert 0 < by_marker <= (by_marker + automatic) / 5
    for cell in written:
        assert "Model answer" in cell.source.partition("BEGIN MARK SCHEME")[2], cell.id


def test_each_question_has_hints_mistakes_hidden_checks_and_another_right_answer(assignment):
    cells = master_cells(assignment)
    for question in assignment.questions:
        test = cells[question.id].source
        assert question.hints, question.id
        assert len({mistake.says for mistake in question.mistakes}) >= 2, question.id
        # A multiple-choice check keeps its verdict hidden by itself.
        if "checks.choice(" not in test:
            assert re.search(r"BEGIN HIDDEN TESTS\s+checks\.", test), question.id
            assert question.right, question.id


def test_prompts_state_the_points_that_are_given(assignment):
    text = "\n".join(cell.source for cell in cells_of(assignment) if cell.kind == "markdown")
    stated = re.findall(r"Question (\d+)\b.*\((\d+) points?\)", text)
    given = {name: cell.points for name, cell in master_cells(assignment).items() if cell.points}
    assert {f"q{number}": int(points) for number, points in stated} == given


def test_each_mistake_points_to_a_section_of_the_lecture(assignment):
    (lecture,) = (REPO / "source/lectures").glob(f"{assignment.name[2]}-*.ipynb")
    lines = [
        line
        for cell in json.loads(lecture.read_bytes())["cells"]
        for line in "".join(cell["source"]).splitlines()
    ]
    sections = {mistake.section for each in assignment.questions for mistake in each.mistakes}
    assert sections - {line.removeprefix("## ") for line in lines} == set()
