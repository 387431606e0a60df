import pytest
from term.helpers import Term


@pytest.fixture(scope="session")
def empty_course(tmp_path_factory):
    return Term(tmp_path_factory.mktemp("empty"))


@pytest.fixture
def term(empty_course, tmp_path):
    return empty_course.copy(tmp_path / "course")


@pytest.fixture(scope="session")
def graded_course(empty_course, tmp_path_factory):
    """Of 7 automatic points, all but bo, who is missing, earn 7. Their times are in New York."""
    term = empty_course.copy(tmp_path_factory.mktemp("graded") / "course")
    term.write("course.toml", 'time_zone = "America/New_York"')
    term.enrol()
    times = {"00123": "03-02-23-59-59", "a_lee": "03-03-00-00-30", "alee2": "03-08-23-59-00"}
    term.collect(
        {f"PS 1_{id}_attempt_2020-{time}_ps1.ipynb": term.work(id) for id, time in times.items()}
    )
    term.course("grade", "ps1")
    return term


@pytest.fixture
def graded(graded_course, tmp_path):
    return graded_course.copy(tmp_path / "course")
