"""Every form of a right answer is right, and a wrong one is told what is wrong with it."""

import pytest
from checks.helpers import observed, verdicts

from course.verdict import Status

FIT = "a = LinearRegression().fit"
SCATTER = "a = px.scatter(tips, x='total_bill', y='tip'"
ALWAYS_EQUAL = "a = type('A', (), {'__eq__': lambda *_: True})()"
SPLIT = "train_test_split({}, test_size=0.3, random_state={})"

# By check: the solution, other right answers, and wrong answers with words of their complaint.
CASES = {
    "checks.number('a')": (
        "a = y.mean()",
        ["a = [y.sum() / 244]", "a = np.array([[y.mean()]])", "a = tips[['tip']].mean()"],
        {
            "a = 2.998": "rounded",
            "a = '2.99828'": "is text",
            "a = y[:9]": "Series of shape",
            "a = y.mean": "not been called",
            "a = float('nan')": "nan",
            "a = 1e308 * 10": "inf",
            ALWAYS_EQUAL: "single number",
        },
    ),
    "checks.count('a')": ("a = 182490", ["a = np.float64(182490)"], {"a = 182491": "182491"}),
    "checks.text('a')": ("a = 'Sat'", ["a = ' sat'", "a = ['Sat']"], {"a = 'Sun'": "'Sun'"}),
    "checks.labels('a')": (
        "a = ['Yes', 'No']",
        ["a = {'No', 'Yes'}", "a = tips['smoker'].unique()", "a = {'No': 1, 'Yes': 2}.keys()"],
        {"a = ['Yes']": "labels", "a = ['Yes', 'No', 'No']": "`No`"},
    ),
    "checks.array('a')": (
        "a = y - y.mean()",
        ["a = list(y - y.mean())", "a = (y - y.mean()).to_frame()", "a = [y.values - y.mean()]"],
        {"a = y.mean() - y": "wrong sign", "a = y[1:]": "243 values", "a = X": "one column"},
    ),
    "checks.mapping('a')": (
        "a = tips.groupby('size')['tip'].mean()",
        [
            "a = {float(n): y[X['size'] == n].mean() for n in range(6, 0, -1)}",
            "a = tips.groupby('size', as_index=False)['tip'].mean()",
        ],
        {"a = tips.groupby('size')['tip'].median()": "for `1`, `2`, `3` and others."},
    ),
    "checks.value('a')": (
        "a = (True, [1, 2])",
        ["a = [np.True_, np.array([1.0, 2.0])]"],
        {"a = (False, [1, 2])": "not right", "a = (True, [2, 1])": "another order"},
    ),
    "checks.frame('a')": (
        "a = tips[tips['size'] > 2]",
        ["a = tips.query('size > 2').astype({'day': 'category'}).iloc[::-1, ::-1]"],
        {
            "a = tips": "244 rows",
            "a = tips[tips['size'] > 2].astype({'size': str})": "for `size`",
            "a = tips[tips['size'] > 2].assign(tip=lambda t: t['tip'].values[::-1])": "paired",
        },
    ),
    "checks.matrix('a', constant=False)": (
        "a = X",
        ["a = np.column_stack([X['size'], np.ones(244), X['total_bill']])"],
        {"a = X[::-1]": "another order", "a = y": "one-dimensional", "a = tips": "holds text"},
    ),
    "checks.encoding('a')": (
        "a = OneHotEncoder().fit_transform(tips[['day']])",
        [
            "a = pd.get_dummies(tips['day'], drop_first=True)",
            "a = OneHotEncoder(drop=['Sun'], sparse_output=False).fit_transform(tips[['day']])",
        ],
        {
            "a = pd.factorize(tips['day'])[0]": "0s and 1s",
            "a = pd.get_dummies(tips['day']).iloc[:, 2:]": "right groups",
            "a = pd.get_dummies(tips['day'].mask(tips.index == 200, 'Fri'))": "right groups",
        },
    ),
    "checks.split('a', 'b')": (
        "_, a, _, b = " + SPLIT.format("X, y", 1),
        ["_, a, _, b = " + SPLIT.format("X.values[:, ::-1], y.to_frame()", 1)],
        {
            "_, a, _, b = " + SPLIT.format("X, y", 2): "seed",
            "_, a, b, _ = " + SPLIT.format("X, y", 1): "order of the names",
            "_, a, _, b = " + SPLIT.format("X, y", 1) + "; b = b[::-1]": "paired",
        },
    ),
    "checks.fitted('a'), checks.coefficients('a', ['total_bill', 'size'])": (
        f"{FIT}(X, y)",
        [
            f"{FIT}(X[['size', 'total_bill']], y.to_frame())",
            f"{FIT}(X.values, y.values)",
            "a = make_pipeline(StandardScaler(), LinearRegression()).fit(X, y)",
        ],
        {
            "a = LinearRegression()": "not been fitted",
            "a = LinearRegression": "class LinearRegression itself",
            "a = Ridge().fit(X, y)": "is a Ridge",
            f"{FIT}(X[['size']], y)": "other coefficients",
            f"{FIT}(X.assign(more=y), y)": "fitted on: total_bill, size, more",
        },
    ),
    "checks.predictions('a', on={'size': [9, 11]}), checks.score('a', 'b', 'y')": (
        f"b = X[['size']]; {FIT}(b, y)",
        [
            f"b = X['size'].values[:, None]; {FIT}(b, y)",
            f"b = X['size'].to_frame('n'); {FIT}(b, y)",
        ],
        {f"b = X[['size']]; {FIT}(b[1:], y[1:])": "other predictions"},
    ),
    "checks.points('a'), checks.lines('a')": (
        f"{SCATTER}, trendline='ols')",
        [
            f"{SCATTER}, color='day', trendline='ols', trendline_scope='overall')",
            f"{SCATTER}); line = np.polyfit(X['total_bill'], y, 1)\n"
            "a.add_scatter(x=[0, 60], y=np.polyval(line, [0, 60]))",
            f"{SCATTER}); m, c = np.polyfit(X['total_bill'], y, 1)\n"
            "a.add_shape(type='line', x0=0, x1=9, y0=c, y1=c + 9 * m)",
        ],
        {
            f"{SCATTER})": "no straight line",
            f"{SCATTER}).add_hline(3)": "wrong place",
            f"{SCATTER}); line = np.polyfit(X['total_bill'], y, 1)\n"
            "a.add_scatter(x=[0, 0.01], y=np.polyval(line, [0, 0.01]))": "no straight line",
            "a = px.scatter(tips, x='tip', y='total_bill')": "axes swapped",
            "a = None": "before showing it",
        },
    ),
    "checks.curves('a'), checks.log_axes('a')": (
        "a = px.line(x=[1, 2, 3], y=[5, 3, 4], log_y=True)",
        ["a = go.Figure(go.Scatter(x=(1, 2, 3), y=(5, 3, 4))).update_yaxes(type='log')"],
        {"a = px.line(x=[1, 2, 3], y=[5, 3, 4])": "logarithmic"},
    ),
    "checks.histogram('a'), checks.titled('a', axes='')": (
        "a = px.histogram(tips, x='tip', title='Tips')",
        [
            "a = px.histogram(tips, y='tip', color='day', nbins=5, title='T')",
            "a = go.Figure(go.Histogram(x=list(y)), {'title': 'T'})",
        ],
        {
            "a = px.histogram(tips, x='tip')": "no title",
            "a = px.histogram(tips, x='tip', y='size', title='T')": "adds up",
        },
    ),
    "checks.titled('a')": (
        f"{SCATTER}, title='Tips')",
        ["a = px.line(x=[1], y=[1], title='T', labels={'x': 'Bill', 'y': 'Tip'})"],
        {"a = px.line(x=[1], y=[1], title='T')": "title on its x axis"},
    ),
    "checks.labels('a', ordered=True)": (
        "a = ['p', 'q']",
        ["a = pd.Index(['p', 'q'])"],
        {"a = ['q', 'p']": "another order"},
    ),
    "checks.boxes('a')": (
        "a = px.box(tips, x='day', y='tip')",
        ["a = px.box(tips, y='day', x='tip')", "a = px.box(tips, color='day', y='tip')"],
        {"a = px.box(tips, y='tip')": "right groups"},
    ),
    "checks.bars('a')": (
        "a = px.bar(x=['p', 'q'], y=[1, 2])",
        ["a = px.bar(y=['q', 'p'], x=[2, 1])"],
        {"a = px.bar(x=['p', 'q'], y=[1, 3])": "for `q`"},
    ),
    "checks.number(checks.call('a', [1, 2])[1]), "
    "checks.number(checks.derived('it', lambda a: a([4])[1]))": (
        "def a(v): return len(v), sum(v)",
        ["def a(v):\n    print(v); v.append(0)\n    return [len(v) - 1, np.sum(v)]"],
        {
            "def a(v): print(v)": "not returning",
            "def a(v): return 2, 3": "It is 3",
            "def a(v): return v / 2": "TypeError: unsupported",
            "def a(v): raise SystemExit": "SystemExit",
        },
    ),
}

