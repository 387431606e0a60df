"""Which file a data set's name stands for. Nothing here downloads."""

import gzip
import hashlib
import os
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path

from course.datasets.catalogue import DataSet, describe
from course.errors import CourseError
from course.state import state

SIMULATED_FOLDER = ".simulated"
PUBLISHED_FOLDER = "data"


def cache_folder() -> Path:
    chosen = os.environ.get("COURSE_DATA_DIR")
    return Path(chosen).expanduser().resolve() if chosen else user_cache_path("regression-course")


def locate(name: str, start: Path) -> Path | None:
    """The file that a notebook run in `start` would get, or None if it must be downloaded."""
    data_set = describe(name)
    if name in state.pinned_data:
        return state.pinned_data[name]
    if data_set.url and (folder := simulated_folder(start)):
        if not (folder / data_set.file).is_file():
            raise CourseError(
                f"{folder} marks this course as simulated, but holds no {data_set.file}. "
                "Run `course data --simulated`, or delete that folder to use the real data."
            )
        return folder / data_set.file
    # A published repository holds this package too, so its data serves notebooks kept elsewhere.
    roots = [*_upwards(start), Path(__file__).parents[2]]
    return _real_file(data_set, [root / PUBLISHED_FOLDER for root in roots])


def is_present(name: str) -> bool:
    """Whether the real data is installed or in the cache."""
    return _real_file(describe(name), []) is not None


def digest(name: str, start: Path) -> str:
    """The SHA-256 of the data that a notebook run in `start` would get."""
    file = locate(name, start)
    return file_digest(file) if file else describe(name).sha256


def file_digest(file: Path) -> str:
    # A gzip header holds a date, which may differ between two builds of the same data.
    with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as stream:
        return hashlib.sha256(stream.read()).hexdigest()


def is_simulated(start: Path) -> bool:
    return simulated_folder(start) is not None


def simulated_folder(start: Path) -> Path | None:
    marks = (root / SIMULATED_FOLDER for root in _upwards(start))
    return next((mark for mark in marks if mark.is_dir()), None)


def _upwards(start: Path) -> list[Path]:
    start = start.resolve()
    return [start, *start.parents]


def _real_file(data_set: DataSet, folders: list[Path]) -> Path | None:
    if data_set.name == "tips":
        return Path(str(files("plotly")), "package_data", "datasets", data_set.file)
    if not data_set.url:
        return Path(__file__).parent / "bundled" / data_set.file
    for folder in [*folders, cache_folder()]:
        file = folder / data_set.file
        if os.access(file, os.R_OK) and file_digest(file) == data_set.sha256:
            return file
    return None
