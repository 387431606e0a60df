"""`course demo` and `course init`, and the demo's class in nbgrader's hands."""

import csv
import io
import shutil

import pytest
from nbgrader.api import Gradebook
from support import course, run

pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The default demo, outside any course and on a machine without the data."""
    cwd = tmp_path_factory.mktemp("demo")
    output = course("demo", "--students", 4, cwd=cwd, env={"COURSE_DATA_DIR": str(cwd / "none")})
    return cwd / "demo", output


def scores(root):
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        submissions = gradebook.assignment_submissions("hw5-tips")
        return {each.student_id: (each.code_score, each.max_code_score) for each in submissions}


def test_it_ends_with_the_report_and_a_feedback_page(demo):
    root, output = demo
    pages = [line.partition(":")[2].strip() for line in output.splitlines() if ".html" in line]
    assert len(pages) == 2
    assert all((root / page).is_file() for page in pages)


def test_the_solution_earns_everything_and_the_untouched_release_nothing(demo):
    found = scores(demo[0])
    assert found["sim001"][0] == found["sim001"][1] > 0
    assert found["sim002"][0] == 0


def test_unconfigured_nbgrader_gives_the_same_scores(demo, tmp_path):
    root = shutil.copytree(demo[0], tmp_path / "copy")
    (root / "nbgrader_config.py").unlink()
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        for student in scores(root):
            gradebook.remove_submission("hw5-tips", student)
    run("nbgrader", "autograde", "hw5-tips", "--force", cwd=root)
    assert scores(root) == scores(demo[0])


def test_nbgrader_exports_our_gradebook(demo, tmp_path):
    run("nbgrader", "export", "--to", tmp_path / "theirs.csv", cwd=demo[0])
    theirs = csv.DictReader(io.StringIO((tmp_path / "theirs.csv").read_text()))
    exported = {row["student_id"]: float(row["score"]) for row in theirs}
    assert exported == {student: score for student, (score, _) in scores(demo[0]).items()}


@pytest.mark.parametrize("command", [("init",), ("demo", "--dir")])
def test_a_folder_that_it_did_not_make_is_left_alone(command, tmp_path):
    (tmp_path / "gradebook.db").write_text("real")
    assert "not an empty folder" in course(*command, tmp_path, cwd=tmp_path, ok=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["real"]


def test_a_demo_folder_that_holds_real_work_is_left_alone(demo, tmp_path):
    root = shutil.copytree(demo[0], tmp_path / "copy")
    (root / "submitted/ada").mkdir()
    assert "work by ada" in course("demo", "--dir", root, cwd=tmp_path, ok=False)
    assert (root / "gradebook.db").is_file()


def test_a_gradebook_named_in_the_config_is_left_alone(tmp_path):
    course("init", "mine", cwd=tmp_path)
    with (tmp_path / "mine/nbgrader_config.py").open("a") as config:
        config.write(f"c.CourseDirectory.db_url = 'sqlite:///{tmp_path / 'real.db'}'\n")
    assert "outside the course" in course("demo", cwd=tmp_path / "mine", ok=False)
    assert not (tmp_path / "real.db").exists()
