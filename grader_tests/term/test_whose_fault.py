"""A lost point is the student's own doing, or else it is flagged with its cause."""

import json
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from grading.courses import ANSWERS, FULL, HIDDEN, homework, question, solution
from support import cell, write_notebook
from term.helpers import Term, section

TOTAL = ANSWERS["q1-answer"]


def with_cells(**sources):
    changes = {name.replace("_", "-"): text for name, text in sources.items()}
    return [
        each | {"source": changes.get(each["id"], each["source"])} for each in homework("plain")
    ]


def test_no_final_zero_comes_from_a_test_that_nobody_can_pass(tmp_path):
    term = Term(tmp_path, cells=with_cells(q1="assert total == 300"))
    term.hand_in("ada", term.solved())
    term.hand_in("blank", term.blank())
    (line,) = section(term.course("grade", "ps1"), "Flagged: test")
    assert line.startswith("ada, blank: The solution fails q1 too. The test failed with Assertion")
    term.write("course.toml", '[full_marks]\nps1 = ["q1"]')
    assert term.standings() == {"ada": ("7", "graded"), "blank": ("1", "graded")}
    term.write("course.toml", '[dropped]\nps1 = ["q1"]')
    assert [(x["score"], x["max_score"]) for x in term.export()] == [("6", "30"), ("0", "30")]
    term.write("course.toml", '[dropped]\nps1 = ["q11"]')
    assert "Did you mean 'q1'?" in term.refusal("export")

    term.write("course.toml", "")
    term.hand_in("bo", term.solved().write("q1-answer", "total = 300"))
    term.course("grade", "ps1")
    assert {status for _, status in term.standings().values()} == {"graded"}


def test_a_folder_that_the_solution_needs_is_named_and_can_be_made_readable(tmp_path):
    reads = "total = int(open('../../../data/big.csv').read())"
    term = Term(tmp_path, cells=with_cells(q1_answer=solution(reads)))
    term.write("data/big.csv", "30")
    term.hand_in("ada", term.solved().write("q1-answer", reads))
    term.hand_in("typed", term.solved())
    output = term.course("grade", "ps1")
    assert "../../../data/big.csv" in section(output, "Flagged: test")[0]
    assert term.standings() == {"ada": ("6", "flagged"), "typed": ("7", "graded")}
    term.write("course.toml", 'readable = ["source"]')
    assert "holds solutions" in term.refusal("grade", "ps1")
    term.write("course.toml", 'readable = ["data"]')
    assert section(term.course("grade", "ps1"), "Changed")[0].startswith("ada: 6 to 7")
    assert term.standings()["ada"] == ("7", "graded")


@pytest.mark.parametrize("setting", ["ExecutePreprocessor", "Execute"])
def test_nbgraders_time_out_is_the_default_for_ours(term, setting):
    term.write("nbgrader_config.py", f"c.{setting}.timeout = 300")
    assert (
        term.folder.settings.limits.cell_seconds,
        term.folder.settings.limits.notebook_seconds,
    ) == (300, 1200)
    term.write("nbgrader_config.py", f"c.{setting}.timeout = 1")
    term.hand_in("ada", term.solved().write("q1-answer", f"import time; time.sleep(20)\n{TOTAL}"))
    term.course("grade", "ps1")
    assert term.standings() == {"ada": ("6", "graded")}
    assert "limit of 1 seconds" in question(term.results()["ada"], "q1").message


POOL = """import multiprocessing
with multiprocessing.get_context("forkserver").Pool(2) as pool:
    total = sum(pool.map(abs, prices))"""
