"""Which attempt counts, whose it is, and when it came in."""

import shutil
from datetime import UTC, datetime, timedelta
from io import BytesIO
from zipfile import ZipFile, ZipInfo

import pytest
from grading.courses import question, solution
from support import cell, run, write_notebook
from term.helpers import CANVAS, DEADLINE, GERMAN_MOODLE, MOODLE, commit, git, section


def weak(term, mark=""):
    return term.solved().write("q3-answer", f"spread = 1  # {mark}").encode()


def blackboard(student, day):
    return f"PS1_{student}_attempt_2020-{day}-12-00-00_ps1.ipynb"


def dated_zip(name, content, day):
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.writestr(ZipInfo(name, (2020, 3, day, 0, 0, 0)), content)
    return packed.getvalue()


def graded(term, student):
    term.course("grade", "ps1")
    return term.standings()[student]


def test_an_emailed_correction_outlasts_the_same_zip(term):
    term.enrol(CANVAS)
    download = {"smithbo_14_501_ps1.ipynb": weak(term)}
    term.collect(download)
    term.course("collect", "ps1", term.write("mail.ipynb", term.work()), "--student", "bo")
    assert (
        "not the last one" in section(term.collect(download), "Kept, and not the one to grade")[0]
    )
    assert graded(term, "bo") == ("7", "graded")


@pytest.mark.parametrize("system", ["blackboard", "canvas", "moodle"])
def test_an_older_zip_that_is_collected_later_does_not_count(term, system):
    term.enrol(CANVAS)
    for day, work in ((30, weak(term)), (20, term.work())):
        name = {
            "blackboard": blackboard("bo", f"03-{day}"),
            "canvas": f"smithbo_14_5{day}_ps1.ipynb",
            "moodle": "Bo Smith_74_assignsubmission_file/ps1.ipynb",
        }[system]
        term.course("collect", "ps1", term.write("work.zip", dated_zip(name, work, day)))
    assert graded(term, "bo") == ("3", "graded")


def test_attempts_are_listed_chosen_and_withdrawn_and_a_choice_stands(term):
    term.enrol()
    term.collect({blackboard("bo", "03-01"): term.work(), blackboard("bo", "03-02"): weak(term)})
    assert section(term.course("attempts", "ps1", "bo", "--choose", 1), "Attempts of bo") == [
        "1: came in at 2020-03-01 12:00, from work.zip, counts, your choice",
        "2: came in at 2020-03-02 12:00, from work.zip",
    ]
    assert "not your choice" in term.collect({blackboard("bo", "03-03"): weak(term, "again")})
    assert graded(term, "bo") == ("7", "graded")
    term.course("attempts", "ps1", "bo", "--withdraw", 1)
    assert graded(term, "bo") == ("3", "graded")
    assert "has no attempt 9" in term.refusal("attempts", "ps1", "bo", "--choose", 9)
    assert "Attempts of bo (3)" in term.course("attempts", "ps1")


@pytest.mark.parametrize("graded_between", [False, True])
@pytest.mark.parametrize("second", ["late", "blank"])
def test_a_late_or_blank_resubmission_over_finished_work_is_flagged(term, second, graded_between):
    term.write("course.toml", DEADLINE)
    term.enrol()
    term.collect({blackboard("bo", "03-01"): weak(term)})
    if graded_between:
        term.course("grade", "ps1")
    day, work = ("03-09", term.work()) if second == "late" else ("03-02", term.blank().encode())
    term.collect({blackboard("bo", day): work})
    (line,) = section(term.course("grade", "ps1"), "Flagged: attempt")
    assert "2020-03-01 12:00" in line and f"2020-{day} 12:00" in line
    lower = "2.1" if second == "late" else "0"
    assert term.standings()["bo"] == ("3" if graded_between else lower, "flagged")
    term.course("settle", "ps1", "attempt")
    assert term.standings()["bo"] == (lower, "graded")
    term.course("settle", "ps1", "attempt", "--undo")
    term.course("settle", "ps1", "attempt", "--keep")
    assert graded(term, "bo") == ("3", "graded")


