"""`python update.py` in each kind of copy that a student may have."""

import shutil
import sys

import pytest
from publish.helpers import NO_GIT_SETTINGS, git, homework, publish_from
from support import run, write_notebook

HOMEWORK = "hw1-averages/hw1-averages.ipynb"
NEXT = "hw2-later/hw2-later.ipynb"


@pytest.fixture(scope="module")
def second_week(first_week, tmp_path_factory):
    """The second unit and a correction are out in `students/`; `before/` is a copy without them."""
    top = shutil.copytree(first_week, tmp_path_factory.mktemp("second-week") / "top")
    publish_from(top / "course", top / "students", url=str(top / "students"))
    git("clone", "students", "before", cwd=top)
    write_notebook(top / "course/source" / HOMEWORK, homework("Use every row."))
    publish_from(top / "course", top / "students", "hw2")
    return top


@pytest.fixture
def mine(second_week, tmp_path):
    git("clone", second_week / "before", "my copy", cwd=tmp_path)
    return tmp_path / "my copy"


def update(repository, *args, ok=True):
    return run(sys.executable, "update.py", *args, cwd=repository, ok=ok, env=NO_GIT_SETTINGS)


@pytest.mark.parametrize("copy", ["fork", "template"])
@pytest.mark.parametrize("work", ["saved", "staged", "committed"])
def test_an_update_leaves_work_untouched(mine, copy, work):
    if copy == "template":
        shutil.rmtree(mine / ".git")
        git("init", cwd=mine)
        git("add", "--all", cwd=mine)
    (mine / "notes.txt").write_text("my notes")
    git("add", "notes.txt", cwd=mine)
    git("commit", "-m", "Begin", cwd=mine)
    (mine / HOMEWORK).write_text("my answers")
    if work != "saved":
        git("add", HOMEWORK, cwd=mine)
    if work == "committed":
        git("commit", "-m", "Answer", cwd=mine)

    assert f"New: {NEXT}" in update(mine)
    assert (mine / HOMEWORK).read_text() == "my answers"
    assert (mine / NEXT).is_file()
    assert "Use every row." in (mine / "hw1-averages/ERRATA.md").read_text()
    assert git("status", "--porcelain", cwd=mine).split()[1:] == [HOMEWORK] * (work != "committed")
    assert update(mine) == "You are up to date.\n"


@pytest.mark.parametrize("committed", [False, True])
def test_a_file_in_the_way_is_named_and_kept(mine, committed):
    (mine / NEXT).parent.mkdir()
    (mine / NEXT).write_text("begun from an emailed copy")
    if committed:
        git("add", "--all", cwd=mine)
        git("commit", "-m", "Begin early", cwd=mine)
    before = git("status", cwd=mine)
    assert f"both changed {NEXT}" in update(mine, ok=False)
    assert (mine / NEXT).read_text() == "begun from an emailed copy"
    assert git("status", cwd=mine) == before


def test_an_address_is_asked_for_once_if_none_was_published(first_week, second_week, tmp_path):
    git("clone", first_week / "students", ".", cwd=tmp_path)
    assert "python update.py ADDRESS" in update(tmp_path, ok=False)
    assert "Nothing was changed" in update(tmp_path, tmp_path / "mistyped", ok=False)
    assert f"New: {NEXT}" in update(tmp_path, second_week / "students")
    assert update(tmp_path) == "You are up to date.\n"
