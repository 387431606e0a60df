"""The rows of a homework's private/ folder, as far as a student's process may hold them.

The grader runs a notebook without them, and then finishes the checks with a *view* of each file
beside it. A view lacks the answers, and from then on nothing but observations is kept.
"""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from course.checks.measure import digest
from course.checks.subjects import Problem, Scope, Subject
from course.datasets.own import read_table
from course.errors import CourseError
from course.notebook import PRIVATE_FOLDER
from course.state import state

# What a check reports in the run that has no view.
WAITING = "is checked on held-out rows, which only the grader has"


@dataclass(frozen=True)
class View:
    file: str
    # The columns that hold answers.
    withheld: tuple[str, ...]
    # Whether half of the rows keep their answers, for a recipe to be fitted on.
    is_split: bool = False

    @property
    def name(self) -> str:
        return f"{PRIVATE_FOLDER}/{digest(self.file, self.withheld, self.is_split)}.view"

    def content(self, source: Path) -> str:
        if not self.is_split:
            return self._table(source).drop(columns=list(self.withheld)).to_csv(index=False)
        known, scored = self.halves(source)
        blanked = scored.assign(**dict.fromkeys(self.withheld))
        return pd.concat([known.astype(object), blanked.astype(object)]).to_csv(index=False)

    def halves(self, source: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Rows to fit on and rows to score, drawn by a seed that only the file's holder knows."""
        table = self._table(source).dropna(subset=list(self.withheld))
        draws = hashlib.shake_128(table.to_csv(lineterminator="\n").encode()).digest(8 * len(table))
        shuffled = table.iloc[np.argsort(np.frombuffer(draws, dtype="<u8"))]
        return shuffled.iloc[::2], shuffled.iloc[1::2]

    def load(self) -> pd.DataFrame:
        """From the grader's view, or for an author who works in source/, from the file itself."""
        given, source = state.folder / self.name, state.folder / PRIVATE_FOLDER / self.file
        if state.observer is None and source.is_file():
            return pd.read_csv(io.StringIO(self.content(source)))
        if not given.is_file():
            raise Problem(WAITING)
        return pd.read_csv(given)

    def _table(self, source: Path) -> pd.DataFrame:
        table = read_table(source)
        if absent := [name for name in self.withheld if name not in table]:
            raise CourseError(
                f"{PRIVATE_FOLDER}/{self.file} has no column '{absent[0]}'. "
                f"Choose from: {', '.join(table.columns)}."
            )
        return table


def is_view(name: str) -> bool:
    return name.startswith(f"{PRIVATE_FOLDER}/") and name.endswith(".view")


def private(file: str, without: str | Sequence[str], features: Sequence[str] = ()) -> Subject:
    """The rows of a CSV file in private/, less the columns that hold their answers.

    A model that was fitted on an array gets `features`, or else all the other columns.
    """
    view = View(file, (without,) if isinstance(without, str) else tuple(without))

    def find(scope: Scope) -> pd.DataFrame:
        rows = view.load()
        rows.attrs["features"] = list(features or rows.columns)
        return rows

    return Subject("the held-out rows", find, (view.name, *features))
