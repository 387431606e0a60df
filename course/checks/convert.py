"""Brings the many forms of one answer (list, array, Series, frame, sparse matrix) to one form."""

from collections.abc import Mapping, Set, ValuesView
from typing import Any

import numpy as np
import pandas as pd

from course.checks.measure import Floats, Measure, digest, digest_repeating, measure
from course.checks.subjects import Problem, describe

MOST_VALUES = 2_000_000


def to_table(thing: Any) -> pd.DataFrame:
    """Anything table-like as a DataFrame; a flat sequence becomes one column."""
    if isinstance(thing, Set | ValuesView | range):
        thing = list(thing)
    if isinstance(thing, str | Mapping) or not pd.api.types.is_list_like(thing):
        meant = list(thing.values()) if isinstance(thing, Mapping) else None
        raise Problem(f"should hold several values, but is {describe(thing)}", meant)
    if not hasattr(thing, "shape") and not hasattr(thing, "__len__"):
        raise Problem(f"is {describe(thing)}. Turn it into a list")
    size = np.prod(thing.shape) if hasattr(thing, "shape") else len(thing)
    if size > MOST_VALUES:
        raise Problem(f"has the shape {np.shape(thing)}, far larger than the question needs")
    if hasattr(thing, "toarray"):
        thing = thing.toarray()
    if isinstance(thing, np.ndarray) and thing.ndim > 2:
        thing = np.atleast_1d(thing.squeeze())
    try:
        return pd.DataFrame(thing).infer_objects()
    except (TypeError, ValueError):
        raise Problem(f"should be a table or a flat list, but is {describe(thing)}") from None


def to_floats(thing: Any) -> Floats:
    """Rows and columns of numbers."""
    if isinstance(thing, np.ndarray) and thing.dtype.kind in "biuf" and thing.ndim == 1:
        return thing.astype(float)[:, np.newaxis]
    table = to_table(thing)
    if any(_holds_text(column) for _, column in table.items()):
        raise Problem("should hold only numbers, but holds text")
    try:
        return table.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise Problem("should hold only numbers, but holds other things") from None


def to_vector(thing: Any) -> Floats:
    floats = to_floats(thing)
    if min(floats.shape) > 1:
        raise Problem(f"should be one column of numbers, but has the shape {floats.shape}")
    return floats.ravel()


def to_single(thing: Any) -> Any:
    """The one value inside a list, array, Series or frame of one; anything else as it is."""
    while isinstance(thing, list | tuple | set) and len(thing) == 1:
        (thing,) = thing
    if isinstance(thing, np.ndarray | pd.Series | pd.DataFrame | pd.Index) and thing.size == 1:
        thing = np.asarray(thing).item()
    return thing.item() if isinstance(thing, np.generic) else thing


def to_label(thing: Any) -> str:
    """A label as text, so that 1, 1.0, True and "1" name the same group."""
    thing = to_single(thing)
    if isinstance(thing, int | float) and float(thing).is_integer():
        return str(int(thing))
    return str(thing)


def to_codes(column: pd.Series) -> Floats:
    """A column of any type as numbers; equal texts, and equal dates, get equal numbers."""
    if column.dtype.kind == "M":
        return ((column.dt.tz_localize(None) - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()
    if not _holds_text(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    positions, levels = pd.factorize(column)
    codes = [1 + int(digest(str(level)), 16) / 16**12 for level in levels]
    return np.array([*codes, np.nan])[positions]


def column_measure(column: pd.Series, ordered: bool = True) -> Measure:
    codes = to_codes(column)
    codes = codes if ordered else np.sort(codes)
    if column.dtype.kind == "M" or _holds_text(column):
        return measure(exact=digest_repeating(codes))
    return measure(codes)


def pairing(columns: Floats) -> Measure:
    """Which values share a row, whatever the order of the rows and of the columns.

    Sorting the rows themselves would let a rounding error swap two that nearly tie.
    """
    filled = np.nan_to_num(columns, posinf=0, neginf=0)
    largest = np.abs(filled).max(axis=0, initial=1e-9)
    return measure(np.sort((filled / largest + 2).sum(axis=1)))


def _holds_text(column: pd.Series) -> bool:
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    return values.dtype.kind not in "biuf" and any(isinstance(each, str) for each in values)
