"""Fills the cache. A file enters it whole and with the right hash, or not at all."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import pooch
from requests import HTTPError, RequestException
from requests.exceptions import ChunkedEncodingError

from course.datasets.catalogue import DataSet
from course.datasets.lookup import cache_folder
from course.errors import CourseError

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
