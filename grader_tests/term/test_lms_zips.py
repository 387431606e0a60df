"""The same class, downloaded from each system."""

import pytest
from term.helpers import CANVAS, DEADLINE, GERMAN_MOODLE, MOODLE, PLAIN, section

MOODLE_NAMES = [
    "José Núñez_71_assignsubmission_file/ps1.ipynb",
    "Ann Lee_72_assignsubmission_file_/ps1 (1).ipynb",
    "Ann Lee_73_assignsubmission_file_PS1.ipynb",
]
SYSTEMS = {
    "canvas": (
        CANVAS,
        [
            "núñezjosé_11_5001_ps1.ipynb",
            "leeann_12_5002_ps1-1.ipynb",
            "leeann_LATE_13_5003_my_2020_03_ps1.ipynb",
        ],
        {"studenttest_99_5004_ps1.ipynb": "{}"},
    ),
    "moodle": (MOODLE, MOODLE_NAMES, {"__MACOSX/._ps1.ipynb": ""}),
    "german moodle": (GERMAN_MOODLE, [f"download/{name}" for name in MOODLE_NAMES], {}),
    "blackboard": (
        PLAIN,
        [
            "Problem_set 1_00123_attempt_2020-03-02-23-50-00_ps1.ipynb",
            "Problem_set 1_a_lee_attempt_2020-03-01-09-00-00_ps1.ipynb",
            "Problem_set 1_alee2_attempt_2020-03-03-00-10-00_ps1.ipynb",
        ],
        {
            "Problem_set 1_00123_attempt_2020-03-02-23-50-00.txt": "A receipt",
            "Problem_set 1_00123_attempt_2020-02-20-10-00-00_ps1.ipynb": "An earlier attempt",
        },
    ),
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_gives_the_same_grades(term, system):
    roster, names, extras = SYSTEMS[system]
    term.write("course.toml", DEADLINE)
    term.enrol()
    term.enrol(roster)
    works = [term.work(), term.solved().write("q1-answer", "total = 1").encode(), term.work()]
    output = term.collect(dict(zip(names, works, strict=True)) | extras)
    late = section(output, "Perhaps late" if system == "canvas" else "Late")
    assert [line.split(":")[0] for line in late] == ["alee2"]
    assert section(output, "Missing") == ["bo"]
    assert "Unmatched" not in output
    term.course("grade", "ps1")
    assert term.scores() == {"00123": "7", "a_lee": "6", "alee2": "6.3", "bo": ""}


def test_names_alone_never_decide_between_two_students(term):
    term.enrol()
    output = term.collect(
        {
            "nunezjose_11_1_ps1.ipynb": term.work(),
            "leeann_12_2_ps1.ipynb": term.work(),
            "royzed_15_3_ps1.ipynb": term.work(),
            "smithjrbo_16_4_ps1.ipynb": term.work(),
            "smithjrbo_17_5_ps1.ipynb": term.work(),
        }
    )
    assert list(term.collected()) == ["00123/ps1/ps1.ipynb"]
    assert section(output, "Unmatched") == ["royzed (15)"]
    assert section(output, "Ambiguous") == [
        "leeann (12): could be a_lee or alee2",
        "smithjrbo (16): could be bo, as could other work",
        "smithjrbo (17): could be bo, as could other work",
    ]
    term.course("collect", "ps1", term.write("mail/hers.ipynb", term.work()), "--student", "alee2")
    assert "alee2/ps1/hers.ipynb" in term.collected()


def test_a_blackboard_username_is_not_mistaken_for_its_own_ending(term):
    term.enrol("id\nlee\nbo\n")
    names = [f"PS1_{id}_attempt_2020-03-01-09-00-00_ps1.ipynb" for id in ("a_lee", "bo")]
    output = term.collect(dict.fromkeys(names, term.work()))
    assert section(output, "Missing") == ["lee"]


def test_a_moodle_zip_takes_its_times_from_a_worksheet_that_is_not_out_of_date(term):
    term.write("course.toml", DEADLINE)
    term.enrol()
    first, second = ({MOODLE_NAMES[0]: term.work(mark)} for mark in "12")
    output = term.collect(first)
    assert section(output, "Perhaps late")
    assert "import its worksheet" in output
    term.enrol(MOODLE)
    assert "ate (" not in term.collect(first)
    for _ in range(2):
        assert "time of collection" in section(term.collect(second), "Perhaps late")[0]


def test_a_worksheet_date_with_two_readings_is_refused(term):
    term.enrol(MOODLE.replace("Monday, 2 March 2020, 11:50 PM", "02/03/2020 23:50"))
    term.write(f"work/{MOODLE_NAMES[0]}", term.work())
    assert "'02/03/2020 23:50'" in term.refusal("collect", "ps1", "work")


def test_canvas_marks_count_when_the_due_date_is_set_afterwards(term):
    term.enrol(CANVAS)
    term.collect(dict.fromkeys(SYSTEMS["canvas"][1], term.work()))
    term.course("grade", "ps1")
    term.write("course.toml", DEADLINE)
    assert term.scores() == {"00123": "7", "a_lee": "7", "alee2": "6.3", "bo": ""}
    term.write("course.toml", DEADLINE + "[handed_in.ps1]\nalee2 = 2020-03-05 08:00:00")
    assert term.scores()["alee2"] == "4.9"
