"""Cells that run at the end, from the state that an earlier one left and beside further files."""

from dataclasses import replace

import pytest
from sandbox.helpers import check, endings, job, text

from course.instructor.sandbox.job import Ending, Sequel

LOOK = """
from pathlib import Path
from course.state import state
state.observer([list(seen), [each.read_text() for each in Path().glob("late/*")]])
"""


def with_sequel(box, *cells):
    sequel = Sequel(1, [cells[1]], {"late/rows": "secret"})
    result = box.run_one(replace(job(*cells), sequel=sequel))
    assert not result.fault
    return result


def test_a_sequel_has_the_earlier_state_and_files_that_no_cell_saw(box):
    later = "seen.append(2); import os; print(os.listdir()); os.wait()"
    result = with_sequel(box, "seen = [1]", check(LOOK), later)
    assert result.cells[1].observed == [[1], []]
    assert (text(result.cells[2]), result.cells[2].error) == ("[]", "ChildProcessError")
    assert [each.observed for each in result.sequel] == [[[1], ["secret"]]]


def test_a_sequel_to_the_last_cell_needs_no_copy_of_the_kernel(box):
    start = "import threading; threading.Thread(target=threading.Event().wait).start(); seen = []"
    result = with_sequel(box, start, check(f"seen.append(1){LOOK}"))
    assert result.cells[1].observed == [[1], []]
    assert [each.observed for each in result.sequel] == [[[1, 1], ["secret"]]]


@pytest.mark.parametrize("later", [[], ["pass"]])
def test_nothing_else_that_a_sequel_does_is_kept(box, later):
    telling = """
    if Path("late").exists():
        shown.update("secret")
        print("secret")
        Path(os.environ["COURSE_INSTALL_MARK"]).touch()
    """
    start = "import os; from pathlib import Path; shown = display('plain', display_id=True)"
    result = with_sequel(box, start, check(telling), *later)
    assert [each.ending for each in result.sequel] == [Ending.FINISHED]
    assert "secret" not in repr(result) and result.notes == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import threading; threading.Thread(target=threading.Event().wait).start()", ""),
        ("import subprocess; child = subprocess.Popen(['sleep', '60'])", ""),
        ("", "import os; os._exit(1)"),
        ("", "open('late', 'w').close()"),
    ],
)
def test_where_the_state_cannot_be_kept_the_notebook_is_none_the_worse(box, before, after):
    result = with_sequel(box, f"seen = []\n{before}", check(LOOK), after)
    assert endings(result)[:2] == [Ending.FINISHED] * 2
    assert result.sequel == []
