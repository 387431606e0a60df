"""Checks of tables: data frames, feature matrices, encodings and splits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from course.checks.convert import column_measure, pairing, to_codes, to_floats, to_table
from course.checks.measure import Floats, exactly, measure, weights
from course.checks.observe import Facets, check, facets
from course.checks.subjects import Problem, Scope, Subject, describe


@check
def frame(
    answer: Any, scope: Scope, columns: Sequence[str] | None = None, ordered: bool = False
) -> Facets:
    """A DataFrame, whatever its index and column order. With `columns`, others may be there too."""
    if not isinstance(answer, pd.DataFrame):
        raise Problem(f"should be a DataFrame, but is {describe(answer)}")
    if columns is not None:
        if any(name in columns for name in answer.index.names if name not in answer):
            answer = answer.reset_index()
        if absent := [name for name in columns if name not in answer]:
            raise Problem(f"has no column named {', '.join(map(repr, absent[:3]))}")
        answer = answer[list(columns)]
    answer = to_table(answer)
    seen = facets(names=exactly(sorted(map(str, answer.columns))), rows=exactly(len(answer)))
    seen["values"] = {str(name): column_measure(each, ordered) for name, each in answer.items()}
    return seen if ordered else seen | facets(pairing=pairing(_coded(answer)))


@check
def matrix(answer: Any, scope: Scope, ordered: bool | None = None, constant: bool = True) -> Facets:
    """A 2-D table of numbers, names aside. Its columns come in any order unless `ordered`.

    Left unset, `ordered` holds for a square table of counts or shares, such as a confusion matrix.
    With `constant=False` a column of ones is ignored, so that it may be there or not.
    """
    floats = to_floats(answer)
    if np.ndim(answer) < 2:
        raise Problem("is one-dimensional, but should have rows and columns")
    if not constant:
        floats = floats[:, ~np.all(floats == 1, axis=0)]
    elif ordered is None:
        ordered = _is_cross_table(floats)
    floats = floats if ordered else _sort_columns(floats)
    rows, width = floats.shape
    return facets(rows=exactly(rows), width=exactly(width), values=measure(floats))


@check
def encoding(answer: Any, scope: Scope, width: bool = False) -> Facets:
    """One-hot columns, perhaps beside numeric ones, judged by the fits that they allow.

    Sparse or dense, any order and any dropped level pass. `width=True` fixes the column count.
    """
    floats = to_floats(answer)
    if not np.isfinite(floats).all():
        raise Problem("has missing values. Tables that are joined side by side need the same index")
    rows = len(floats)
    design = np.column_stack([np.ones(rows), floats / np.abs(floats).max(axis=0, initial=1e-9)])
    basis, strengths, _ = np.linalg.svd(design, full_matrices=False)
    basis = basis[:, strengths > strengths[0] * 1e-9]
    rank = basis.shape[1]
    # How much of a few fixed vectors the columns can fit depends only on their span.
    probes = np.column_stack([weights(rows, stream) - 1 for stream in range(6)])
    fitted = ((basis.T @ probes) ** 2).sum(axis=0)
    plain = int((~np.isin(floats, (0, 1)).all(axis=0)).sum())
    seen = facets(rows=exactly(rows), dummies=exactly(plain))
    seen |= facets(width=exactly(floats.shape[1])) if width else {}
    # The rows' leverages depend on how large the groups are, and not on the order of the rows.
    leverages = (basis**2).sum(axis=1)
    sizes = measure([(leverages**2).sum(), (leverages**3).sum()])
    return seen | facets(levels=exactly(rank), sizes=sizes, span=measure(fitted, rank))


@check
def split(answer: Any, scope: Scope, *beside: str | Subject) -> Facets:
    """The rows of one side of a split, in any order: `split("X_test", "y_test")`.

    Frames and arrays are alike, and the parts must still line up row by row.
    """
    parts = [_coded(to_table(part)) for part in (answer, *map(scope.get, beside))]
    if len({len(part) for part in parts}) > 1:
        lengths = " and ".join(str(len(part)) for part in parts)
        raise Problem(f"and its target have {lengths} rows. Check the order of the names")
    columns = np.hstack([_sort_columns(np.sort(part, axis=0)) for part in parts])
    return facets(
        rows=exactly(len(columns)),
        width=exactly(parts[0].shape[1]),
        members=measure(columns),
        pairing=pairing(np.hstack(parts)),
    )


def _is_cross_table(floats: Floats) -> bool:
    if floats.shape[0] != floats.shape[1] or not (floats >= 0).all():
        return False
    if (floats == floats.round()).all():
        return bool((floats > 1).any())
    return any(np.allclose(floats.sum(axis=axis), 1) for axis in (0, 1, None))


def _coded(table: pd.DataFrame) -> Floats:
    columns = [to_codes(column) for _, column in table.items()]
    return np.column_stack(columns) if columns else np.empty((len(table), 0))


def _sort_columns(floats: Floats) -> Floats:
    return floats[:, np.argsort(weights(len(floats)) @ np.nan_to_num(floats))]
