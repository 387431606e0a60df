from datetime import UTC, datetime

import pytest
from grading.courses import homework
from support import write_notebook
from term.helpers import CANVAS, GERMAN_MOODLE, MOODLE, rows

ROSTER = """\
id,first_name,last_name
zero,=1+1,"Smith, Jr."
right,Ann,Lee
unmarked,Ann,Lee
unreadable,@SUM(A1),-2
refused,,
waiting,,
missing,,
"""


@pytest.fixture(scope="module")
def mixed(empty_course, tmp_path_factory):
    term = empty_course.copy(tmp_path_factory.mktemp("mixed") / "course")
    term.write("course.toml", "[limits]\nnotebook_mb = 0.1")
    term.enrol(ROSTER)
    term.collect(
        {
            "zero.ipynb": term.blank().write("q1-answer", "total = 1").encode(),
            "right.ipynb": term.work(),
            "unmarked.ipynb": term.solved().write("q4", "Costs vary.").encode(),
            "unreadable.ipynb": "{",
            "refused.ipynb": " " * 200_000,
        }
    )
    term.invoke("grade", "ps1")
    term.collect({"waiting.ipynb": term.work()})
    return term


def test_work_without_a_grade_is_told_apart_from_zero(mixed):
    columns = ("score", "max_score", "unmarked_points", "status")
    assert {row["student_id"]: [row[key] for key in columns] for row in mixed.export()} == {
        "zero": ["0", "31", "0", "graded"],
        "right": ["7", "31", "0", "graded"],
        "unmarked": ["7", "31", "8", "needs marking"],
        "unreadable": ["", "31", "", "unreadable"],
        "refused": ["", "31", "", "unreadable"],
        "waiting": ["", "31", "", "not graded"],
        "missing": ["", "31", "", "missing"],
    }


def test_names_stay_text(mixed):
    names = {row["student_id"]: (row["first_name"], row["last_name"]) for row in mixed.export()}
    assert names["zero"] == ("'=1+1", "Smith, Jr.")
    assert names["unreadable"] == ("'@SUM(A1)", "'-2")
    assert mixed.export("--format", "moodle")[1]["Full name"] == "'=1+1 Smith, Jr."


@pytest.mark.parametrize(("lms", "key"), [("canvas", "SIS User ID"), ("moodle", "ID number")])
def test_an_lms_gets_no_row_that_could_wipe_a_grade(mixed, lms, key):
    def sent(*options):
        return {row[key]: row["ps1"] for row in mixed.export("--format", lms, *options) if row[key]}

    assert sent() == {"right": "7", "zero": "0"}
    assert sent("--provisional") == {"right": "7", "zero": "0", "unmarked": "7"}
    assert "Left out, needs marking (1): unmarked." in mixed.course("export", "--format", lms)


def test_canvas_cannot_match_a_namesake_by_name(mixed):
    assert mixed.export("--format", "canvas")[1]["Student"] == "Lee, Ann (right)"


def test_canvas_gets_its_own_ids_column_and_scale(graded):
    graded.enrol(CANVAS)
    graded.course("export", "--format", "canvas", "--output", "out/canvas.csv")
    assert (graded.root / "out/canvas.csv").read_text().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,PS 1 (901)",
        "    Points Possible,,,,,62",
        '"Núñez, José",11,S1,00123,A,14',
        '"Lee, Ann",12,S2,a_lee,A,14',
        '"Lee, Ann",13,S3,alee2,B,14',
    ]


def test_moodle_gets_back_the_worksheet_that_the_zip_belongs_to(graded):
    graded.enrol(MOODLE)
    graded.enrol(MOODLE.replace("Participant 7", "Participant 8"))
    graded.collect({"Ann Lee_72_assignsubmission_file/ps1.ipynb": graded.work("a_lee")})
    start = datetime.now(UTC).replace(microsecond=0)
    lines = [
        x.rsplit(",", 1) for x in graded.invoke("export", "--format", "moodle").stdout.splitlines()
    ]
    assert [row for row, _ in lines] == [
        "Identifier,Full name,Grade",
        "Participant 71,José Núñez,22.58",
        "Participant 72,Ann Lee,22.58",
        "Participant 73,Ann Lee,22.58",
    ]
    # Moodle applies a row only if its grade has not changed there since this time.
    assert lines[0][1] == "Last modified (grade)"
    assert all(start <= datetime.fromisoformat(time) <= datetime.now(UTC) for _, time in lines[1:])


def test_a_translated_worksheet_keeps_its_language(graded):
    graded.enrol(GERMAN_MOODLE, "--for", "ps1")
    row = graded.export("--format", "moodle")[0]
    assert datetime.fromisoformat(row.pop("Zuletzt geändert (Bewertung)"))
    assert row == {
        "ID": "Teilnehmer/in71",
        "Vollständiger Name": "José Núñez",
        "Bewertung": "22.58",
    }


def test_each_assignment_goes_to_an_lms_in_a_file_of_its_own(graded):
    write_notebook(graded.root / "source/ps2/ps1.ipynb", homework("plain"))
    graded.course("collect", "ps2", graded.write("bo.ipynb", graded.work()))
    graded.course("grade", "ps2")
    assert len(graded.export()) == 8
    assert "--output" in graded.refusal("export", "--format", "canvas")
    graded.course("export", "--format", "canvas", "--output", "all.csv")
    for name, ids in {"ps1": ["00123", "a_lee", "alee2"], "ps2": ["bo"]}.items():
        sent = rows((graded.root / f"all-{name}.csv").read_text())[1:]
        assert {row["SIS User ID"]: row[name] for row in sent} == dict.fromkeys(ids, "7")


def test_before_any_grading_export_says_what_to_do(term):
    assert "course grade" in term.refusal("export")