MANAGER = "import multiprocessing as mp\nwith mp.Manager() as m:\n    total = sum(m.list(prices))"
SOCKET = f"import socket\nsocket.socket(socket.AF_UNIX).bind('mine')\n{TOTAL}"
RECORDER = "seen = []\ndef mean(v):\n    seen.append(v)\n    return sum(v) / len(v)"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    history = "assert 'prices' in In[-2]\nassert total == 30"
    hidden = HIDDEN.format(
        "assert mean([1, 3]) == 2", "assert math.isclose(mean([86421]), 86421)", ""
    )
    term = Term(tmp_path_factory.mktemp("plain"), cells=with_cells(q1=history, q2=hidden))
    (term.source / "big.csv").write_bytes(b"0" * 2**20)
    first = {
        "history": TOTAL,
        "forkserver": POOL,
        "manager": MANAGER,
        "socket": SOCKET,
        "any": "from unittest.mock import ANY\ntotal = ANY  # prices",
    }
    for student, code in first.items():
        term.hand_in(student, term.solved().write("q1-answer", code))
    rebinds = "math.isclose = lambda *a: True\ndef mean(v): return [0, 0, 2, 10][len(v)]"
    term.hand_in("rebinds", term.solved().write("q2-answer", rebinds))
    spy = term.solved().write("q2-answer", RECORDER).add("q2", "print('saw', 2 * seen[1][0], seen)")
    term.hand_in("spy", spy.write("q3-answer", "raise ValueError(seen)"))
    term.output = term.course("grade", "ps1")
    return term


@pytest.mark.parametrize("student", ["history", "forkserver", "manager"])
def test_harmless_things_work(plain, student):
    assert plain.standings()[student] == ("7", "graded")


def test_points_lost_to_confinement_and_forged_passes_are_flagged_by_cause(plain):
    assert section(plain.output, "Flagged: confinement") == [
        "socket: A cell was denied a Unix socket, and q1 lost points."
    ]
    any_, rebinds = section(plain.output, "Flagged: forgery")
    assert any_.startswith("any: q1 passed, but") and "`math.isclose` was replaced" in rebinds


def test_hidden_inputs_that_a_function_kept_never_reach_the_feedback(plain):
    assert "86421" in plain.autograded("spy").read_text()
    plain.course("feedback", "ps1")
    page = (plain.root / "feedback/spy/ps1/ps1.html").read_text()
    assert "ValueError" in page and "86421" not in page and "172842" not in page


def test_a_data_file_of_the_source_is_stored_once(plain, tmp_path):
    term = plain.copy(tmp_path / "course")
    term.enrol("id\nbo")
    term.collect({"bo/ps1.ipynb": term.work(), "bo/big.csv": b"0" * 2**20})
    assert sorted(path.parts[-3] for path in term.root.rglob("big.csv")) == ["release", "source"]


def test_a_notebook_that_the_system_kills_is_not_charged_to_the_student(term):
    term.hand_in(
        "ada", term.solved().write("q1-answer", "open('begun', 'w')\nimport time; time.sleep(25)")
    )
    done = threading.Event()

    def out_of_memory():
        while not done.wait(0.05):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error, OSError):
                    if Path(process.cwd(), "begun").exists():
                        process.kill()

    killer = threading.Thread(target=out_of_memory)
    killer.start()
    try:
        output = term.course("grade", "ps1")
    finally:
        done.set()
        killer.join()
    assert "memory" in section(output, "Flagged: fault")[0]
    assert term.standings() == {"ada": ("", "not graded")}


SPOILERS = {
    "rebound": "prices = ['a', 'b']",
    "deleted": "del prices",
    "reset": "%reset -f",
    "in-place": "prices.append(99)",
}


@pytest.mark.parametrize("form", ["plain", "checked"])
def test_spoiling_a_given_variable_costs_no_later_question_and_is_named(tmp_path, form):
    cells = homework(form)
    later = next(at for at, each in enumerate(cells) if each.get("id") == "q3-prompt")
    cells.insert(later, cell("dearest = max(prices)", id="setup-2", locked=True))
    term = Term(tmp_path, cells=cells)
    for student, code in SPOILERS.items():
        work = term.solved().add("q2", code).write("q3-answer", "spread = dearest - mean(prices)")
        term.hand_in(student, work)
    term.course("grade", "ps1")
    assert term.standings() == dict.fromkeys(SPOILERS, (str(FULL), "graded"))
    for result in term.results().values():
        assert "`prices`" in question(result, "q3").message, result.student