@pytest.fixture
def repository(term):
    term.write("repos/bo/ps1/ps1.ipynb", weak(term))
    git("init", cwd=term.root / "repos/bo")
    term.enrol("id,repository\nbo,repos/bo")
    return term.root / "repos/bo"


def test_a_file_that_changes_no_result_never_makes_work_later(term, repository):
    term.write("course.toml", DEADLINE)
    commit(repository)
    term.course("collect", "ps1", "--at", "2020-03-02")
    litter = {
        "ps1/notes.txt": "x",
        "ps1/Untitled.ipynb": '{"cells": []}',
        "ps10.ipynb": term.work(),
    }
    for name, content in litter.items():
        term.write(f"repos/bo/{name}", content)
    commit(repository)
    term.course("collect", "ps1", "--at", "2020-03-15")
    assert graded(term, "bo") == ("3", "graded")
    assert sorted(term.collected()) == [
        f"bo/ps1/{x}" for x in ("Untitled.ipynb", "notes.txt", "ps1.ipynb")
    ]


def test_a_late_file_that_does_change_the_result_is_late(term):
    term.write("course.toml", DEADLINE)
    term.enrol()
    work = {"bo/ps1.ipynb": term.solved().write("q3-answer", "from mine import spread").encode()}
    term.collect(work, "--at", "2020-03-02")
    term.collect(work | {"bo/mine.py": "spread = 8"}, "--at", "2020-03-03")
    assert graded(term, "bo") == ("6.3", "graded")


def set_due(term, moment):
    term.write("course.toml", f"[late]\npercent_per_day = 10\n[due]\nps1 = {moment.isoformat()}")


def test_daily_collection_from_git_asks_nothing_and_follows_a_revert(term, repository):
    commit(repository)
    term.course("collect", "ps1")
    set_due(term, datetime.now(UTC))
    term.write("repos/bo/ps1/ps1.ipynb", term.work())
    wrong_clock = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2099-01-01T00:00")
    commit(repository, env=wrong_clock)
    term.course("collect", "ps1")
    assert graded(term, "bo") == ("7", "graded")

    term.write("repos/bo/ps1/ps1.ipynb", term.solved().write("q4", "Rent.").encode())
    commit(repository)
    term.course("collect", "ps1")
    assert graded(term, "bo")[1] == "needs marking"
    assert term.export()[0]["late_penalty"] == "0.7"

    term.write("repos/bo/ps1/ps1.ipynb", term.work())
    commit(repository)
    assert "now attempt 2" in term.course("collect", "ps1")


def test_a_first_look_at_git_after_the_deadline_cannot_tell_the_time(term, repository):
    set_due(term, datetime.now(UTC) - timedelta(hours=9))
    before = (datetime.now(UTC) - timedelta(hours=12)).isoformat(timespec="seconds")
    commit(repository, env=dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], before))
    assert section(term.course("collect", "ps1"), "Perhaps late")
    assert graded(term, "bo") == ("3", "flagged")


@pytest.mark.parametrize(
    "name", ["bo/ps1.ipynb", "Bo Smith, Jr._74_assignsubmission_file/ps1.ipynb"]
)
def test_no_penalty_comes_from_an_unknown_time(term, name):
    term.write("course.toml", DEADLINE)
    term.enrol()
    term.collect({name: term.work()})
    assert "--at" in term.course("grade", "ps1")
    assert term.standings()["bo"] == ("7", "flagged")
    term.course("settle", "ps1", "time")
    assert term.standings()["bo"] == ("7", "graded")
    output = term.collect({name: term.work()}, "--at", "2020-03-03")
    assert section(output, "Changed")[0].startswith("bo: 7 to 6.3")
    assert term.standings()["bo"] == ("6.3", "graded")


