"""A run that is killed, interrupted or out of disk loses nothing, and the next one finishes."""

import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import time

import psutil
import pytest
from grading.courses import Homework
from support import BIN

from course.errors import CourseError
from course.instructor.grade.classroom import grade_class

STUDENTS = 4


def state(hw):
    notebooks = {path.relative_to(hw.root) for path in (hw.root / "autograded").rglob("*")}
    return hw.grades(), hw.results(), notebooks


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """A graded and marked class in which everyone has resubmitted, and one student is new."""
    hw = Homework(tmp_path_factory.mktemp("before"))
    for number in range(1, STUDENTS):
        hw.hand_in(f"s{number}", hw.blank().write("q4", "Rent."))
    grade_class(hw.folder, hw.name)
    hw.sql("UPDATE grade SET manual_score = 5, needs_manual_grade = 0 WHERE auto_score IS NULL")
    for number in range(STUDENTS):
        work = hw.solved().write("q1-answer", f"total = {29 + number}")
        hw.hand_in(f"s{number}", work.write("q4", "Wages." if number % 2 else "Rent."))
    return hw


def copy_of(term, root):
    shutil.copytree(term.root, root)
    return Homework(root)


def grade_in_a_child(hw):
    """Forked, to save importing nbgrader each time. Also returns a wait for its first result."""
    context = multiprocessing.get_context("fork")
    begun = context.Event()

    def progress(done, total):
        if done:
            begun.set()

    def first_result():
        while not begun.wait(0.5):
            assert child.is_alive() or begun.is_set()

    child = context.Process(target=lambda: grade_class(hw.folder, hw.name, progress=progress))
    child.start()
    return child, first_result


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_thirty_kills_each_followed_by_a_rerun_give_the_unbroken_gradebook(term, tmp_path):
    unbroken = copy_of(term, tmp_path / "unbroken")
    start = time.monotonic()
    child, first_result = grade_in_a_child(unbroken)
    first_result()
    warm_up = time.monotonic() - start
    child.join()
    grading = time.monotonic() - start - warm_up
    expected = state(unbroken)
    assert [each.score for each in expected[1].values()] == [6, 12, 11, 11]

    rng, killed, orphans = random.Random(0), 0, []
    for number in range(30):
        hw = copy_of(term, tmp_path / str(number))
        child, first_result = grade_in_a_child(hw)
        # Half land while it starts, and half among its writes.
        if number % 2:
            first_result()
        time.sleep(rng.random() * (grading if number % 2 else warm_up))
        orphans += psutil.Process(child.pid).children(recursive=True)
        child.kill()
        child.join()
        killed += child.exitcode == -signal.SIGKILL
        assert hw.sql("SELECT count(*) FROM grade WHERE manual_score = 5") == [(STUDENTS - 1,)]
        grade_class(hw.folder, hw.name)
        assert state(hw) == expected
    assert killed >= 15
    alive = psutil.wait_procs(orphans, timeout=10)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_ctrl_c_gives_one_message(term, tmp_path):
    hw = copy_of(term, tmp_path / "course")
    hw.hand_in("z", hw.solved().write("q1-answer", "import time; time.sleep(25)"))
    command = [BIN / "course", "grade", "ps1"]
    with subprocess.Popen(command, cwd=hw.root, stderr=subprocess.PIPE, text=True) as process:
        while not hw.autograded("s0").exists() and process.poll() is None:
            time.sleep(0.02)
        os.kill(process.pid, signal.SIGINT)
        lines = process.communicate()[1].splitlines()
    assert process.returncode == 1
    assert len(lines) == 1 and "Interrupted" in lines[0] and "course grade ps1" in lines[0]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
def test_a_full_disk_gives_one_message_and_loses_no_mark(term, tmp_path):
    hw = copy_of(term, tmp_path / "course")
    before = hw.grades()
    (hw.root / "release/ps1/ps1.ipynb").unlink()
    (hw.root / "release/ps1/.ps1.ipynb.draft").symlink_to("/dev/full")
    with pytest.raises(CourseError, match="The disk is full"):
        grade_class(hw.folder, hw.name)
    assert hw.grades() == before
    assert [each.score for each in grade_class(hw.folder, hw.name)] == [6, 12, 11, 11]