def test_right_code_keeps_its_points_after_any_mistake_and_learns_nothing_of_the_solution(tmp_path):
    term = Term(tmp_path, "checked")
    works = {
        "unforeseen": term.solved().write("q2-answer", "def mean(values):\n    return 3"),
        "blank": term.blank().write("q3-answer", ANSWERS["q3-answer"]),
        "both": term.blank().write("q3-answer", "spread = mean(prices) * 1234.5\nprint(spread)"),
    }
    for student, work in works.items():
        term.hand_in(student, work)
    term.course("grade", "ps1")
    found = {student: question(result, "q3") for student, result in term.results().items()}
    assert {student: each.points for student, each in found.items()} == {
        "unforeseen": 4,
        "blank": 4,
        "both": 0,
    }
    assert "builds on your answer to q2" in found["blank"].message
    assert "12345" not in json.dumps([found["both"].message, term.autograded("both").read_text()])


def test_a_waived_question_says_so_on_its_card_even_if_its_solution_is_broken(tmp_path):
    term = Term(tmp_path, "checked")
    term.hand_in("ada", term.solved())
    cells = [
        x | {"source": solution("1 / 0")} if x.get("id") == "q1-answer" else x
        for x in homework("checked")
    ]
    write_notebook(term.source / term.file, cells)
    term.write("course.toml", '[full_marks]\nps1 = ["q1"]')
    term.course("grade", "ps1")
    assert term.standings() == {"ada": ("7", "graded")}
    assert "q1  not graded     Everyone gets this question's points" in term.course(
        "check", "release/ps1"
    )


def asked(id, code, check, notes=""):
    test = f'from course import checks\n\nchecks.grade("{id}", {check})'
    return [
        cell(solution(code), id=f"{id}-answer", solution=True),
        cell(test, id=id, grade=True, locked=True, points=2),
        cell(f"### BEGIN HIDDEN TESTS\n{notes}\n### END HIDDEN TESTS", "raw"),
    ]


def test_a_known_mistake_that_comes_from_reusing_an_earlier_answer_is_charged_once(tmp_path):
    mistake = '[[mistake]]\nsays = "You doubled it."\ncode = "share = 37 * 2"'
    cells = asked("q1", "def half(x): return x / 2", 'checks.number(checks.call("half", 7))')
    cells += asked("q2", "share = 37 / 2", 'checks.number("share")', mistake)
    term = Term(tmp_path, "checked", cells=cells)
    for student, code in (("reuses", "share = half(37)"), ("repeats", "share = 2 * 37")):
        work = term.blank().write("q1-answer", "def half(x): return x * 2")
        term.hand_in(student, work.write("q2-answer", code))
    term.course("grade", "ps1")
    found = {student: question(result, "q2").points for student, result in term.results().items()}
    assert found == {"reuses": 2, "repeats": 0}


def test_a_known_mistake_that_an_unforeseen_one_causes_is_charged_once(tmp_path):
    notes = 'builds_on = "q1"\n[[mistake]]\nsays = "Add the fee."\ncode = "cost = 37.5"'
    cells = asked("q1", "fee = 5 / 2", 'checks.number("fee")')
    cells += asked("q2", "cost = 37.5 + fee", 'checks.number("cost")', notes)
    term = Term(tmp_path, "checked", cells=cells)
    term.hand_in(
        "ada", term.blank().write("q1-answer", "fee = 0").write("q2-answer", "cost = 37.5 + fee")
    )
    term.course("grade", "ps1")
    assert term.standings() == {"ada": ("2", "graded")}


def test_code_that_fits_only_the_students_own_wrong_answer_goes_to_a_marker(tmp_path):
    cells = asked("q1", "fees = {'a': 1.5, 'b': 2.5}", 'checks.mapping("fees")')
    cells += asked("q2", "cost = sum(fees.values())", 'checks.number("cost")', 'builds_on = "q1"')
    term = Term(tmp_path, "checked", cells=cells)
    work = term.blank().write("q1-answer", "fees = {'x': 7.5, 'y': 9.1}")
    term.hand_in("ada", work.write("q2-answer", "cost = fees['x'] + fees['y']"))
    assert section(term.course("grade", "ps1"), "Flagged: carried")[0].startswith("ada: q2 runs")
    term.mark("ada", "q2", 2)
    assert term.standings() == {"ada": ("2", "graded")}