def test_canvas_late_is_flagged_until_times_are_given_or_canvas_takes_over(term):
    term.enrol(CANVAS)
    settings = DEADLINE + "[extensions.ps1]\nalee2 = 2020-03-04\n"
    term.write("course.toml", settings)
    names = ("smithbo_LATE_14_1", "leeann_LATE_13_2", "leeann_12_3")
    term.collect({f"{name}_ps1.ipynb": term.work() for name in names})
    assert "Flagged: time (2)" in term.course("grade", "ps1")
    term.write("course.toml", settings + "[handed_in.ps1]\nbo = 2020-03-05\nalee2 = 2020-03-05")
    assert list(term.standings().values())[1:] == [(x, "graded") for x in ("7", "6.3", "4.9")]
    term.write("course.toml", settings.replace("[due]", "left_to_lms = true\n[due]"))
    assert list(term.standings().values())[1:] == [("7", "graded")] * 3


def test_a_time_given_for_one_attempt_does_not_silently_date_a_later_one(term):
    term.write("course.toml", DEADLINE + "[handed_in.ps1]\nbo = 2020-03-02")
    term.enrol()
    term.collect({blackboard("bo", "03-03"): weak(term), blackboard("bo", "03-20"): term.work()})
    assert "another attempt" in section(term.course("grade", "ps1"), "Flagged: time")[0]


def test_a_changed_picture_is_a_new_attempt(term):
    term.enrol()
    for picture in ("AA==", "AQ=="):
        work = term.solved().write("q4", "![](attachment:a.png)")
        work["q4"]["attachments"] = {"a.png": {"image/png": picture}}
        output = term.collect({"bo/ps1.ipynb": work.encode()})
    assert section(output, "Resubmitted") == ["bo: now attempt 2, work.zip"]


def test_files_that_canvas_renamed_are_found(term):
    term.enrol(CANVAS)
    code = "import helpers\ntotal = helpers.DOUBLE * int(open('bikes.csv').read())"
    files = {
        "ps1-1.ipynb": term.solved().write("q1-answer", code).encode(),
        "helpers-1.py": "DOUBLE = 2",
        "bikes-2.csv": "15",
    }
    term.collect({f"smithbo_14_50{n}_{name}": files[name] for n, name in enumerate(files)})
    assert graded(term, "bo") == ("7", "graded")


@pytest.mark.parametrize(("worksheet", "group"), [(MOODLE, "Group"), (GERMAN_MOODLE, "Gruppe")])
def test_a_groups_work_goes_to_its_members_whatever_its_number(term, worksheet, group):
    lines = worksheet.splitlines()
    teams = [group, "Blue", "Blue", "Red", "Red"]
    cells = [line.split(",", 4) for line in lines]
    term.enrol()
    name = "Red_71_assignsubmission_file/ps1.ipynb"
    term.enrol(worksheet)
    assert "Red (71)" in term.refusal(
        "collect", "ps1", term.write("w.zip", dated_zip(name, "{}", 1))
    )
    term.enrol(
        "\n".join(",".join([*x[:4], team, x[4]]) for x, team in zip(cells, teams, strict=True))
    )
    term.collect({name: term.work()})
    assert sorted(term.collected()) == ["alee2/ps1/ps1.ipynb", "bo/ps1/ps1.ipynb"]


@pytest.mark.parametrize("how", ["deleted", "withdrawn"])
def test_work_collected_under_the_wrong_name_leaves_no_grade_essay_or_mark(term, how):
    term.enrol()
    anns = term.write("ann.ipynb", term.solved().write("q4", "Ann's essay.").encode())
    term.course("collect", "ps1", anns, "--student", "bo")
    term.course("grade", "ps1")
    term.mark("bo", "q4", 8, "Well done, Ann.")
    term.course("feedback", "ps1")
    if how == "deleted":
        for step in ("submitted", "attempts"):
            shutil.rmtree(term.root / step / "bo")
        assert term.standings()["bo"] == ("15", "flagged")
        term.course("settle", "ps1", "gone")
    else:
        term.course("attempts", "ps1", "bo", "--withdraw", 1)
    assert term.standings()["bo"] == ("", "missing")
    assert not list(term.root.glob("feedback/bo/*/*"))
    term.collect({"bo/ps1.ipynb": term.solved().write("q4", "Bo's own.").encode()})
    assert graded(term, "bo") == ("7", "needs marking")
    assert question(term.results()["bo"], "q4").comment == ""


