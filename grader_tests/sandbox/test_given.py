"""What a student's cells do to the variables that set-up cells gave them."""

import pytest
from sandbox.helpers import check, endings, run, set_up, text

from course.instructor.sandbox.job import Code

GIVEN = set_up("""
    import numpy as np, pandas as pd
    from sklearn.linear_model import LinearRegression
    tips = pd.DataFrame({'tip': [1.0, 1.0, np.nan], 'day': ['a', 'a', 'b'], 'n': [1, 1, 2]})
    series, a, grid = pd.Series([1, 2]), np.array([0.0, np.nan]), np.zeros((3, 4)).T
    items, nested, n = [1, 2], {'rows': [[1], [2]], 'array': np.zeros(2)}, 1000
    model, rng, seen = LinearRegression(), np.random.default_rng(0), {1}
    dates = np.array(['2020-01-01'], dtype='datetime64[D]')
    def helper(): return 1
""")
SHOW = "print(tips, tips.index.name, series, a, grid, items, nested, n, vars(model), seen, dates, "
SHOW += "rng.random(), helper(), np.__name__)"
SPOILS = {
    "tips.drop_duplicates(inplace=True)": ["tips"],
    "tips['x'] = 1": ["tips"],
    "tips['tip'] *= 2": ["tips"],
    "tips.loc[0, 'tip'] = 0": ["tips"],
    "tips.iat[0, 2] = 7": ["tips"],
    "tips.at[0, 'day'] = 'z'": ["tips"],
    "tips.fillna({'tip': 0}, inplace=True)": ["tips"],
    "tips.columns = ['x', 'y', 'z']": ["tips"],
    "tips.index.name = 'row'": ["tips"],
    "kept = tips['tip']; tips.loc[0, 'tip'] = 0; kept[1] = 5": ["tips"],
    "tips.replace(1.0, 3.0, inplace=True)": ["tips"],
    "tips.update(pd.DataFrame({'n': [5]}))": ["tips"],
    "tips[tips.isna()] = 0": ["tips"],
    "del tips['n']": ["tips"],
    "tips = tips.dropna()": ["tips"],
    "def f(frame): frame.pop('n')\nalias = tips; f(alias)": ["tips"],
    "series[0] = 5": ["series"],
    "series += 1": ["series"],
    "a[0] = 1; grid[2][1] = 1; dates += 1": ["a", "dates", "grid"],
    "items.append(1); seen.add(2); 1 / 0": ["items", "seen"],
    "nested['rows'][1].clear()": ["nested"],
    "nested['array'] += 1": ["nested"],
    "model.fit([[0], [1]], [0, 1]); rng.random()": ["model", "rng"],
    "np = [1]; del n\ndef helper(): return 2": ["helper", "n", "np"],
    "import numpy as np; n = 1000; items = [1, 2]; tips = tips.copy(); a = a.copy()": [],
    "tips.describe(); tips.to_numpy(); tips.T; tips.groupby('day').size(); display(model)": [],
    "mine = tips[['tip']]; mine.loc[0, 'tip'] = 9; other = tips.copy(); other['x'] = 1": [],
    "tips.sort_index(inplace=True); tips.loc[0, 'tip'] = 1.0": [],
}


@pytest.mark.parametrize("cell", SPOILS)
def test_spoiling_is_laid_to_its_cell_and_can_be_undone(box, cell):
    show = Code(SHOW, restores=True)
    cells = run(box, GIVEN, cell, "1", show, cell, "import os; os._exit(0)", show).cells
    assert [each.spoiled for each in cells[:3]] == [[], SPOILS[cell], []]
    assert text(cells[3]) == text(cells[6]) == text(run(box, GIVEN, SHOW).cells[1])
    assert run(box, GIVEN, cell).cells[1].spoiled == SPOILS[cell]


def test_each_change_is_reported_once_and_only_a_students(box):
    change, drop = "tips.loc[0, 'n'] += 1", "tips = tips.dropna()"
    cells = [GIVEN, change, change, drop, change, check(change), "1", set_up(change), "1"]
    spoiled = [cell.spoiled for cell in run(box, *cells).cells]
    assert spoiled == [[], *[["tips"]] * 4, [], [], [], []]


def test_a_name_is_given_even_if_the_student_bound_it_first(box):
    cells = [
        "import math; k = 1; mine = 2",
        set_up("import math; k = 1; mine"),
        "math = k = mine = 0",
    ]
    assert run(box, *cells).cells[2].spoiled == ["k", "math"]


@pytest.mark.parametrize(
    "reset",
    [
        "%reset -f",
        "globals().clear()",
        "for name in dir():\n    if name[0] != '_': del globals()[name]",
    ],
)
def test_a_reset_is_undone_but_for_what_was_bound_since(box, reset):
    mine = ["kept = anew = dropped = 1", "del dropped", reset, "anew = 2"]
    look = Code("print(given, kept, anew, 'dropped' in dir())", restores=True)
    cells = run(box, set_up("given = [0]"), *mine, look).cells
    assert cells[3].spoiled == ["given"]
    assert text(cells[5]) == "[0] 1 2 False"


def test_variables_return_as_the_last_set_up_cell_to_touch_them_left_them(box):
    cells = [
        set_up("one, two, gone, turns = [1], [2], 0, iter([1, 2])"),
        set_up("one.append(1); alias = two; del gone"),
        "one.clear(); two.clear()",
        set_up("three = 3"),
        check("assert two == []"),
        Code("next(turns)", is_setup=True, restores=True),
        Code("import os; one.clear(); os._exit(0)", restores=True),
        Code("print(one, two, alias is two, 'gone' in dir(), *turns)", restores=True),
    ]
    result = run(box, *cells)
    assert endings(result) == ["finished"] * 6 + ["stopped", "finished"]
    assert text(result.cells[-1]) == "[1, 1] [2] True False 2"


def test_watching_a_table_does_not_cut_it_off_from_its_views(box):
    write = "view = tips['tip'].to_numpy(); tips.loc[0, 'tip'] = 9; print(view[0])"
    cell = run(box, GIVEN, write).cells[1]
    assert (text(cell), cell.spoiled) == ("9.0", ["tips"])


def test_huge_and_circular_values_are_watched_within_bounds(box):
    given = set_up("rows = [[0] * 10**4] * 10**6; ring = []; ring.append(ring)")
    cells = run(box, given, "1", "rows.pop(); ring.append(1)").cells
    assert [(cell.ending, cell.spoiled) for cell in cells[1:]] == [
        ("finished", []),
        ("finished", ["ring", "rows"]),
    ]
