"""What an author may leave in source/, and students must not get by any route."""

import gzip
import io
import json
import tarfile

import pytest
from publish.helpers import NO_GIT_SETTINGS, RIGHT, TASK, git, homework, make_course
from support import cell, write_notebook
from term.helpers import invoke, succeed, zipped

from course.errors import CourseError

SOURCE = "source/hw1-averages"
NOTEBOOK = "hw1-averages.ipynb"
ROUTES = {
    "release": ["release", "hw1"],
    "publish": ["publish", "../students", "hw1"],
    "site": ["site", "../pages", "hw1"],
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name, value in NO_GIT_SETTINGS.items():
        monkeypatch.setenv(name, value)
    root = make_course(tmp_path / "course")
    (root / "source/lectures/1-averages.ipynb").unlink()
    return root


def refusals(root):
    """Each route's message. None of them may have written anything for students."""
    errors = [invoke(root, *words).exception for words in ROUTES.values()]
    assert all(isinstance(error, CourseError) for error in errors), errors
    assert [path.name for path in root.parent.iterdir()] == ["course"]
    assert not (root / "release").exists()
    return [str(error) for error in errors]


def task(text):
    return cell(text, "markdown", id="slip", task=True, locked=True, points=1)


def plain_test(text):
    return cell(text, id="slip", grade=True, locked=True, points=1)


SLIPS = {
    "unmarked notes": cell('hints = ["Add."]\n[[right]]\ncode = "x = 1"', "raw"),
    "unmarked hints": cell('hints = ["Add."]', "raw"),
    "notes as markdown": cell('[[ right ]]\ncode = "x = 1"', "markdown"),
    "a note to self": cell("The answer is b.", "raw"),
    "letter case": task(TASK.replace("BEGIN MARK", "Begin mark").replace("END MARK", "End mark")),
    "another word": task(TASK.replace("MARK SCHEME", "MARKING SCHEME")),
    "a rubric": task(TASK.replace("MARK SCHEME", "RUBRIC")),
    "no beginning": task(TASK.replace("=== BEGIN MARK SCHEME ===", "")),
    "misspelt": plain_test("### BEGIN HIDEN TESTS\nassert 1\n### END HIDEN TESTS"),
    "out of order": plain_test("### HIDDEN TESTS BEGIN\nassert 1\n### HIDDEN TESTS END"),
    "a comment": cell("Which is larger? <!-- Answer: b -->", "markdown"),
    "singular": plain_test("### BEGIN HIDDEN TEST\nassert 1\n### END HIDDEN TEST"),
    "underscores": plain_test("# begin_hidden_tests\nassert 1\n# end_hidden_tests"),
    "a copy": cell(f"{RIGHT}  # secret_route"),
    "ordinary cell": cell("# Begin solution\nx = 1\n# End solution"),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_cell_that_would_leak_is_refused_by_name_on_every_route(root, slip):
    write_notebook(root / SOURCE / NOTEBOOK, homework(extra=[SLIPS[slip] | {"id": "slip"}]))
    for message in refusals(root):
        assert f"{SOURCE}/{NOTEBOOK}: The cell slip" in message


def tarred(name, content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


ANSWER = f"{RIGHT}  # secret_route".encode()
FILES = {
    "backup.zip": lambda notebook: zipped({NOTEBOOK: notebook}),
    "old/nested.dat": lambda notebook: zipped({"a.tar.xz": tarred("draft.txt", notebook)}),
    "draft.json.gz": gzip.compress,
    "hw1-averages.ipynb.bak": lambda notebook: notebook,
    "hw1-averages.pdf": lambda notebook: b"%PDF-1.7",
    "Untitled.ipynb": lambda notebook: json.dumps(
        json.loads(notebook) | {"cells": [cell(f"x = 1\n{ANSWER.decode()}") | {"id": "a"}]}
    ).encode(),
    "tried.py": lambda notebook: ANSWER,
    "tried.txt": lambda notebook: ANSWER.decode().encode("utf-16"),
    "page.html": lambda notebook: b"<b>" + ANSWER.replace(b" = ", b"</b> = <i>"),
    "hw1_solutions.docx": lambda notebook: b"anything",
    "backup.7z": lambda notebook: b"7z\xbc\xaf\x27\x1c",
    "cut.csv.gz": lambda notebook: gzip.compress(b"a,b\n" * 99)[:-9],
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_holds_or_may_hide_private_text_is_refused_by_name(root, name):
    (root / SOURCE / "old").mkdir()
    (root / SOURCE / name).write_bytes(FILES[name]((root / SOURCE / NOTEBOOK).read_bytes()))
    for message in refusals(root):
        assert f"{SOURCE}/{name}" in message


def test_short_private_lines_are_known_where_they_stand_together(root):
    answer = cell("### BEGIN SOLUTION\nmost = max(prices)\n### END SOLUTION", id="a", solution=True)
    test = plain_test("### BEGIN HIDDEN TESTS\nassert most == 18\n### END HIDDEN TESTS")
    write_notebook(root / SOURCE / NOTEBOOK, homework(extra=[answer, test]))
    (root / SOURCE / "check.py").write_text("most = max(prices)\nassert most == 18")
    assert all("check.py holds the private text" in message for message in refusals(root))


def test_what_may_not_be_handed_out_is_still_graded_and_is_not_beside_students_code(root):
    (root / SOURCE / "tried.py").write_bytes(ANSWER)
    (root / SOURCE / ".my_notes.txt").write_text("secret")
    work = homework()[:5]
    work[3]["source"] = f"import os\nassert os.listdir() == ['{NOTEBOOK}']\n{RIGHT}"
    write_notebook(root / "submitted/ada/hw1-averages" / NOTEBOOK, work)
    succeed(root, "grade", "hw1")
    assert "ada,hw1-averages,2,3" in succeed(root, "export")
    assert not (root / "release").exists()


def test_only_what_was_meant_leaves_and_each_file_is_named_as_it_comes_and_goes(root):
    source, students = root / SOURCE, root.parent / "students"
    for name in (".my_notes.txt", ".drafts/a.txt", "notes.txt~"):
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_text("secret_note")
    (source / "more.zip").write_bytes(zipped({"more.csv": "a,b\n1,2\n"}))
    (source / "salt_solutions.csv").write_text("a,b\n")
    (root / "course.toml").write_text('public = ["hw1-averages/salt_solutions.csv"]')
    cells = homework("At the end, solution of the equation is not needed.")
    cells[2]["metadata"]["my_note"] = "secret_note"
    cells[6]["attachments"] = {"model.png": {"image/png": "secret_note"}}
    notebook = json.loads(write_notebook(source / NOTEBOOK, cells).read_bytes())
    notebook["metadata"]["todo"] = "secret_note"
    (source / NOTEBOOK).write_text(json.dumps(notebook))

    released = succeed(root, *ROUTES["release"])
    assert "New: more.zip" in released and "hidden: .my_notes.txt" in released
    published = succeed(root, *ROUTES["publish"])
    assert "holds: hw1-averages." in published
    assert "Added hw1-averages/more.zip" in published
    assert "Added hw1-averages/salt_solutions.csv" in published
    assert "secret_" not in git("log", "--patch", cwd=students)
    assert not [
        p for p in root.glob("release/**/*") if p.is_file() and b"secret_" in p.read_bytes()
    ]

    (source / "more.zip").unlink()
    published = succeed(root, *ROUTES["publish"])
    assert "Removed hw1-averages/more.zip" in published and "history" in published
    assert "more.zip" not in git("ls-files", cwd=students)
    assert "Removed: more.zip" in succeed(root, *ROUTES["release"])


@pytest.mark.parametrize("command", ["site", "publish"])
def test_an_assignment_is_not_taken_for_the_folder_to_write(root, command):
    assert "looks like the assignment hw2-later" in str(invoke(root, command, "hw2").exception)
    assert not (root / "hw2").exists()


def test_the_site_says_which_units_it_holds(root):
    assert "holds: hw2-later, lecture 2-later." in succeed(root, "site", "pages", "hw2")
