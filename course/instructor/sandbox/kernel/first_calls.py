"""A first use of each library, which triggers its lazy imports and fills its caches.

None changes a setting or a result, or leaves an object behind.
"""

import io
from collections.abc import Callable
from typing import Any


def _table() -> Any:
    import pandas as pd

    return pd.read_csv(io.StringIO("x,y,kind\n1,2.5,a\n2,3.5,b\n3,5.5,a\n4,6,b\n5,9,a\n6,9.5,b"))


def _render(thing: object) -> None:
    from IPython import get_ipython

    shell: Any = get_ipython()
    shell.display_formatter.format(thing)


def _pandas() -> None:
    import pandas as pd

    table = _table()
    dummies = pd.get_dummies(table).dropna().sort_values("x")
    means = table.groupby("kind")["y"].mean()
    for thing in (table.describe(), dummies.corr(), means, pd.concat([table, table]).to_numpy()):
        _render(thing)
    pd.to_datetime(pd.Series(["2020-01-01"])).dt.year.value_counts()
    table.to_csv(io.StringIO())


def _scikit_learn() -> None:
    from sklearn.linear_model import LinearRegression

    table = _table()
    model = LinearRegression().fit(table[["x"]], table["y"])
    model.score(table[["x"]], table["y"])
    _render(model)


def _plotly() -> None:
    import plotly.graph_objects as go

    figure = go.Figure([go.Scatter(x=[1], y=[1], mode="lines", name="a", line={"color": "red"})])
    figure.update_layout(title="a", xaxis_title="x", yaxis_title="y")
    figure.add_hline(y=0)
    figure.show()


def _plotly_express() -> None:
    import plotly.express as px

    table = _table()
    px.scatter(table, x="x", y="y", color="kind", opacity=0.5, render_mode="webgl").show()
    for draw in (px.scatter, px.line, px.bar, px.box, px.histogram):
        draw(table, x="x", y="y", title="a").to_json()


def _statsmodels() -> None:
    import statsmodels.api as sm

    table = _table()
    sm.OLS(table["y"], sm.add_constant(table["x"])).fit().predict()


def _matplotlib() -> None:
    import matplotlib.pyplot as plt

    # Made without pyplot, whose first figure changes the shell's settings.
    figure = plt.Figure()
    axes = figure.subplots()
    axes.plot([1, 2], label="a")
    axes.scatter([1], [1])
    axes.legend()
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")


FIRST_CALLS: dict[str, Callable[[], None]] = {
    "pandas": _pandas,
    "sklearn.linear_model": _scikit_learn,
    "plotly": _plotly,
    "plotly.express": _plotly_express,
    "statsmodels.api": _statsmodels,
    "matplotlib.pyplot": _matplotlib,
}
