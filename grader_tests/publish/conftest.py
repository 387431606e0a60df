import shutil

import pytest
from publish.helpers import NO_GIT_SETTINGS, make_course
from support import course


@pytest.fixture(scope="package")
def first_week(tmp_path_factory):
    """A course in `course/`, whose first unit is published in `students/`."""
    top = tmp_path_factory.mktemp("first-week")
    root = make_course(top / "course")
    course("publish", "../students", "hw1", cwd=root, env=NO_GIT_SETTINGS)
    return top


@pytest.fixture
def term(first_week, tmp_path, monkeypatch):
    """A copy of that to change, on a machine where git has not been told who anyone is."""
    for name, value in NO_GIT_SETTINGS.items():
        monkeypatch.setenv(name, value)
    return shutil.copytree(first_week, tmp_path / "a term")
