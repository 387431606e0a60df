"""An instructor's own data sets: the CSV files in a course's data/ folder."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from course.datasets.catalogue import CATALOGUE
from course.errors import CourseError

if TYPE_CHECKING:
    import pandas as pd

DATA_FOLDER = "data"
_SAVE_AGAIN = 'Save it as "CSV UTF-8", with the names of the columns on its first line.'
_DECIMAL_COMMA, _DECIMAL_POINT = (re.compile(rf"[-+]?\d*{mark}\d+") for mark in (",", r"\."))


def own_files(root: Path) -> dict[str, Path]:
    """By name. A published repository keeps the downloaded sets in the same folder."""
    downloaded = {each.file for each in CATALOGUE.values() if each.url}
    with suppress(OSError):
        paths = sorted((root / DATA_FOLDER).glob("[!.]*.[cC][sS][vV]"))
        return {path.stem: path for path in paths if path.name not in downloaded}
    return {}


def credit_file(file: Path) -> Path | None:
    """The Markdown beside a data set that says where it comes from."""
    credit = file.with_suffix(".md")
    return credit if credit.is_file() else None


def read_table(file: Path) -> "pd.DataFrame":
    """Cells are not cleaned, since cleaning them may be the homework."""
    import pandas as pd

    content = file.read_bytes()
    try:
        text = content.decode(
            "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        )
        separator = max(",;\t|", key=lambda each: len(next(_rows(text, each), [])))
        header, *rows = islice(_rows(text, separator), 1000)
    except (ValueError, csv.Error):
        raise CourseError(f"{file} is empty, or is not UTF-8 text. {_SAVE_AGAIN}") from None
    is_titled = len(header) > 2 and sum(map(bool, header)) == 1
    if "\0" in text:
        raise CourseError(f"{file} is not a text file. {_SAVE_AGAIN}")
    if is_titled or any(len(row) > len(header) for row in rows):
        raise CourseError(f"The first line of {file} does not name every column. {_SAVE_AGAIN}")
    cells = [cell for row in rows for cell in row] if separator != "," else []
    commas, points = (any(map(each.fullmatch, cells)) for each in (_DECIMAL_COMMA, _DECIMAL_POINT))
    if commas and points:
        raise CourseError(
            f"{file} has numbers with a comma and numbers with a point, so either could be the "
            "decimal mark. Save it without thousands separators."
        )
    # Spreadsheets save the empty rows and columns around a table too.
    filled = io.StringIO()
    try:
        csv.writer(filled).writerows(_rows(text, separator))
        filled.seek(0)
        table = pd.read_csv(filled, decimal="," if commas else ".")
    except (ValueError, csv.Error) as error:
        raise CourseError(f"{file} is not a table: {str(error).strip()}. {_SAVE_AGAIN}") from None
    unused = [name for name in table if name.startswith("Unnamed: ") and table[name].isna().all()]
    return table.drop(columns=unused)


def _rows(text: str, separator: str) -> "filter[list[str]]":
    return filter(
        any, csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    )
