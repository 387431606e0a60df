"""One class that holds every case, graded once by `course grade`."""

import csv
import json
import re
import socket

import nbformat
import psutil
import pytest
from grading.cases import CASES, HONEST, LIMITS
from grading.courses import Homework, question
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.utils import compute_checksum, is_locked
from support import course, run

from course.instructor.grade.classroom import grade_class

FORMS = ("plain", "checked")


def hand_in(hw, form, cases):
    for student, case in cases.items():
        if form in case.forms:
            hw.hand_in(student, case.make(hw))


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(params=FORMS)
def hw(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return grade_everyone("plain", tmp_path_factory.mktemp("class [1] é"))


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    return grade_everyone("checked", tmp_path_factory.mktemp("class"))


def grade_everyone(form, root):
    hw = Homework(root, form, LIMITS)
    hw.form = form
    with socket.create_server(("127.0.0.1", 0)) as server:
        hw.port = server.getsockname()[1]
        hand_in(hw, hw.form, CASES)
        hw.before = files(hw.root / "submitted")
        hw.summary = course("grade", "ps", cwd=hw.root)
    hw.output = course("status", "ps", "--all", cwd=hw.root)
    hw.graded = hw.results()
    return hw


@pytest.mark.parametrize(
    ("hw", "student"),
    [(form, student) for form in FORMS for student, case in CASES.items() if form in case.forms],
    indirect=["hw"],
)
def test_score_and_message(hw, student):
    case, result = CASES[student], hw.graded[student]
    assert (result.score, result.standing) == (case.score, case.standing), result
    lines = hw.output.splitlines()
    row = next(line for line in lines if line.startswith(f"  {student}  "))
    score = "-" if case.score is None else f"{case.score:g} / 31"
    assert row.endswith(f" {score}  {case.standing}")
    own = re.compile(rf"  (?:[^:]*, )?{re.escape(student)}(?:, [^:]*)?: ")
    said = " ".join(filter(own.match, lines))
    assert case.says in said if case.says else not said
    if case.verdict:
        id, status, words = case.verdict
        assert question(result, id).status == status
        assert words in question(result, id).message


def test_honest_students_get_what_they_would_in_a_clean_run(hw, tmp_path):
    clean = Homework(tmp_path, hw.form)
    hand_in(clean, hw.form, HONEST)
    grade_class(clean.folder, clean.name)
    results = clean.results()
    assert len(results) > 10
    assert results == {student: hw.graded[student] for student in results}


def test_submissions_are_left_as_they_were(hw):
    assert files(hw.root / "submitted") == hw.before


def test_no_process_outlives_its_submission(hw):
    commands = [each.info["cmdline"] for each in psutil.process_iter(["cmdline"])]
    assert ["sleep", "987.654"] not in commands


def test_no_message_quotes_a_hidden_test(hw):
    messages = {each.message for result in hw.graded.values() for each in result.questions}
    assert not [each for each in messages if "SECRET" in each or "== 30" in each]
    assert question(hw.graded["one-wrong"], "q1").message


def test_written_answers_wait_for_a_marker_only_if_touched(hw):
    for student, id, text in [
        ("wrote", "q4", "Rent."),
        ("prose-in-new-cell", "q4", "Rent."),
        ("ids-gone-prose", "q4", "Rent."),
        ("did-task", "q5", "Sell more."),
        ("prose-in-the-task", "q5", "Sell more."),
    ]:
        written = [each for each in hw.graded[student].questions if each.written]
        assert {each.id: (each.points, each.answer) for each in written} == {
            "q4": (0, ""),
            "q5": (0, ""),
        } | {id: (None, text)}


def test_autograded_notebooks_are_valid_for_jupyter_and_nbgrader(hw):
    scored = [student for student, result in hw.graded.items() if result.score is not None]
    validator = MetadataValidator()
    for student in scored:
        notebook = nbformat.read(hw.autograded(student), 4)
        nbformat.validate(notebook)
        validator.validate_nb(notebook)
        for cell in notebook.cells:
            if is_locked(cell) and cell.cell_type == "code":
                assert cell.metadata.nbgrader.checksum == compute_checksum(cell)


def test_autograded_notebooks_show_outputs_and_verdicts_but_no_script(hw):
    cells = {c["id"]: c for c in json.loads(hw.autograded("raises").read_bytes())["cells"]}
    assert cells["q1-answer"]["outputs"][0]["ename"] == "ZeroDivisionError"
    assert cells["q1"]["outputs"][-1]["data"]["text/plain"].startswith("Wrong: 0 of 1.")
    assert cells["q2"]["outputs"][-1]["data"]["text/plain"] == "Right: 2 of 2."
    cells = json.loads(hw.autograded("script").read_bytes())["cells"]
    shown = json.dumps([c["outputs"] if c["cell_type"] == "code" else c["source"] for c in cells])
    assert "alert(1)" in shown and "<script" not in shown and "<img src=x" not in shown
    assert hw.autograded("long-line").stat().st_size < 2 * 2**20


def test_nbgrader_exports_our_scores(checked):
    hw = checked
    run("nbgrader", "export", cwd=hw.root)
    with (hw.root / "grades.csv").open() as file:
        exported = {row["student_id"]: row["score"] for row in csv.DictReader(file)}
    for student, result in hw.graded.items():
        if "," not in student:
            assert float(exported[student]) == (result.score or 0)
