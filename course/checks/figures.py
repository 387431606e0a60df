"""Checks of plotly figures, made with plotly express or graph objects."""

from collections import defaultdict
from typing import Any, Unpack

import numpy as np

from course.checks.convert import pairing, to_label
from course.checks.measure import Floats, exactly, measure
from course.checks.observe import Check, Facets, Options, facets, new_check
from course.checks.subjects import Problem, Scope, Subject
from course.checks.traces import along, drawn, raw, read_figure, scatters, straight_lines, traces_of
from course.checks.values import by_label


def points(subject: str | Subject, groups: bool = False, **options: Unpack[Options]) -> Check:
    """A scatter plot's points, in any order. With `groups`, also how many each trace holds."""

    def look(answer: Any, scope: Scope) -> Facets:
        clouds = [drawn(trace) for trace in scatters(answer, "markers")]
        if len(clouds) > 1:
            # A line added without a mode gets a marker at each end, which is not data.
            clouds = [drawn(each) for each in scatters(answer, "markers") if not _is_guide(each)]
        seen = _cloud(clouds, "has no points. Draw a scatter plot")
        return seen | (facets(groups=exactly(sorted(map(len, clouds)))) if groups else {})

    return new_check("points", subject, look, **options)


def curves(subject: str | Subject, **options: Unpack[Options]) -> Check:
    """The points that a line chart's traces pass through."""

    def look(answer: Any, scope: Scope) -> Facets:
        paths = [drawn(trace) for trace in scatters(answer, "lines")]
        return _cloud(paths, "has no line. Draw a line chart")

    return new_check("curves", subject, look, **options)


def lines(subject: str | Subject, **options: Unpack[Options]) -> Check:
    """The straight lines, by slope and intercept: trendlines, traces, shapes or `add_hline`."""

    def look(answer: Any, scope: Scope) -> Facets:
        found = sorted(straight_lines(answer), key=lambda line: line[1] + np.pi * line[0])
        return facets(line_count=exactly(len(found)), lines=measure(found))

    return new_check("lines", subject, look, **options)


def histogram(subject: str | Subject, **options: Unpack[Options]) -> Check:
    """The values that a histogram counts, whatever its bins and orientation."""

    def look(answer: Any, scope: Scope) -> Facets:
        traces = traces_of(answer, "histogram")
        if not traces:
            raise Problem("has no histogram")
        if any(each.get("histfunc", "count") != "count" and "y" in each for each in traces):
            raise Problem("adds up one column by another. A histogram takes just one column")
        values = _known(np.concatenate([along(each, _value_axis(each, "x")) for each in traces]))
        return facets(length=exactly(values.size), values=measure(values))

    return new_check("histogram", subject, look, **options)


def boxes(subject: str | Subject, **options: Unpack[Options]) -> Check:
    """The values behind a box plot, and how many each box holds, in either orientation."""

    def look(answer: Any, scope: Scope) -> Facets:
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

    return new_check("boxes", subject, look, **options)


def bars(subject: str | Subject, **options: Unpack[Options]) -> Check:
    """The length of each bar by its label, in either orientation."""

    def look(answer: Any, scope: Scope) -> Facets:
        lengths: dict[str, float] = defaultdict(float)
        for trace in traces_of(answer, "bar"):
            names, axis = ("y", "x") if trace.get("orientation") == "h" else ("x", "y")
            for name, length in zip(raw(trace, names), along(trace, axis), strict=False):
                lengths[to_label(name)] += length
        if not lengths:
            raise Problem("has no bars")
        return by_label(list(lengths.items()))

    return new_check("bars", subject, look, **options)


def titled(subject: str | Subject, axes: str = "xy") -> Check:
    """That the figure has a title, and so do these axes, whatever their words."""

    def look(answer: Any, scope: Scope) -> Facets:
        layout = read_figure(answer).layout
        if not (layout.title.text or "").strip():
            raise Problem("has no title")
        for axis in axes:
            # plotly express calls an axis "x" or "y" when nobody has named it.
            if (layout[f"{axis}axis"].title.text or "").strip() in ("", axis):
                raise Problem(f"needs a title on its {axis} axis that says what it shows")
        return facets(value=exactly(True))

    return new_check("titled", subject, look)


def log_axes(subject: str | Subject, **options: Unpack[Options]) -> Check:
    """Which axes are logarithmic."""

    def look(answer: Any, scope: Scope) -> Facets:
        layout = read_figure(answer).layout
        return facets(scales=exactly([layout[f"{axis}axis"].type == "log" for axis in "xy"]))

    return new_check("log_axes", subject, look, **options)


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
