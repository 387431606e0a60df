"""Reads what a matplotlib figure draws, and so what seaborn and pandas draw."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from course.checks.drawing import Bars, Drawing, Trace, finite_rows, to_dates
from course.checks.measure import Floats

_NOTHING = ("None", "none", "", " ", None)


def panels_of(answer: Any) -> list[Any] | None:
    """The axes behind a figure, a seaborn grid, or whatever else a plotting call returned."""
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

    if isinstance(answer, list | tuple | np.ndarray):
        items = answer.ravel() if isinstance(answer, np.ndarray) else answer
        found = [each for item in items[:100] for each in panels_of(item) or []]
        return list(dict.fromkeys(found)) or None
    if isinstance(answer, Axes):
        return [answer]
    if type(answer).__module__.startswith(("seaborn", "sklearn")):
        holders = (getattr(answer, name, None) for name in ("ax_joint", "figure", "figure_"))
        return panels_of(next(filter(None, holders), None))
    if not isinstance(answer, Artist) or answer.figure is None:
        return None
    if isinstance(answer.axes, Axes):
        return [answer.axes]
    return [each for each in answer.figure.axes if each.get_label() != "<colorbar>"]


class MatplotlibDrawing(Drawing):
    def __init__(self, panels: list[Any]) -> None:
        super().__init__()
        self._panels = panels
        self.figure = panels[0].figure

    def read_traces(self) -> list[Trace]:
        return [each for panel in self._panels for each in self._traces(panel) if len(each.rows)]

    def levels(self) -> list[float]:
        return [
            float(line.get_xydata()[0, 1])
            for panel in self._panels
            for line in panel.lines
            if line.get_transform() is panel.get_yaxis_transform() and line.get_visible()
        ]

    def bars(self) -> list[Bars]:
        from matplotlib.container import BarContainer

        found = []
        for panel in self._panels:
            for bars in panel.containers:
                if isinstance(bars, BarContainer) and len(bars):
                    bounds = np.array([bar.get_bbox().bounds for bar in bars], dtype=float)
                    is_flat = bars.orientation == "horizontal"
                    starts, widths, lengths = bounds.T[[1, 3, 2] if is_flat else [0, 2, 3]]
                    places = _shown(panel, "y" if is_flat else "x", starts + widths / 2, bars=True)
                    found.append(Bars(list(places), lengths, list(widths)))
        return found or [each for panel in self._panels for each in _steps(panel)]

    def samples(self) -> list[Floats]:
        return []

    def quartiles(self) -> list[Floats]:
        return [box for panel in self._panels for box in _boxes(panel)]

    def title(self) -> str:
        sides = ("center", "left", "right")
        titles = [each.get_title(side) for each in self._panels for side in sides]
        # seaborn names each panel of a grid after its group, as in "day = Sun".
        own = (each for each in titles if each and (len(self._panels) == 1 or " = " not in each))
        return self.figure.get_suptitle() or next(own, "")

    def axis_title(self, axis: str) -> str:
        titles = [getattr(each, f"get_{axis}label")() for each in self._panels]
        shared = getattr(self.figure, f"get_sup{axis}label")()
        return shared or next(filter(None, titles), "")

    def is_logarithmic(self, axis: str) -> bool:
        return getattr(self._panels[0], f"get_{axis}scale")() == "log"

    def _traces(self, panel: Any) -> Iterator[Trace]:
        from matplotlib.collections import LineCollection, PathCollection
        from matplotlib.lines import AxLine

        def rows(points: Any) -> Floats:
            drawn = finite_rows(*np.ma.filled(np.ma.asarray(points, dtype=float), np.nan).T)
            x, y = (self.along(_shown(panel, a, drawn[:, n]), a) for n, a in enumerate("xy"))
            return finite_rows(x, y)

        for line in filter(lambda each: each.get_visible(), panel.lines):
            if isinstance(line, AxLine):
                yield Trace(rows(_two_points(line, panel)), False, True, is_guide=True)
            elif line.get_transform() is panel.transData:
                marked, joined = (x not in _NOTHING for x in (line.get_marker(), line.get_ls()))
                yield Trace(rows(line.get_xydata()), marked, joined and line.get_linewidth() > 0)
        for each in filter(lambda each: each.get_visible(), panel.collections):
            if isinstance(each, PathCollection):
                yield from (Trace(rows(group), True, False) for group in _by_colour(each))
            elif isinstance(each, LineCollection) and each.get_transform() is panel.transData:
                segments = filter(len, each.get_segments())
                yield from (Trace(rows(ends), False, True, is_guide=True) for ends in segments)


def _shown(panel: Any, name: str, places: Floats, bars: bool = False) -> Any:
    """What an axis shows at these places: dates, the names of categories, or the numbers."""
    from matplotlib.category import StrCategoryFormatter
    from matplotlib.ticker import FixedFormatter, FixedLocator, FuncFormatter

    axis = getattr(panel, f"{name}axis")
    formatter, converter = axis.get_major_formatter(), type(axis.get_converter()).__name__
    if "Period" in converter:
        periods = pd.PeriodIndex.from_ordinals(places.round().astype(int), freq=axis.freq)
        # pandas names a week by its last day.
        return periods.end_time.normalize() if periods.freqstr[0] == "W" else periods.start_time
    if "Date" in converter:
        return to_dates(places)
    if isinstance(formatter, StrCategoryFormatter):
        return formatter.format_ticks(list(places))
    locator = axis.get_major_locator()
    if bars and isinstance(locator, FixedLocator):
        ticks = np.asarray(locator())
        if isinstance(formatter, FixedFormatter | FuncFormatter) and ticks.size:
            nearest = np.abs(places[:, np.newaxis] - ticks).argmin(axis=1)
            if len(set(nearest)) == len(places) and np.abs(ticks[nearest] - places).max() <= 0.5:
                return np.array(formatter.format_ticks(list(ticks)), dtype=object)[nearest]
    # A bar's centre is worked out from its edge, which leaves a rounding error.
    return np.array([float(f"{each:.12g}") for each in places]) if bars else places


def _by_colour(collection: Any) -> list[Any]:
    """The points of each colour. Colours that stand for a quantity make one group."""
    points, colours = collection.get_offsets(), collection.get_facecolors()
    if collection.get_array() is not None or len(colours) != len(points) or not len(points):
        return [points]
    groups = np.unique(colours, axis=0, return_inverse=True)[1].ravel()
    return [points[groups == group] for group in range(groups.max() + 1)]


def _two_points(line: Any, panel: Any) -> Floats:
    """Where an endless line meets the sides of its panel."""
    (x, y), other, slope = line.get_xy1(), line.get_xy2(), line.get_slope()
    if other is not None:
        slope = (other[1] - y) / (other[0] - x) if other[0] != x else np.nan
    return np.array([[side, y + slope * (side - x)] for side in panel.get_xlim()])


def _steps(panel: Any) -> Iterator[Bars]:
    """The bins of a histogram that is drawn as one outline."""
    outlines = [each.get_path() for each in panel.patches]
    outlines += [path for each in panel.collections for path in each.get_paths()]
    for x, y in (each.vertices.T for each in outlines):
        level, upright = np.diff(y) == 0, np.diff(x) == 0
        edges = np.unique(x)
        if len(edges) > 2 and (level | upright).all():
            centres = (edges[:-1] + edges[1:]) / 2
            left, right = np.minimum(x[:-1], x[1:]), np.maximum(x[:-1], x[1:])
            heights = [y[:-1][level & (left < at) & (at < right)].max(initial=0) for at in centres]
            yield Bars(list(centres), np.array(heights), list(np.diff(edges)))


def _boxes(panel: Any) -> Iterator[Floats]:
    """A box is an outline with a whisker from the middle of each end, and a median across it."""
    paths = [each.get_xydata() for each in panel.lines if each.get_ls() not in _NOTHING]
    strokes = [each for each in paths if len(each) == 2]
    paths += [each.get_path().vertices for each in panel.patches if not hasattr(each, "get_xy")]
    for outline in (each for each in paths if len(each) >= 5):
        for across, up in ((0, 1), (1, 0)):
            centre = (outline[:, across].min() + outline[:, across].max()) / 2
            centred = [each for each in strokes if np.isclose(each[:, across].mean(), centre)]
            whiskers = (each for each in centred if not np.ptp(each[:, across]))
            ends = sorted(each[0, up] for each in whiskers if each[0, up] in outline[:, up])
            level = (each for each in centred if np.ptp(each[:, across]) and len(ends) == 2)
            medians = [x[0, up] for x in level if ends[0] <= x[0, up] == x[1, up] <= ends[1]]
            if medians:
                # A cap may lie on the box too, and the median is drawn after the caps.
                yield np.array([ends[0], medians[-1], ends[1]])
                break