# Of one point. Every other wrong answer earns nothing.
PART_MARKS = {
    "a = 2.998": 0.75,
    "a = (True, [2, 1])": 0.75,
    "a = '2.99828'": 0.5,
    "a = ['Yes']": 0.5,
    "a = ['Yes', 'No', 'No']": 0.5,
    "a = y.mean() - y": 0.75,
    "a = tips[tips['size'] > 2].astype({'size': str})": 0.75,
    "a = tips[tips['size'] > 2].assign(tip=lambda t: t['tip'].values[::-1])": 0.5,
    "a = X[::-1]": 0.25,
    "_, a, _, b = " + SPLIT.format("X, y", 1) + "; b = b[::-1]": 0.5,
    f"{SCATTER})": 0.75,
    f"{SCATTER}).add_hline(3)": 0.75,
    f"{SCATTER}); line = np.polyfit(X['total_bill'], y, 1)\n"
    "a.add_scatter(x=[0, 0.01], y=np.polyval(line, [0, 0.01]))": 0.75,
    "a = px.scatter(tips, x='tip', y='total_bill')": 0.25,
    "a = px.line(x=[1, 2, 3], y=[5, 3, 4])": 0.75,
    "a = px.histogram(tips, x='tip')": 0.75,
    "a = px.histogram(tips, x='tip', y='size', title='T')": 0.25,
    "a = ['q', 'p']": 0.75,
    "a = px.bar(x=['p', 'q'], y=[1, 3])": 0.5,
}