def test_another_homeworks_zip_is_noticed_and_marks_return_with_their_text(term):
    other = [
        cell("# Rivers\n\nHow long are they?\n\nUse kilometres.", "markdown"),
        cell(solution("nile = 6650"), id="q1-answer", solution=True),
        cell("assert nile > 6000", id="q1", grade=True, points=1),
    ]
    rivers = write_notebook(term.root / "source/ps2/ps2.ipynb", other).read_bytes()
    term.enrol()
    essay = term.solved().write("q4", "Rent.").encode()
    term.collect({blackboard("bo", "03-01"): essay})
    term.course("grade", "ps1")
    term.mark("bo", "q4", 5)
    wrong = term.write("w.zip", dated_zip("bo/ps2.ipynb", rivers, 1))
    assert "holds work on ps2, not on ps1" in term.refusal("collect", "ps1", wrong)

    term.collect({blackboard("bo", "03-02"): term.solved().write("q4", "Other.").encode()})
    assert graded(term, "bo")[1] == "needs marking"
    term.mark("bo", "q4", 8)
    term.course("attempts", "ps1", "bo", "--withdraw", 2)
    assert graded(term, "bo") == ("12", "graded")


def test_a_list_without_ids_uses_the_addresses(term):
    term.enrol("First name,Last name,Email address,Groups\nAnn,Lee,ann@example.edu,Red\n")
    assert term.sql("SELECT id, first_name FROM student") == [("ann@example.edu", "Ann")]


def test_an_anonymous_canvas_zip_is_explained(term):
    term.enrol(CANVAS)
    path = term.write("w.zip", dated_zip("anon_x7Kp2_501_ps1.ipynb", term.work(), 1))
    assert "graded anonymously" in term.refusal("collect", "ps1", path)


@pytest.mark.parametrize(
    "time", ["maanantai, 2. maaliskuuta 2020, 21.05", "lundi 2 mars 2020, 21 h 05"]
)
def test_a_moodle_time_is_read_without_a_colon(term, time):
    term.enrol(MOODLE.replace("Monday, 2 March 2020, 11:50 PM", time))
    term.collect({"José Núñez_71_assignsubmission_file/ps1.ipynb": term.work()})
    assert "came in at 2020-03-02 21:05" in term.course("attempts", "ps1", "jose@example.edu")


def test_nbgrader_releases_feedback_after_its_own_submit_and_collect(term, tmp_path):
    exchange = tmp_path / "exchange"
    exchange.mkdir(mode=0o777)
    config = f"c.CourseDirectory.course_id = 'c'\nc.Exchange.root = {str(exchange)!r}\n"
    config += f"c.Exchange.cache = {str(tmp_path / 'cache')!r}"
    term.write("nbgrader_config.py", config)
    term.write("../home/nbgrader_config.py", config)
    term.write("../home/ps1/ps1.ipynb", term.work())
    term.course("release")
    run("nbgrader", "release_assignment", "ps1", cwd=term.root)
    run("nbgrader", "submit", "ps1", cwd=tmp_path / "home")
    run("nbgrader", "collect", "ps1", cwd=term.root)
    term.course("grade", "ps1")
    term.course("feedback", "ps1")
    run("nbgrader", "release_feedback", "ps1", cwd=term.root)
    assert len(list(exchange.glob("c/feedback/*.html"))) == 1


