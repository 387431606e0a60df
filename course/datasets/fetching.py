"""What `course data` does. A file enters the cache whole and with the right hash, or never."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import pooch
from requests import HTTPError, RequestException
from requests.exceptions import ChunkedEncodingError

from course.datasets.catalogue import CATALOGUE, DataSet
from course.datasets.lookup import SIMULATED_FOLDER, cache_folder, is_present, locate
from course.datasets.simulated import simulate
from course.errors import CourseError


def get_missing(start: Path, folder: Path | None) -> list[CourseError]:
    """Copy from `folder`, or else download. One set's failure does not stop the next."""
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


# pooch announces each download on stderr, which a notebook shows as if it were an error.
pooch.get_logger().setLevel("WARNING")


def download(data_set: DataSet) -> Path:
    mirror = os.environ.get("COURSE_DATA_URL")
    url = f"{mirror.rstrip('/')}/{data_set.file}" if mirror else data_set.url
    try:
        return _store(data_set, url, pooch.HTTPDownloader(timeout=30, chunk_size=1 << 16))
    except HTTPError as error:
        cause = f"the server answered {str(error)[:3]}"
    except ChunkedEncodingError:
        cause = "the download was cut off"
    except RequestException:
        cause = "the server cannot be reached"
    except ValueError:
        cause = "what arrived is not the expected file (its SHA-256 differs)"
    raise CourseError(
        f"The {data_set.name} data could not be downloaded from {url}: {cause}. "
        f"Check the connection and try again, or put {data_set.file} in a folder "
        "and run `course data --from FOLDER`."
    )


def copy_from(folder: Path, data_set: DataSet) -> Path:
    file = folder / data_set.file
    if not file.is_file():
        raise CourseError(f"{folder} holds no {data_set.file}. Save it there from {data_set.url}")
    try:
        return _store(data_set, str(file), lambda source, draft, _: shutil.copyfile(source, draft))
    except ValueError:
        raise CourseError(
            f"{file} is not the expected file: its SHA-256 differs. Saving from a spreadsheet "
            f"changes a file, so get it afresh from {data_set.url}"
        ) from None


def _store(data_set: DataSet, source: str, transfer: Callable[..., object]) -> Path:
    stored = pooch.retrieve(
        source, data_set.sha256, fname=data_set.file, path=cache_folder(), downloader=transfer
    )
    return Path(stored)