@pytest.mark.parametrize(
    ("check", "answer"), [(check, each) for check, case in CASES.items() for each in case[1]]
)
def test_another_form_of_the_solution_is_right(check, answer):
    for verdict in verdicts(observed(check, CASES[check][0]), observed(check, answer)):
        assert (verdict.status, verdict.points) == (Status.RIGHT, 1), verdict.message


@pytest.mark.parametrize(
    ("check", "answer"), [(check, each) for check, case in CASES.items() for each in case[2]]
)
def test_a_wrong_answer_is_told_the_cause(check, answer):
    for verdict in verdicts(observed(check, CASES[check][0]), observed(check, answer)):
        assert verdict.status == Status.WRONG
        assert CASES[check][2][answer] in verdict.message
    graded, _ = verdicts(observed(check, CASES[check][0]), observed(check, answer))
    assert graded.points == PART_MARKS.get(answer, 0)


@pytest.mark.parametrize("blank", ["", "a = ...", "def a(v):\n    'Returns the sum.'"])
def test_a_blank_is_not_attempted(blank):
    check = "checks.number('a')"
    for verdict in verdicts(observed(check, "a = 1"), observed(check, blank)):
        assert (verdict.status, verdict.points) == (Status.NOT_ATTEMPTED, 0)


@pytest.mark.parametrize(
    ("answer", "graded", "shown"),
    [
        ("['c', 'A']", Status.RIGHT, Status.RIGHT),
        ("'(a) and (c).'", Status.RIGHT, Status.RIGHT),
        ("'abcd'", Status.WRONG, Status.RIGHT),
        ("'z'", Status.WRONG, Status.WRONG),
        ("[1, 3]", Status.WRONG, Status.WRONG),
    ],
)
def test_multiple_choice_shows_only_whether_it_is_well_formed(answer, graded, shown):
    check = "checks.choice('a', several=True)"
    found = verdicts(observed(check, "a = 'ac'"), observed(check, f"a = {answer}"))
    assert [verdict.status for verdict in found] == [graded, shown]
