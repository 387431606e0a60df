"""Reads what a plotly figure draws."""

import base64
from typing import Any

import numpy as np
import pandas as pd

from course.checks.drawing import Bars, Drawing, Trace, finite_rows, understood
from course.checks.measure import Floats
from course.checks.subjects import Problem

Spec = dict[str, Any]
_SUMMARIES = {"count": "size", "sum": "sum", "avg": "mean", "min": "min", "max": "max"}


class PlotlyDrawing(Drawing):
    def __init__(self, figure: Any) -> None:
        super().__init__()
        self._figure = figure

    def read_traces(self) -> list[Trace]:
        traces = [part for spec in self._specs("scatter", "scattergl") for part in self._read(spec)]
        for shape in self._figure.layout.shapes:
            if shape.type == "line" and not _spans(shape.xref) and not _spans(shape.yref):
                x, y = self.along([shape.x0, shape.x1], "x"), self.along([shape.y0, shape.y1], "y")
                traces.append(Trace(finite_rows(x, y), marked=False, joined=True, is_guide=True))
        return traces

    def levels(self) -> list[float]:
        lines = (shape for shape in self._figure.layout.shapes if shape.type == "line")
        # Such a line spans the plot whatever the data, so only a level one has a known slope.
        spanning = (each for each in lines if _spans(each.xref) and not _spans(each.yref))
        return [self.along([each.y0], "y")[0] for each in spanning if each.y0 == each.y1]

    def bars(self) -> list[Bars]:
        found = []
        for spec in self._specs("bar"):
            across, up = "yx" if spec.get("orientation") == "h" else "xy"
            lengths = self.along(_raw(spec, up), up)
            places = _raw(spec, across) if across in spec else np.arange(len(lengths))
            ticks = self._figure.layout[f"{across}axis"]
            if ticks.tickvals is not None and ticks.ticktext is not None:
                names = dict(zip(ticks.tickvals, ticks.ticktext, strict=False))
                places = [names[x] for x in places] if names.keys() >= set(places) else places
            widths = _raw(spec, "width")
            size = min(len(places), len(lengths))
            found.append(Bars(places[:size], lengths[:size], widths if len(widths) == size else ()))
        return found or [bars for spec in self._specs("histogram") for bars in _totals(spec)]

    def samples(self) -> list[Floats]:
        specs = self._specs("histogram")
        if any(each.get("histfunc", "count") != "count" and "y" in each for each in specs):
            raise Problem("adds up one column by another. A histogram takes just one column")
        return [self.along(_raw(each, _value_axis(each, "x")), "x") for each in _central(specs)]

    def quartiles(self) -> list[Floats]:
        found = []
        for spec in _central(self._specs("box")):
            if "median" in spec:
                found += list(np.column_stack([_raw(spec, x) for x in ("q1", "median", "q3")]))
                continue
            axis = _value_axis(spec, "y")
            numbers = pd.Series(self.along(_raw(spec, axis), axis))
            names = _raw(spec, "x" if axis == "y" else "y")
            groups = numbers.groupby(
                names if len(names) == len(numbers) else np.zeros(len(numbers))
            )
            found += [np.nanpercentile(box, [25, 50, 75]) for _, box in groups if box.count()]
        return found

    def title(self) -> str:
        return self._figure.layout.title.text or ""

    def axis_title(self, axis: str) -> str:
        if first := self._figure.layout[f"{axis}axis"].title.text:
            return first
        others = getattr(self._figure, f"select_{axis}axes")()
        return next((each.title.text for each in others if each.title.text), "")

    def is_logarithmic(self, axis: str) -> bool:
        return self._figure.layout[f"{axis}axis"].type == "log"

    def _specs(self, *types: str) -> list[Spec]:
        shown = (each for each in self._figure.data if each.type in types)
        return [each.to_plotly_json() for each in shown if each.visible is not False]

    def _read(self, spec: Spec) -> list[Trace]:
        """A trace whose points have several named colours is one group for each colour."""
        if any(np.ndim(spec.get(axis, ())) > 1 for axis in "xy"):
            raise Problem("was given a 2-D array for x or y, which plotly cannot draw. Flatten it")
        y = self.along(_raw(spec, "y"), "y")
        x = np.arange(len(y), dtype=float)
        x = x if spec.get("x") is None else self.along(_raw(spec, "x"), "x")
        # This is plotly's own default.
        mode = spec.get("mode") or ("lines+markers" if len(y) < 20 else "lines")
        marked, joined = "markers" in mode, "lines" in mode
        colours = _raw(spec.get("marker", {}), "color")
        if not joined and len(colours) == len(x) == len(y) > 1 and isinstance(colours[0], str):
            groups = (colours == colour for colour in pd.unique(colours))
            return [Trace(finite_rows(x[each], y[each]), marked, joined) for each in groups]
        return [Trace(finite_rows(x, y), marked, joined)]


def _raw(spec: Spec, name: str) -> Any:
    values = spec.get(name)
    if isinstance(values, dict):
        values = np.frombuffer(base64.b64decode(values["bdata"]), dtype=values["dtype"])
    return np.ravel([] if values is None else values)


def _spans(reference: str | None) -> bool:
    return reference == "paper" or "domain" in (reference or "")


def _value_axis(spec: Spec, upright: str) -> str:
    """The axis that holds a trace's values, given the one that does when it stands upright."""
    other = "y" if upright == "x" else "x"
    return other if spec.get("orientation") == "h" or upright not in spec else upright


def _central(specs: list[Spec]) -> list[Spec]:
    """Without the traces in a margin, which repeat the values of the first panel."""
    first = [each for each in specs if each.get("xaxis", "x") + each.get("yaxis", "y") == "xy"]

    def repeats(spec: Spec) -> bool:
        others = (each for each in first if all(spec is not own for own in first))
        return any(
            all(pd.Series(_raw(spec, axis)).equals(pd.Series(_raw(other, axis))) for axis in "xy")
            for other in others
        )

    return [each for each in specs if not repeats(each)]


def _totals(spec: Spec) -> list[Bars]:
    """A histogram of categories draws a bar for each, with its count or another summary."""
    axis = _value_axis(spec, "x")
    names, numbers = _raw(spec, axis), _raw(spec, "y" if axis == "x" else "x")
    if pd.Series(names).infer_objects().dtype.kind in "iufM" or spec.get("histnorm"):
        return []
    summary = _SUMMARIES[spec.get("histfunc", "count") if len(numbers) else "count"]
    totals = understood(numbers if len(numbers) else names).groupby(names).agg(summary)
    return [Bars(list(totals.index), totals.to_numpy(dtype=float))]
