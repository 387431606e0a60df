"""A figure is judged by what it draws, whichever library and trace type drew it."""

from copy import deepcopy
from functools import cache

import matplotlib
import pytest
from checks.helpers import keys_of, observed, verdicts

from course.checks.measure import Tolerance, close
from course.errors import CourseError
from course.verdict import Status

matplotlib.use("agg")

SETUP = """
import matplotlib.pyplot as plt, seaborn as sns
plt.close("all")
x = tips["total_bill"]
m, c = np.polyfit(x, y, 1)
years, prices = [1981, 1982, 1984], [3.0, 5.0, 4.0]
dates = pd.to_datetime(list(map(str, years)))
"""
XY = "tips, x='total_bill', y='tip'"
COUNTS = "n, e = np.histogram(y, 12); "
MEANS = "means = tips.groupby('day')['tip'].mean(); "

# By check: the solution, other right answers, and wrong answers with words of their complaint.
CASES = {
    "checks.points('a'), checks.lines('a')": (
        f"a = px.scatter({XY}).add_scatter(x=[0, 60], y=[c, c + 60 * m])",
        [
            f"a = sns.regplot({XY}, ci=None)",
            f"a = sns.lmplot({XY}, ci=None)",
            f"a = sns.jointplot({XY}, kind='reg', ci=None)",
            "a, ax = plt.subplots(); ax.plot(x, y, 'o'); ax.axline((0, c), slope=m)",
            "a = plt.scatter(x, y, c=y); plt.colorbar(); plt.plot(x, c + m * x)",
        ],
        {
            f"a = sns.scatterplot({XY})": "straight line",
            "a = sns.regplot(x=y, y=x, ci=None)": "axes swapped",
            "a = plt": "gcf",
            "a = plt.figure()": "empty figure",
            "a = tips": "seaborn figure, but is a DataFrame",
        },
    ),
    "checks.lines('a'), checks.points('a', groups=True)": (
        f"a = px.scatter({XY}, color='sex').add_hline(0)",
        [
            f"a = px.scatter({XY}, color='sex', marginal_y='histogram').add_hline(0)",
            f"a = px.scatter({XY}, facet_col='sex').add_hline(0).add_vline(9)",
            "colours = np.where(tips['sex'] == 'Male', 'red', 'blue')\n"
            "a = go.Figure(go.Scatter(x=x, y=y, mode='markers', marker_color=colours))\n"
            "a.add_hline(0)",
            f"a = sns.scatterplot({XY}, hue='sex'); a.axhline(0); a.axvline(9)",
            f"a = sns.relplot({XY}, col='sex').refline(y=0)",
            f"a = sns.scatterplot({XY}, hue='sex'); a.hlines(0, 0, 50)",
        ],
        {
            f"a = sns.scatterplot({XY}, hue='day'); a.axhline(0)": "groups",
            f"a = sns.scatterplot({XY}, hue='sex'); a.axhline(1)": "wrong",
        },
    ),
    "checks.histogram('a')": (
        "a = px.histogram(tips, x='tip')",
        [
            "a = px.histogram(tips, x='tip', marginal='histogram')",
            f"{COUNTS} a = px.bar(x=(e[1:] + e[:-1]) / 2, y=n)",
            f"{COUNTS} a = px.bar(x=e[:-1].round(1), y=n)",
            "n = pd.cut(y, 9).value_counts(); a = px.bar(x=n.index.astype(str), y=n.values)",
            "a = plt.hist(y, bins=[1, 2, 3, 5, 10], density=True)",
            "a = y.plot.hist(rwidth=0.8, orientation='horizontal')",
            "a = sns.histplot(tips, x='tip', hue='sex', multiple='stack', kde=True)",
            "a = sns.displot(tips, x='tip', stat='percent', element='step')",
        ],
        {
            "a = sns.histplot(x)": "other values",
            "a = plt.hist(y[1:])": "243",
            "a = plt.scatter(x, y)": "no histogram",
        },
    ),
    "checks.bars('a')": (
        "a = px.bar(x=years, y=prices)",
        [
            "a = px.bar(x=dates, y=prices)",
            "a = px.bar(x=[f'{year}-07-01' for year in years], y=prices)",
            "a = plt.bar(years, prices)",
            "a = plt.bar(dates, prices, width=200)",
            "a = plt.barh(list(map(str, years)), prices)",
            "a = sns.barplot(x=dates, y=prices)",
            "a = pd.Series(prices, years).plot.bar()",
        ],
        {"a = plt.bar(years, [3, 5, 9])": "`1984`"},
    ),
    "checks.bars('a'), checks.log_axes('a')": (
        f"{MEANS} a = px.bar(means, log_y=True)",
        [
            "a = px.histogram(tips, x='day', y='tip', histfunc='avg', log_y=True)",
            "a = sns.barplot(tips, x='day', y='tip', errorbar='sd'); a.set_yscale('log')",
            f"{MEANS} a = plt.bar(range(4), means, tick_label=means.index, log=True)",
        ],
        {f"{MEANS} a = means.plot.bar()": "logarithmic"},
    ),
    "checks.curves('a')": (
        "a = px.line(x=years, y=prices)",
        [
            "a = px.line(x=dates, y=prices)",
            "a = px.line(x=list(map(str, years)), y=prices)",
            "a = sns.lineplot(x=dates, y=prices, marker='o'); a.axhline(4)",
            "a = pd.Series(prices, dates.to_period('Y')).plot()",
        ],
        {"a = plt.plot(prices)": "x axis"},
    ),
    "checks.boxes('a')": (
        "a = px.box(tips, x='day', y='tip')",
        [
            "a = sns.boxplot(tips, y='day', x='tip')",
            "a = tips.boxplot('tip', by='day', notch=True)",
        ],
        {"a = sns.boxplot(tips, x='day', y='total_bill')": "other values"},
    ),
    "checks.titled('a')": (
        f"a = px.scatter({XY}, title='Tips')",
        [
            f"a = sns.scatterplot({XY}).set(title='Tips')",
            f"a = sns.relplot({XY}, col='sex'); a.figure.suptitle('Tips')",
        ],
        {
            f"a = sns.relplot({XY}, col='sex')": "no title",
            "a = plt.plot(x); plt.title('Tips')": "x axis",
        },
    ),
    "checks.points(checks.call('a', [1, 2])), checks.points(checks.call('a', [3, 5]))": (
        "def a(v): return px.scatter(x=v, y=v)",
        ["def a(v): return sns.scatterplot(x=v, y=v)"],
        {},
    ),
}


