"""Reads what a plotly figure draws, however it was built."""

import base64
from typing import Any

import numpy as np
import pandas as pd

from course.checks.convert import to_codes
from course.checks.measure import Floats
from course.checks.subjects import Problem, describe

Trace = dict[str, Any]


def read_figure(answer: Any) -> Any:
    from plotly.basedatatypes import BaseFigure

    if answer is None:
        raise Problem("is None. `show()` returns nothing, so store the figure before showing it")
    if not isinstance(answer, BaseFigure):
        raise Problem(f"should be a plotly figure, but is {describe(answer)}")
    return answer


def traces_of(answer: Any, *types: str) -> list[Trace]:
    return [trace.to_plotly_json() for trace in read_figure(answer).data if trace.type in types]


def scatters(answer: Any, mode: str) -> list[Trace]:
    """The scatter traces that draw "markers", or "lines"."""

    def modes(trace: Trace) -> str:
        # plotly's own default
        return trace.get("mode") or ("lines+markers" if len(raw(trace, "y")) < 20 else "lines")

    return [trace for trace in traces_of(answer, "scatter", "scattergl") if mode in modes(trace)]


def raw(trace: Trace, axis: str) -> Any:
    values = trace.get(axis)
    if isinstance(values, dict):
        values = np.frombuffer(base64.b64decode(values["bdata"]), dtype=values["dtype"])
    return np.ravel([] if values is None else values)


def along(trace: Trace, axis: str) -> Floats:
    return to_codes(pd.Series(raw(trace, axis)).infer_objects())


def drawn(trace: Trace) -> Floats:
    """The trace's (x, y) rows. plotly skips a point that lacks either, and so does this."""
    if any(np.ndim(trace.get(axis, ())) > 1 for axis in "xy"):
        raise Problem("was given a 2-D array for x or y, which plotly cannot draw. Flatten it")
    y = along(trace, "y")
    x = np.arange(len(y), dtype=float) if trace.get("x") is None else along(trace, "x")
    size = min(len(x), len(y))
    rows = np.column_stack([x[:size], y[:size]])
    return rows[np.isfinite(rows).all(axis=1)]


def straight_lines(answer: Any) -> list[tuple[float, float]]:
    """The slope and intercept of each straight line, drawn as a trace or as a shape."""
    paths = [drawn(trace) for trace in scatters(answer, "lines")]
    found: list[tuple[float, float]] = []
    for shape in read_figure(answer).layout.shapes:
        if shape.type == "line":
            ends = np.array([[shape.x0, shape.y0], [shape.x1, shape.y1]], dtype=float)
            if "domain" in (shape.xref or "") or shape.xref == "paper":
                # It spans the plot whatever the data, so only a level one has a known slope.
                found += [(0.0, shape.y0)] if shape.y0 == shape.y1 else []
            else:
                paths.append(ends)
    everything = np.concatenate(
        [drawn(trace)[:, 0] for trace in scatters(answer, "markers")] + [[]]
    )
    width = np.ptp(everything) if everything.size else 0
    for x, y in (path.T for path in paths if len(path)):
        left, right = x.argmin(), x.argmax()
        # A vertical line has no slope, and a speck of one shows nothing.
        if x[right] - x[left] <= width / 1000:
            continue
        slope = (y[right] - y[left]) / (x[right] - x[left])
        intercept = y[left] - slope * x[left]
        if np.allclose(intercept + slope * x, y, rtol=0, atol=1e-6 * np.abs(y).max()):
            found.append((slope, intercept))
    return found
