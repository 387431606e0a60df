"""Checks of plotly figures, by what they draw and however they were built."""

import base64
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from course.checks.convert import pairing, to_codes, to_label
from course.checks.measure import Floats, exactly, measure
from course.checks.observe import Facets, check, facets
from course.checks.subjects import Problem, Scope, describe
from course.checks.values import by_label


@check
def points(answer: Any, scope: Scope, groups: bool = False) -> Facets:
    """A scatter plot's points, in any order. With `groups`, also how many each trace holds."""
    clouds = [drawn(trace) for trace in scatters(answer, "markers")]
    if len(clouds) > 1:
        # A line added without a mode gets a marker at each end, which is not data.
        clouds = [drawn(each) for each in scatters(answer, "markers") if not _is_guide(each)]
    seen = _cloud(clouds, "has no points. Draw a scatter plot")
    return seen | (facets(groups=exactly(sorted(map(len, clouds)))) if groups else {})


@check
def curves(answer: Any, scope: Scope) -> Facets:
    """The points that a line chart's traces pass through."""
    paths = [drawn(trace) for trace in scatters(answer, "lines")]
    return _cloud(paths, "has no line. Draw a line chart")


@check
def lines(answer: Any, scope: Scope) -> Facets:
    """The straight lines, by slope and intercept: trendlines, traces, shapes or `add_hline`."""
    found = sorted(straight_lines(answer), key=lambda line: line[1] + np.pi * line[0])
    return facets(line_count=exactly(len(found)), lines=measure(found))


@check
def histogram(answer: Any, scope: Scope) -> Facets:
    """The values that a histogram counts, whatever its bins and orientation."""
    traces = traces_of(answer, "histogram")
    if not traces:
        raise Problem("has no histogram")
    if any(each.get("histfunc", "count") != "count" and "y" in each for each in traces):
        raise Problem("adds up one column by another. A histogram takes just one column")
    values = _known(np.concatenate([along(each, _value_axis(each, "x")) for each in traces]))
    return facets(length=exactly(values.size), values=measure(values))


@check
def boxes(answer: Any, scope: Scope) -> Facets:
    """The values behind a box plot, and how many each box holds, in either orientation."""
    traces = traces_of(answer, "box")
    if not traces:
        raise Problem("has no box plot")
    values, sizes = [], []
    for trace in traces:
        axis = _value_axis(trace, "y")
        numbers = along(trace, axis)
        names = along(trace, "x" if axis == "y" else "y")
        names = names if len(names) == len(numbers) else np.zeros(len(numbers))
        values.append(numbers)
        sizes += np.unique(names[~np.isnan(numbers)], return_counts=True)[1].tolist()
    return facets(groups=exactly(sorted(sizes)), values=measure(_known(np.concatenate(values))))


@check
def bars(answer: Any, scope: Scope) -> Facets:
    """The length of each bar by its label, in either orientation."""
    lengths: dict[str, float] = defaultdict(float)
    for trace in traces_of(answer, "bar"):
        names, axis = ("y", "x") if trace.get("orientation") == "h" else ("x", "y")
        for name, length in zip(raw(trace, names), along(trace, axis), strict=False):
            lengths[to_label(name)] += length
    if not lengths:
        raise Problem("has no bars")
    return by_label(list(lengths.items()))


@check
def titled(answer: Any, scope: Scope, axes: str = "xy") -> Facets:
    """That the figure has a title, and so do these axes, whatever their words."""
    layout = read_figure(answer).layout
    if not (layout.title.text or "").strip():
        raise Problem("has no title")
    for axis in axes:
        # plotly express calls an axis "x" or "y" when nobody has named it.
        if (layout[f"{axis}axis"].title.text or "").strip() in ("", axis):
            raise Problem(f"needs a title on its {axis} axis that says what it shows")
    return facets(value=exactly(True))


@check
def log_axes(answer: Any, scope: Scope) -> Facets:
    """Which axes are logarithmic."""
    layout = read_figure(answer).layout
    return facets(scales=exactly([layout[f"{axis}axis"].type == "log" for axis in "xy"]))


def _is_guide(trace: dict[str, Any]) -> bool:
    return "lines" in trace.get("mode", "lines")


def _cloud(parts: list[Floats], when_empty: str) -> Facets:
    if not parts:
        raise Problem(when_empty)
    rows = np.vstack(parts)
    x, y = np.sort(rows, axis=0).T
    return facets(points=exactly(len(rows)), x=measure(x), y=measure(y), pairing=pairing(rows))


def _value_axis(trace: dict[str, Any], upright: str) -> str:
    """The axis that holds a trace's values, given the one that does when it stands upright."""
    other = "y" if upright == "x" else "x"
    return other if trace.get("orientation") == "h" or upright not in trace else upright


def _known(values: Floats) -> Floats:
    return np.sort(values[~np.isnan(values)])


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