@pytest.mark.parametrize("system", ["canvas", "moodle", "blackboard", "git"])
def test_an_ordinary_term_raises_no_flag(term, system):
    """A draft and an improvement for everyone, with one student late, marked between the two."""
    lms = "left_to_lms = true\n" * (system == "canvas")
    term.write("course.toml", DEADLINE.replace("[due]", f"{lms}[due]"))
    term.enrol()
    term.enrol(CANVAS)
    people = [("00123", "José Núñez", 1), ("a_lee", "Ann Lee", 2), ("alee2", "Ann Lee", 3)]
    for round_, day in enumerate(("02-27", "03-02")):
        work = term.solved().write("q4", "Rent.")
        work = work.encode() if round_ else work.write("q3-answer", "").encode()
        late = {id: round_ and id == "alee2" for id, *_ in people}
        if system == "git":
            for id, *_ in people:
                term.write(f"repos/{id}/ps1/ps1.ipynb", work)
                git("init", cwd=term.root / "repos" / id)
                commit(term.root / "repos" / id)
            term.enrol("id,repository\n" + "".join(f"{id},repos/{id}\n" for id, *_ in people))
            set_due(term, datetime.now(UTC) + timedelta(hours=1 - round_))
            term.course("collect", "ps1")
        else:
            term.enrol(MOODLE if round_ else MOODLE.replace("March", "February"))
            names = {
                "canvas": lambda id, _, n: f"x_{'LATE_' * late[id]}1{n}_{round_}{n}_ps1.ipynb",  # noqa: B023
                "moodle": lambda _, name, n: f"{name}_7{n}_assignsubmission_file/ps1.ipynb",
                "blackboard": lambda id, *_: blackboard(id, "03-03" if late[id] else day),  # noqa: B023
            }[system]
            term.collect({names(*person): work for person in people})
        assert "Flagged" not in term.course("grade", "ps1")
        for id, *_ in people:
            term.mark(id, "q4", 6)
    assert [status for _, status in term.standings().values()] == ["graded"] * 3 + ["missing"]
    assert "Next: course feedback ps1" in term.course("status")


def on_time_then_late(term, first, second):
    term.enrol()
    term.write("course.toml", DEADLINE)
    term.collect({blackboard("bo", "03-01"): first, blackboard("bo", "03-09"): second})
    return graded(term, "bo")


def test_going_back_to_an_attempt_can_be_undone_and_is_reviewed_when_its_grounds_change(term):
    assert on_time_then_late(term, weak(term), term.work())[1] == "flagged"
    term.course("settle", "ps1", "attempt", "--keep")
    assert graded(term, "bo") == ("3", "graded")
    term.course("settle", "ps1", "attempt", "--undo")
    assert graded(term, "bo")[1] == "flagged"
    term.course("settle", "ps1", "attempt", "--keep")
    term.write("course.toml", DEADLINE + "[extensions.ps1]\nbo = 2020-03-20")
    assert graded(term, "bo") == ("3", "flagged")
    term.course("settle", "ps1", "attempt", "--keep")
    assert graded(term, "bo") == ("3", "graded")
    term.collect({blackboard("bo", "03-10"): term.work("again")})
    assert graded(term, "bo") == ("3", "flagged")
    term.course("settle", "ps1", "attempt")
    assert graded(term, "bo") == ("7", "graded")


@pytest.mark.parametrize(("heading", "score"), [("full_marks", "7"), ("dropped", "3")])
def test_mending_a_question_late_costs_nothing_once_it_is_waived(term, heading, score):
    on_time_then_late(term, weak(term), term.work())
    term.write("course.toml", DEADLINE + f'[{heading}]\nps1 = ["q3"]')
    assert term.standings()["bo"] == (score, "graded")


def test_a_withdrawn_attempt_holds_up_no_score(term):
    term.enrol()
    term.collect({blackboard("bo", "03-01"): term.work()})
    assert graded(term, "bo") == ("7", "graded")
    term.collect({blackboard("bo", "03-02"): weak(term)})
    assert graded(term, "bo") == ("7", "flagged")
    term.course("attempts", "ps1", "bo", "--withdraw", 1)
    assert graded(term, "bo") == ("3", "graded")
