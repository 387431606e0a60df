"""What `course data` does: get what is missing, and say where each data set stands."""

from pathlib import Path

from course.datasets.catalogue import CATALOGUE
from course.datasets.lookup import SIMULATED_FOLDER, is_present, locate
from course.datasets.simulated import simulate
from course.errors import CourseError


def get_missing(start: Path, folder: Path | None) -> list[CourseError]:
    """Copy from `folder`, or else download. One set's failure does not stop the next."""
    from course.datasets.fetching import copy_from, download

    failures = []
    for name, data_set in CATALOGUE.items():
        if is_present(name) or state(name, start) == "ready":
            continue
        try:
            copy_from(folder, data_set) if folder else download(data_set)
        except CourseError as failure:
            failures.append(failure)
    return failures


def simulate_course(start: Path) -> None:
    for root in (start, *start.parents):
        if (root / "source").is_dir():
            return simulate(root)
    raise CourseError(
        f"Simulated data belongs to one course folder, and {start} is not in one: "
        "it has no source/. Change to a course folder and try again."
    )


def state(name: str, start: Path) -> str:
    file = locate(name, start)
    if file is None:
        return "missing"
    return "simulated" if file.parent.name == SIMULATED_FOLDER else "ready"
