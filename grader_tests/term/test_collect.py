import os
import stat
from zipfile import ZipInfo

import pytest
from filelock import FileLock
from term.helpers import DEADLINE, section, zipped

from course import datasets


def test_a_folder_may_hold_a_subfolder_a_notebook_or_a_zip_for_each_student(term):
    ids = ["ann [1]", "zoë b", "cy", "di", "ed"]
    term.enrol("id,name\n" + "\n".join(ids) + "\n7,Fay Wu\n")
    for name, content in {
        "ann [1]/ps1.ipynb": term.work("a"),
        "ann [1]/.ipynb_checkpoints/ps1-checkpoint.ipynb": "old",
        "zoe\u0308 b/ps1/ps1.ipynb": term.work("b"),
        "zoe\u0308 b/notes.txt": "not part of it",
        "CY.ipynb": term.work("c"),
        "ps1_di.ipynb": term.work("d"),
        "ed.zip": zipped({"ps1.ipynb": term.work("e"), "data/x.csv": "1"}),
        "Fay Wu.ipynb": term.work("f"),
        "stranger.ipynb": term.work(),
    }.items():
        term.write(f"inbox [new]/{name}", content)
    output = term.course("collect", "ps", "inbox [new]")
    assert term.collected() == {
        "ann [1]/ps1/ps1.ipynb": term.work("a"),
        "zoë b/ps1/ps1.ipynb": term.work("b"),
        "cy/ps1/CY.ipynb": term.work("c"),
        "di/ps1/ps1_di.ipynb": term.work("d"),
        "ed/ps1/ps1.ipynb": term.work("e"),
        "ed/ps1/data/x.csv": b"1",
        "7/ps1/Fay Wu.ipynb": term.work("f"),
    }
    assert section(output, "Unmatched") == ["stranger"]


def test_a_bad_member_is_refused_by_name_and_stops_nothing_else(term):
    term.write("course.toml", "[limits]\nnotebook_mb = 0.1\nfiles = 3")
    term.enrol()
    link = ZipInfo("bo/link.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    damaged = ZipInfo("bo/damaged.txt")
    archive = zipped(
        {
            "bo/ps1.ipynb": term.work(),
            "bo/../../outside.txt": "x",
            "bo\\..\\..\\outside2.txt": "x",
            str(term.root / "outside3.txt"): "x",
            link: "../../source/ps1/ps1.ipynb",
            damaged: "intact text",
            "a_lee/ps1.ipynb": b"0" * 200_000,
            **{f"00123/{number}.txt": "x" for number in range(5)},
            "00123/ps1.ipynb": term.work(),
        }
    )
    path = term.write("work.zip", archive.replace(b"intact text", b"broken text"))
    refused = "\n".join(section(term.course("collect", "ps1", path), "Refused"))
    for line in (
        "bo/../../outside.txt: its path leaves the folder",
        "outside2.txt: its path leaves the folder",
        "outside3.txt: its path leaves the folder",
        "bo/link.ipynb: it is a link",
        "bo/damaged.txt: it is damaged",
        "a_lee/ps1.ipynb: it is larger than the limit of 0.1 MB",
        "00123/2.txt and 2 more: past the limit of 3 files",
    ):
        assert line in refused
    assert not list(term.root.parent.rglob("outside*"))
    assert {name for name in term.collected() if "ipynb" in name} == {
        "bo/ps1/ps1.ipynb",
        "00123/ps1/ps1.ipynb",
    }


def test_links_and_pipes_in_a_folder_are_not_read(term):
    term.enrol()
    inbox = term.write("inbox/bo/ps1.ipynb", term.work()).parent.parent
    (inbox / "bo/source").symlink_to(term.root / "source")
    (inbox / "a_lee").symlink_to(inbox / "bo")
    os.mkfifo(inbox / "bo/pipe")
    assert len(section(term.course("collect", "ps1", inbox), "Refused")) == 3
    assert list(term.collected()) == ["bo/ps1/ps1.ipynb"]


def test_a_students_zip_past_the_limit_is_not_unpacked(term):
    term.write("course.toml", "[limits]\ndisk_mb = 1")
    term.enrol()
    output = term.collect({"bo.zip": zipped({"ps1.ipynb": b"0" * 2**21})})
    assert section(output, "Refused") == ["bo.zip: it unpacks to more than the limit of 1 MB"]


def test_names_that_collide_are_all_kept(term):
    term.enrol()
    term.collect({"bo/a.ipynb": "1", "bo/A.ipynb": "2", "bo/x": "3", "bo/x/y": "4"})
    assert sorted(term.collected().values()) == [b"1", b"2", b"3", b"4"]


def test_every_attempt_is_kept_and_the_same_work_keeps_its_time(term):
    term.write("course.toml", DEADLINE)
    term.enrol()
    first = {"bo/ps1.ipynb": term.work("first")}
    assert not section(term.collect(first, "--at", "2020-03-02 12:00"), "Late")
    rerun = term.solved().add("setup", "# first")
    rerun["setup"]["execution_count"] = 5
    output = term.collect({"bo/ps1 (1).ipynb": rerun.encode(), "bo/fingerprint.json": "{}"})
    assert "0 resubmitted, 1 unchanged" in output
    assert "ate (" not in output

    output = term.collect({"bo/new.ipynb": term.work("second"), "bo/timestamp.txt": "2020-01-01"})
    assert section(output, "Resubmitted") == ["bo: now attempt 2, work.zip"]
    assert "time of collection" in section(output, "Perhaps late")[0]
    assert list(term.collected()) == ["bo/ps1/new.ipynb"]
    assert not (term.submitted("bo") / "timestamp.txt").read_text().startswith("2020")

    output = term.course("collect", "ps1", "attempts/bo/ps1/1", "--student", "bo")
    assert "ate (" not in output
    assert term.collected() == {"bo/ps1/ps1.ipynb": term.work("first")}
    assert (term.root / "attempts/bo/ps1/2/new.ipynb").read_bytes() == term.work("second")


def test_work_that_was_put_in_submitted_directly_is_kept_too(term):
    term.enrol()
    term.hand_in("bo", term.work("copied in"))
    term.collect({"bo/ps1.ipynb": term.work("newer")})
    assert (term.root / "attempts/bo/ps1/1/ps1.ipynb").read_bytes() == term.work("copied in")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere.zip"], "does not exist"),
        (["cut.zip"], "cut off"),
        (["empty.zip"], "holds no submissions"),
        ([], "'repository' column"),
        (["good.zip", "--student", "boo"], "Did you mean 'bo'?"),
        (["good.zip", "--at", "yesterday"], "not a date"),
        (["good.zip", "--at", "2020-03-01 10:00"], "no time zone"),
        (["good.zip", "--at", "2999-03-01 10:00Z"], "in the future"),
    ],
)
def test_a_mistaken_command_names_its_cause(term, arguments, cause):
    term.enrol()
    good = term.write("good.zip", zipped({"bo/ps1.ipynb": term.work()}))
    term.write("cut.zip", good.read_bytes()[:-40])
    term.write("empty.zip", zipped({}))
    assert cause in term.refusal("collect", "ps1", *arguments)
    assert not term.collected()


def test_collecting_waits_for_no_other_command_and_is_refused_on_simulated_data(term):
    term.enrol()
    path = term.write("work.zip", zipped({"bo/ps1.ipynb": term.work()}))
    with FileLock(term.root / ".course.lock"):
        assert "Another `course` command" in term.refusal("collect", "ps1", path)
    datasets.simulate(term.root)
    assert "simulated" in term.refusal("collect", "ps1", path)
    assert not term.collected()