@cache
def seen(check, code):
    return observed(check, SETUP + code)


@pytest.mark.parametrize(
    ("check", "answer"), [(check, each) for check, case in CASES.items() for each in case[1]]
)
def test_the_same_picture_is_right_as_an_answer_and_as_the_solution(check, answer):
    pair = seen(check, CASES[check][0]), seen(check, answer)
    for verdict in verdicts(*pair) + verdicts(*reversed(pair)):
        assert verdict.status == Status.RIGHT, verdict.message


@pytest.mark.parametrize(
    ("check", "answer"), [(check, each) for check, case in CASES.items() for each in case[2]]
)
def test_another_picture_is_told_the_cause(check, answer):
    for verdict in verdicts(seen(check, CASES[check][0]), seen(check, answer)):
        assert verdict.status == Status.WRONG
        assert CASES[check][2][answer] in verdict.message


def test_bars_of_values_that_no_variable_holds_are_judged_against_the_key():
    check = "checks.histogram('a')"
    solution = seen(check, "a = px.histogram(x=y / x)")
    for right in ("a = plt.hist(y / x)", "a = sns.histplot(y / x, stat='density')"):
        assert {each.status for each in verdicts(solution, seen(check, right))} == {Status.RIGHT}
    for wrong in ("a = plt.hist(x / y)", "a = plt.hist(x / y, bins=[-1, 1e3, 1e4])"):
        assert verdicts(solution, seen(check, wrong))[0].status == Status.WRONG


def test_two_sets_of_bars_of_unknown_values_are_not_alike():
    one, other = (seen("checks.histogram('a')", f"a = plt.hist({x})") for x in ("y / x", "x * y"))
    ours, theirs = (next(iter(each.values()))["facets"]["values"][""] for each in (one, other))
    assert not close(ours, theirs, Tolerance())


@pytest.mark.parametrize(
    ("check", "code"),
    [("checks.array('a')", "a = y"), ("checks.histogram('a')", "a = plt.hist(y)")],
)
def test_forged_bins_that_would_hold_any_values_pass_no_check(check, code):
    solution = seen(check, code)
    (forged,) = deepcopy(solution).values()
    bins = {"heights": [1 - 1e-9, 1e-9], "edges": [[-1e9, 1e9, 2e9]]}
    forged["facets"]["values"][""] = {"exact": None, "numbers": "", "bins": bins}
    assert verdicts(solution, dict.fromkeys(solution, forged))[0].points == 0


def test_a_solution_of_bars_alone_must_name_its_values():
    code = "a = plt.hist(y / x)"
    with pytest.raises(CourseError, match="`of=`"):
        keys_of(seen("checks.histogram('a')", code))
    keys_of(seen("checks.histogram('a', of=checks.derived('it', lambda x, y: y / x))", code))
