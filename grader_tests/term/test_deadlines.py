"""In `graded`, 00123 is in by the last second of 2 March, a_lee 31 s later, alee2 on 8 March."""

from datetime import datetime, timedelta

import pytest
from nbgrader.api import Gradebook
from support import REPO, run
from term.helpers import DEADLINE, rows

from course.instructor.config.limits import Limits
from course.instructor.config.settings import read_settings

ZONE = 'time_zone = "UTC"\n'


def scores(term, settings=None):
    if settings is not None:
        term.write("course.toml", settings)
    return [float(score) for score in term.scores().values() if score]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (DEADLINE, [7, 6.3, 2.8]),
        (DEADLINE.replace("03-02", "03-07"), [7, 7, 6.3]),
        (DEADLINE.replace("= 10", "= 30"), [7, 4.9, 0]),
        (DEADLINE.replace("[due]", "grace_minutes = 1\n[due]"), [7, 7, 2.8]),
        (DEADLINE.replace("[due]", "zero_after_days = 5\n[due]"), [7, 6.3, 0]),
        (DEADLINE.replace("2020-03-02", '"2020-03-02 17:00"'), [6.3, 6.3, 2.1]),
        (DEADLINE.replace("2020-03-02", "2020-03-03 05:00:00Z"), [7, 6.3, 2.8]),
        (DEADLINE + "[extensions.ps]\nalee2 = 2020-03-07", [7, 6.3, 6.3]),
        (DEADLINE + "[extensions.ps1]\n00123 = 2020-02-01", [7, 6.3, 2.8]),
        (DEADLINE.replace("[late]\npercent_per_day = 10", ""), [7, 7, 7]),
        (DEADLINE.replace("ps1 =", "# ps1 ="), [7, 7, 7]),
    ],
)
def test_a_change_recomputes_penalties_without_grading(graded, settings, expected):
    assert scores(graded, DEADLINE.replace("03-02", "03-01")) == [6.3, 5.6, 2.1]
    assert scores(graded, settings) == expected


def test_a_day_is_a_day_on_the_clock_when_summer_time_ends(graded):
    settings = DEADLINE.replace("03-02", "10-31") + "[handed_in.ps1]\na_lee = 2020-11-01 23:30:00"
    assert scores(graded, settings) == [7, 6.3, 7]


def test_nbgrader_sees_the_same_dates_and_penalties_after_new_marks(graded):
    url = f"sqlite:///{graded.root}/gradebook.db"
    with Gradebook(url) as book:
        book.find_grade("q4", "ps1", "ps1", "alee2").manual_score = 3
        book.db.commit()
    assert scores(graded, DEADLINE + "[extensions.ps1]\nalee2 = 2020-03-06") == [7, 6.3, 8]
    with Gradebook(url) as book:
        assert book.find_submission("ps1", "alee2").duedate == datetime(2020, 3, 7, 4, 59, 59)
    run("nbgrader", "export", cwd=graded.root)
    exported = rows((graded.root / "grades.csv").read_text())
    assert sorted(float(row["score"]) for row in exported) == [0, 6.3, 7, 8]


def test_a_late_unreadable_resubmission_does_not_penalise_the_result_that_stays(graded):
    graded.write("course.toml", DEADLINE)
    graded.collect({"00123/ps1.ipynb": "<<<<<<< HEAD"})
    graded.invoke("grade", "ps1")
    row = graded.export()[0]
    assert (row["score"], row["status"]) == ("7", "flagged")


def test_a_corrected_time_counts_without_grading(graded):
    graded.write("course.toml", DEADLINE)
    graded.collect({"alee2/ps1.ipynb": graded.work("alee2")}, "--at", "2020-03-04")
    assert scores(graded) == [7, 6.3, 5.6]


def test_a_plain_nbgrader_course_keeps_its_own_dates_and_plugin(graded):
    (graded.root / "course.toml").unlink()
    graded.write("nbgrader_config.py", "c.LateSubmissionPlugin.penalty_method = 'zero'")
    for student in ("00123", "a_lee", "alee2"):
        (graded.root / "attempts" / student / "ps1/attempts.json").unlink()
    with Gradebook(f"sqlite:///{graded.root}/gradebook.db") as book:
        book.update_or_create_assignment("ps1", duedate="2020-03-03 05:00:00 UTC")
        book.find_submission("ps1", "a_lee").extension = timedelta(hours=1)
        book.db.commit()
    assert scores(graded) == [7, 7, 0]

    graded.write("nbgrader_config.py", "c.AssignLatePenalties.plugin_class = 'own_policy.Flat'")
    graded.write(
        "own_policy.py",
        "from nbgrader.plugins import BasePlugin\n"
        "class Flat(BasePlugin):\n"
        "    def late_submission_penalty(self, student_id, score, total_seconds_late): return 2",
    )
    assert scores(graded, "[limits]") == [7, 7, 5]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[limts]", "Did you mean 'limits'?"),
        ("[limits]\ncell_second = 3", "in limits, 'cell_second' is not a setting. Did you mean"),
        ("[limits]\nmemory_mb = 0", "limits.memory_mb, the value should be greater than 0"),
        ("[limits]\nfiles = true", "limits.files"),
        ('[late]\npercent_per_day = "10%"', "late.percent_per_day"),
        ('timezone = "UTC"', "Did you mean 'time_zone'?"),
        ('time_zone = "America/New York"', "Did you mean 'America/New_York'?"),
        ('time_zone = "EST"', "not a time zone"),
        ("[due]\n" + ZONE, "move time_zone to the top"),
        ("[late]\n" + ZONE, "move time_zone to the top"),
        ("[due]\nps1 = 2020-03-02 17:00:00", "due.ps1 is 2020-03-02 17:00:00, with no time zone"),
        (ZONE + "[due]\nps1 = 2020-03-02 17:00", "line 3"),
        (ZONE + '[due]\nps1 = "02/03/2020"', "'02/03/2020' is not a date"),
        (ZONE + "[due]\nhw9 = 2020-03-02", "'hw9' is not an assignment"),
        (DEADLINE + "ps = 2020-03-02", "both mean ps1"),
        (DEADLINE + "[extensions.ps1]\nalee3 = 2020-03-09", "Did you mean 'alee2'?"),
        (DEADLINE + "[extensions.ps1]\nann.lee = 2020-03-09", "in quotes"),
        (DEADLINE + "[extensions]\nbo = 2020-03-09", "[extensions.hw1]"),
        (ZONE + "[extensions.ps1]\nbo = 2020-03-09", "needs a due date"),
    ],
)
def test_a_mistake_in_the_settings_is_named(graded, settings, cause):
    graded.write("course.toml", settings)
    assert cause in graded.refusal("export")


def test_the_examples_in_the_courses_own_settings_are_valid_and_show_the_defaults(tmp_path):
    lines = (REPO / "course.toml").read_text().splitlines()
    examples = [line.removeprefix("# ") for line in lines if " = " in line or "[" in line[:3]]
    (tmp_path / "course.toml").write_text("\n".join(examples))
    settings = read_settings(tmp_path)
    assert settings.limits == Limits()
    assert settings.extensions == {"hw1": {"00123": datetime(2027, 1, 21, 23, 59, 59)}}
