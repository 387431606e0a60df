"""What a figure draws, in terms that belong to no plotting library."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from course.checks.convert import to_codes, to_label
from course.checks.measure import Floats

_DATE = re.compile(r"\d{4}-\d\d(-\d\d([ T][\d:.]+)?)?")
_NUMBER = re.compile(r"[-+]?\d*\.?\d+(e[-+]?\d+)?")


@dataclass(frozen=True)
class Trace:
    """One set of points, which are marked, or joined by a line, or both."""

    # A row of x and y for each point.
    rows: Floats
    marked: bool
    joined: bool
    # A line that is laid over the plot, and shows no data.
    is_guide: bool = False


@dataclass(frozen=True)
class Bars:
    """One set of bars. A place is a label, a number or a date."""

    places: Any
    lengths: Floats
    # Empty where the figure leaves the widths to its library.
    widths: Sequence[float] = ()


class Drawing(ABC):
    """Each part is read from the figure only when a check asks for it."""

    def __init__(self) -> None:
        # The axes that have been found to hold dates, which are read as days since 1970.
        self.dated: set[str] = set()

    @abstractmethod
    def read_traces(self) -> list[Trace]: ...

    @abstractmethod
    def levels(self) -> list[float]:
        """The height of each level line that spans its panel."""

    @abstractmethod
    def bars(self) -> list[Bars]: ...

    @abstractmethod
    def samples(self) -> list[Floats]:
        """The values of each histogram that the library counts only when it is shown."""

    @abstractmethod
    def quartiles(self) -> list[Floats]:
        """The three quartiles of each box."""

    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def axis_title(self, axis: str) -> str: ...

    @abstractmethod
    def is_logarithmic(self, axis: str) -> bool: ...

    @cached_property
    def traces(self) -> list[Trace]:
        """Where an axis has one date for each year, it is read as years."""
        traces = self.read_traces()
        data = [each.rows for each in traces if not each.is_guide]
        for column, axis in enumerate("xy"):
            if axis in self.dated and data and _are_years(to_dates(np.vstack(data)[:, column])):
                for each in traces:
                    each.rows[:, column] = to_dates(each.rows[:, column]).year
        return traces

    def along(self, values: Any, axis: str) -> Floats:
        """An axis's values as numbers."""
        if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
            return values.astype(float)
        column = understood(values)
        if column.dtype.kind == "M":
            self.dated.add(axis)
        return to_codes(column)

    def straight_lines(self) -> list[tuple[float, float]]:
        """The slope and intercept of each. A line that several panels repeat counts once."""
        found = [(0.0, level) for level in self.levels()]
        marked = np.concatenate([each.rows[:, 0] for each in self.traces if each.marked] + [[]])
        width = np.ptp(marked) if marked.size else 0
        for x, y in (each.rows.T for each in self.traces if each.joined and len(each.rows)):
            left, right = x.argmin(), x.argmax()
            # A vertical line has no slope, and a speck of one shows nothing.
            if x[right] - x[left] <= width / 1000:
                continue
            slope = (y[right] - y[left]) / (x[right] - x[left])
            intercept = y[left] - slope * x[left]
            if np.allclose(intercept + slope * x, y, rtol=0, atol=1e-6 * np.abs(y).max()):
                found.append((slope, intercept))
        distinct: list[tuple[float, float]] = []
        for line in found:
            if not any(np.allclose(line, other, rtol=1e-9, atol=1e-12) for other in distinct):
                distinct.append(line)
        return distinct


def understood(values: Any) -> pd.Series:
    """An axis's values, with numbers and dates that were given as text or objects converted."""
    column = pd.Series(values).infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if column.dtype.kind != "O" or (known := column.dropna()).empty:
        return column
    if all(isinstance(each, str) and _NUMBER.fullmatch(each) for each in known):
        return column.astype(float)
    if all(isinstance(each, date) or _DATE.fullmatch(str(each)) for each in known):
        dates = pd.to_datetime(column, format="ISO8601", errors="coerce")
        return dates if dates.count() == len(known) else column
    return column


def labels_of(places: Sequence[Any]) -> list[str]:
    """The labels of bars. A year is the same label as a number, as text and as a date."""
    column = understood(places)
    if column.dtype.kind != "M":
        return [to_label(each) for each in column]
    dates = pd.DatetimeIndex(column)
    if _are_years(dates):
        return [to_label(year) for year in dates.year]
    return [str(each).removesuffix(" 00:00:00") for each in dates]


def to_dates(days: Any) -> pd.DatetimeIndex:
    return pd.to_datetime(np.round(np.asarray(days) * 86_400), unit="s")


def finite_rows(x: Floats, y: Floats) -> Floats:
    """A point that lacks either coordinate is not drawn."""
    size = min(len(x), len(y))
    rows = np.column_stack([x[:size], y[:size]])
    return rows[np.isfinite(rows).all(axis=1)]


def _are_years(dates: pd.DatetimeIndex) -> bool:
    is_yearly = dates.year.nunique() > 1 and dates.month.nunique() == dates.day.nunique() == 1
    return bool(is_yearly or dates.is_year_start.all() or dates.is_year_end.all())
