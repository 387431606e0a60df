"""Gives a notebook its data, and remembers which data it was given."""

import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from course.datasets import lookup
from course.datasets.catalogue import CATALOGUE, describe
from course.datasets.own import read_table
from course.errors import CourseError
from course.state import state

if TYPE_CHECKING:
    import pandas as pd

_NOTICE_STYLE = "border: 2px solid #E69F00; border-radius: 6px; padding: 0.5em 0.9em"

_digest = cache(lookup.file_digest)


def load(name: str) -> "pd.DataFrame":
    """A fresh copy of a data set's table."""
    return _table(name, path(name)).copy()


def path(name: str) -> Path:
    """A data set's raw CSV file, which is downloaded if this is its first use."""
    state.used_data.setdefault(name, "")
    file = lookup.locate(name, Path.cwd())
    if file is None:
        from course.datasets.fetching import download

        file = download(describe(name))
    if file.parent.name == lookup.SIMULATED_FOLDER:
        _give_notice(name)
    state.used_data[name] = _digest(file)
    return file


def pin(files: dict[str, Path]) -> None:
    """Use these files whatever the working folder, and read them now, once for every fork."""
    for name, file in files.items():
        state.pinned_data[name] = file
        # The notebook that loads a damaged file gets the error.
        with suppress(CourseError):
            _table(name, file)
        _digest(file)


@cache
def _table(name: str, file: Path) -> "pd.DataFrame":
    import pandas as pd

    if name not in CATALOGUE:
        return read_table(file)
    # The first copy gathers the columns of each type, so that later ones need not.
    return pd.read_csv(file, **describe(name).csv_options).copy()


def _give_notice(name: str) -> None:
    notice = (
        f"Simulated data: these {name} rows are invented, so results will differ from the text. "
        f"For the real data, delete the course's {lookup.SIMULATED_FOLDER} folder."
    )
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        html = f'<div role="note" style="{_NOTICE_STYLE}">{notice}</div>'
        ipython.display.display({"text/plain": notice, "text/html": html}, raw=True)
    else:
        print(notice, file=sys.stderr)
