"""Folders that the course lets every notebook read."""

import pytest
from sandbox.helpers import needs_confinement, run, text

from course.instructor.config.limits import Limits
from course.instructor.sandbox.pool import Sandbox

pytestmark = needs_confinement

FILES = (
    "data/a data/deep/b mixed/open mixed/keys/key notes one/file source/hw/x ../common/c ../far/d"
)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("term") / "course"
    for name in [*FILES.split(), *(f"data/many/{number}" for number in range(20))]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("text")
    return root


@pytest.fixture(scope="module")
def sharing(root):
    keys = ["data/deep", "data", "mixed", "one/file", "../common", "source/hw", "absent", ""]
    shared = {key: root / key for key in keys} | {str(root.parent / "far"): root.parent / "far"}
    secret = [root, root / "source", root / "mixed/keys"]
    with Sandbox(Limits(files=5), workers=1, secret=secret, shared=shared) as sandbox:
        yield sandbox


@pytest.mark.parametrize("name", ["data/a", "data/deep/b", "mixed/open", "one/file", "../common/c"])
def test_a_shared_file_is_read_by_each_of_its_paths(sharing, root, name):
    reads = [f"print(open('{start}/{name}').read())" for start in (root, "../../..", "../..")]
    result = run(sharing, *reads, "import os; os._exit(0)", *reads)
    assert list(map(text, result.cells)) == ["text"] * 3 + [""] + ["text"] * 3


def test_a_folder_without_a_relative_name_is_read_by_its_absolute_one(sharing, root):
    assert text(run(sharing, f"print(open('{root.parent}/far/d').read())").cells[0]) == "text"


@pytest.mark.parametrize(
    "attempt",
    [
        "open('../../../data/a', 'a')",
        "open('../../data/new', 'w')",
        "os.remove('../../data/a')",
        "os.chmod('../../data/a', 0)",
        "open('../../mixed/keys/key')",
        "open('../../source/hw/x')",
        "open('../../data/../notes')",
    ],
)
def test_sharing_allows_nothing_else(sharing, root, attempt):
    assert run(sharing, f"import os; {attempt}").cells[0].error == "PermissionError"
    assert (root / "data/a").read_text() == "text"
    assert not (root / "data/deep/deep").is_symlink()


def test_sharing_the_temporary_folder_does_not_share_other_submissions(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with Sandbox(workers=1, shared={"": tmp_path}) as box:
        assert run(box, "import os; os.listdir('../..')").cells[0].error == "PermissionError"
