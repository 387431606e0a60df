"""Which file a data set's name stands for. Nothing here downloads."""

import gzip
import hashlib
import os
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path

from course.datasets.catalogue import CATALOGUE, DataSet, describe
from course.datasets.own import DATA_FOLDER, own_files
from course.errors import CourseError
from course.state import state

SIMULATED_FOLDER = ".simulated"


def cache_folder() -> Path:
    chosen = os.environ.get("COURSE_DATA_DIR")
    return Path(chosen).expanduser().resolve() if chosen else user_cache_path("regression-course")


def locate(name: str, start: Path) -> Path | None:
    """The file that a notebook run in `start` would get, or None if it must be downloaded."""
    if name in state.pinned_data:
        return state.pinned_data[name]
    # A published repository holds this package too, so its data serves notebooks kept elsewhere.
    roots = [*_upwards(start), Path(__file__).parents[2]]
    if name not in CATALOGUE:
        return _own_file(name, roots)
    data_set = describe(name)
    if data_set.url and (folder := simulated_folder(start)):
        if not (folder / data_set.file).is_file():
            raise CourseError(
                f"{folder} marks this course as simulated, but holds no {data_set.file}. "
                "Run `course data --simulated`, or delete that folder to use the real data."
            )
        return folder / data_set.file
    return _real_file(data_set, [root / DATA_FOLDER for root in roots])


def is_downloaded(name: str) -> bool:
    """Whether it is one of the sets that are fetched, and so may be simulated."""
    return name in CATALOGUE and bool(CATALOGUE[name].url)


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


def _own_file(name: str, roots: list[Path]) -> Path:
    files = {name: file for root in reversed(roots) for name, file in own_files(root).items()}
    if name not in files:
        names = ", ".join(dict.fromkeys([*CATALOGUE, *files, *state.pinned_data]))
        raise CourseError(
            f"There is no data set {name!r}. Choose from: {names}. A course's own data set is a "
            f"CSV file in its {DATA_FOLDER}/ folder, and its name has no ending."
        )
    return files[name]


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
