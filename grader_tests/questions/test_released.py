"""A homework as authors run it and as students get it."""

import json

from support import REPO, nbval, needs_data

from course.checks.key import Key
from course.checks.measure import numbers_of
from course.checks.modes import STRICT
from course.notebook import FINGERPRINT_FILE


def test_nbval_gives_the_source_full_marks_and_runs_the_untouched_release(demo):
    nbval(demo.root / "source" / demo.name, env={STRICT: "1"})
    nbval(demo.root / "release" / demo.name)


def test_the_committed_fingerprint_is_current(assignment, demo):
    needs_data(*assignment.named_data)
    fresh, committed = (
        root / "release" / demo.name / FINGERPRINT_FILE for root in (demo.root, REPO)
    )
    assert fresh.read_bytes() == committed.read_bytes(), f"run `course release {demo.name}`"


def test_the_release_holds_no_private_code(assignment):
    cells = {cell.name: cell for cell in assignment.handout.notebooks[assignment.name].cells}
    answers = "\n".join(cells[question.answer_cell].source for question in assignment.questions)
    everything = released_text(assignment)
    for marker in ("SOLUTION", "HIDDEN", "MARK SCHEME", "Model answer", "[[mistake]]", "[[right]]"):
        assert marker not in everything
    for question in assignment.questions:
        assert "YOUR CODE HERE" in cells[question.answer_cell].source
        assert question.solution.code.strip() not in answers
        for answer in (question.solution, *question.right, *question.mistakes):
            # A prompt may show the form of a short answer, such as `answer = "a"`.
            assert len(answer.code) < 40 or answer.code not in everything, (question.id, answer.id)


def test_the_release_holds_no_expected_value(assignment, demo):
    everything = released_text(assignment)
    key = Key.read(demo.root / ".keys" / f"{demo.name}.json")
    sealed = Key.read(REPO / "release" / demo.name / FINGERPRINT_FILE)
    for name, question in key.questions.items():
        if any(check.secret for check in question.checks.values()):
            secret_only = all(check.secret for check in sealed.questions[name].checks.values())
            assert not secret_only or all(not case.says for case in sealed.questions[name].cases)
        for facets in question.cases[0].seen.values():
            for measured in facets.get("number", {}).values():
                digits = f"{abs(numbers_of(measured)[0]):.5g}"
                assert measured["numbers"] not in everything
                assert len(digits) < 6 or "." not in digits or digits not in everything, name


def released_text(assignment):
    folder = REPO / "release" / assignment.name
    cells = json.loads((folder / f"{assignment.name}.ipynb").read_bytes())["cells"]
    others = (path.read_text("utf-8") for path in folder.iterdir() if path.suffix != ".ipynb")
    return "\n".join([*("".join(cell["source"]) for cell in cells), *others])
