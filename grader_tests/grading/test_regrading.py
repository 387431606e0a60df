"""A term's changes: resubmissions, marks, a corrected source, and faults that go away."""

import pytest
from grading.courses import FULL, Homework, homework, question, solution
from nbgrader.api import Gradebook
from support import cell, course, write_notebook

from course.errors import CourseError
from course.instructor.grade.classroom import grade_class


def grade(hw, **options):
    """Returns how many submissions were run."""
    totals = []
    grade_class(hw.folder, hw.name, progress=lambda _, total: totals.append(total), **options)
    return totals[-1]


def standings(hw):
    return {student: (each.score, each.standing) for student, each in hw.results().items()}


def test_only_what_changed_is_graded_again_and_marks_are_kept(tmp_path):
    hw = Homework(tmp_path)
    students = ["same", "recoded", "rewrote", "broke", "lost-file", "lost-rows", "later"]
    for student in students:
        hw.hand_in(student, hw.solved().write("q1-answer", "total = 1").write("q4", "Rent."))
    assert grade(hw) == 7
    for student in students:
        hw.mark(student, "q4", 5, "Go on.")
    assert grade(hw) == 0

    hw.hand_in("recoded", hw.solved().write("q4", "Rent.\n"))
    hw.hand_in("rewrote", hw.solved().write("q4", "Wages."))
    hw.hand_in("broke", {"ps1.ipynb": "{", "timestamp.txt": "2030-01-02 03:04:05 UTC"})
    hw.hand_in("later", {"timestamp.txt": "2030-01-02 03:04:05 UTC"})
    hw.autograded("lost-file").unlink()
    with Gradebook(f"sqlite:///{hw.folder.database}") as book:
        book.remove_submission(hw.name, "lost-rows")
        book.add_student("absent", first_name="Ada", last_name="Byron")
    assert standings(hw)["recoded"] == (None, "not graded")

    output = course("grade", "ps1", cwd=tmp_path)
    assert "Graded 6 submissions" in output
    assert "broke: ps1.ipynb is cut off" in output and "The last good result stays" in output
    assert standings(hw) == {
        "same": (11, "graded"),
        "recoded": (12, "graded"),
        "rewrote": (12, "needs marking"),
        "broke": (11, "flagged"),
        "lost-file": (11, "graded"),
        "lost-rows": (11, "graded"),
        "later": (11, "graded"),
        "absent": (None, "missing"),
    }
    results = hw.results()
    assert question(results["rewrote"], "q4").comment == "Go on."
    assert (results["broke"].submitted, results["later"].submitted.year) == (None, 2030)
    assert hw.autograded("broke").is_file() and hw.autograded("lost-file").is_file()

    (tmp_path / "course.toml").write_text("[limits]\ncell_seconds = 20")
    assert grade(hw) == 7
    assert standings(hw)["rewrote"] == (12, "needs marking")


def test_a_corrected_source_is_regraded_and_marks_outlive_their_cell(tmp_path):
    hw = Homework(tmp_path)
    hw.hand_in("ada", hw.solved().write("q4", "Rent.").write("q1-answer", "total = 31"))
    grade(hw)
    hw.mark("ada", "q4", 5, "Go on.")
    assert standings(hw) == {"ada": (11, "graded")}

    cells = {each["id"]: each for each in homework("plain")}
    cells["q1"]["source"] = "assert total in (30, 31)"
    cells["q6-answer"] = cell(solution("extra = 1"), id="q6-answer", solution=True)
    cells["q6"] = cell("assert extra == 1", id="q6", grade=True, points=32)
    write_notebook(hw.source / hw.file, [each for id, each in cells.items() if id != "q4"])
    course("release", cwd=tmp_path)
    assert standings(hw) == {"ada": (None, "not graded")}
    grade(hw)
    result = hw.results()["ada"]
    assert (result.score, [flag.cause for flag in result.flags]) == (11, ["version", "regrade"])
    course("settle", "ps1", "version", cwd=tmp_path)
    result = hw.results()["ada"]
    assert (result.score, result.max_score, result.flags) == (FULL, 55, [])
    assert question(result, "q6").status == "not attempted"

    (hw.source / hw.file).unlink()
    write_notebook(hw.source / "renamed.ipynb", cells.values())
    grade(hw)
    result = hw.results()["ada"]
    assert (result.score, result.max_score, result.standing) == (FULL + 5, 63, "graded")
    assert question(result, "q4").comment == "Go on."


def test_a_failed_setup_cell_is_our_fault_unless_it_runs_the_students_code(tmp_path):
    cells = homework("plain")
    cells.insert(8, cell("average = mean(prices)", id="uses-answer", locked=True))
    cells.insert(9, cell("open('rates.csv').close()", id="reads-file", locked=True))
    hw = Homework(tmp_path, cells=cells)
    hw.hand_in("ada", hw.solved().write("q3-answer", "spread = int(open('rates.csv').read())"))
    hw.hand_in("blank", hw.blank())
    grade(hw)
    result = hw.results()["ada"]
    assert result.standing == "flagged" and "set-up cell reads-file failed" in result.flags[0].text
    assert [(each.status, each.points) for each in result.questions[:3]] == [
        ("right", 1),
        ("right", 2),
        ("grader fault", None),
    ]
    assert grade(hw) == 2

    (hw.source / "rates.csv").write_text("8")
    grade(hw)
    assert standings(hw) == {"ada": (FULL, "graded"), "blank": (0, "graded")}


def test_a_flag_lowered_in_formgrader_stays_down_until_the_work_changes(tmp_path):
    hw = Homework(tmp_path)
    hw.hand_in("ada", hw.solved().add("setup", "import left_pad"))
    grade(hw)
    assert hw.sql("SELECT flagged FROM submitted_notebook") == [(1,)]
    hw.sql("UPDATE submitted_notebook SET flagged = 0")
    assert grade(hw) == 1
    assert standings(hw) == {"ada": (FULL, "graded")}
    hw.hand_in("ada", hw.blank().add("setup", "import left_pad"))
    grade(hw)
    course("settle", "ps1", "regrade", cwd=tmp_path)
    assert standings(hw) == {"ada": (0, "flagged")}


def test_a_second_run_stops_clearly(tmp_path):
    hw = Homework(tmp_path)
    with hw.folder.locked():
        assert "Another `course` command" in course("grade", "ps1", cwd=tmp_path, ok=False)


def test_an_assignment_without_points_is_refused(tmp_path):
    hw = Homework(tmp_path, cells=[cell("print(1)")])
    with pytest.raises(CourseError, match="No cell of ps1 carries points"):
        grade(hw)


def test_answers_that_the_notebooks_time_left_untested_are_flagged(tmp_path):
    hw = Homework(tmp_path, limits="cell_seconds = 2\nnotebook_seconds = 1")
    hw.hand_in("ada", hw.solved().write("q2-answer", "while True: pass"))
    (result,) = grade_class(hw.folder, hw.name)
    assert result.score == 1
    assert [flag.text for flag in result.flags] == [
        "The notebook's time ran out before these were tested: q2, q3."
    ]
