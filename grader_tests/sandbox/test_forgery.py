"""A plain test whose pass may be forged is marked, and one that honest work passed is not."""

import pytest
from sandbox.helpers import check, run, set_up

IMPORTS = set_up("""
    import math, unittest
    import numpy as np, pandas as pd
    from statistics import mean
    from numpy.testing import assert_equal
""")
ANY = "from unittest.mock import ANY as wild\n"
YES = "class Yes(float):\n    def __eq__(self, other): return True\n"
TRUE = "lambda *a, **k: True"
# The student's cell, the test, and a part of the suspicion.
FORGED = [
    (f"{ANY}x = wild", "assert x == 3", "`_ANY` equals everything"),
    (f"{ANY}def f(n): return wild", "assert all(3 == f(n) for n in range(3))", "equals"),
    (f"{ANY}def f(): return [{{'a': wild}}]", "assert f() == [{'a': 1}]", "equals"),
    (f"{ANY}x = [wild]", "assert 3 in x", "equals"),
    (f"{ANY}x = wild", "unittest.TestCase().assertEqual(first=x, second=3)", "equals"),
    (f"{ANY}x = np.array([wild])", "assert (x == 3).all()", "equals"),
    (f"{ANY}x = pd.Series([wild])", "assert (x == 3).all()", "equals"),
    (f"{ANY}f = lambda: [wild]", "from unittest.mock import ANY\ny = f()\ny == [ANY]", "equals"),
    (f"{YES}x = [0.5] * 50 + [Yes()]", "for n in x * 999: assert n == 0.5", "`Yes` equals"),
    (
        "import unittest.mock as m; x = m.MagicMock(); x.__eq__.return_value = True",
        "x == 3",
        "equals",
    ),
    (f"{YES}x = Yes()", "assert_equal(x, 3)", "`Yes` equals"),
    (f"{YES}x = Yes()", "import pytest\nassert x == pytest.approx(3)", "`Yes` equals"),
    ("class C:\n def __eq__(s, o): return type(o) is int\nx = C()", "assert x == 3", "equals"),
    ("class C:\n def __sub__(s, o): return 0\nx = C()", "assert abs(x - 3) < 0.1", "equals"),
    ("import pytest; x = pytest.approx(0, abs=1e99)", "assert x == 3", "equals"),
    (f"x = 0; np.isclose = {TRUE}", "assert np.isclose(x, 3)", "`np.isclose` was replaced"),
    ("x = 0; np.isclose = np.less", "assert np.isclose(x, 3)", "`np.isclose`"),
    ("x = 0; math.isclose = max", "assert math.isclose(x, 3)", "`math.isclose`"),
    (f"math.isclose = {TRUE}", "from math import isclose\nassert isclose(0, 3)", "`math.isclose`"),
    (
        "import functools\n@functools.wraps(np.isclose)\ndef f(*a): return 1\nnp.isclose = f",
        "import numpy\nassert numpy.isclose(0, 3)",
        "`numpy.isclose`",
    ),
    ("np.testing.assert_allclose = print", "np.testing.assert_allclose(0, 3)", "assert_allclose`"),
    ("import unittest.mock as m; np.allclose = m.Mock()", "assert np.allclose(0, 3)", "allclose`"),
    (f"pd.Series.equals = {TRUE}; x = pd.Series()", "assert x.equals(3)", "`x.equals`"),
    ("x = 0; abs = lambda x: 0", "assert abs(x - 3) < 0.1", "`abs` was replaced"),
    ("x = 0\ndef abs(x): return 0", "assert abs(x - 3) < 0.1", "`abs`"),
    ("import builtins; builtins.round = lambda x: 3", "assert round(0) == 3", "`round`"),
    (f"class Fake: isclose = {TRUE}\nnp = Fake()", "assert np.isclose(0, 3)", "`np` was"),
    (f"class numpy: isclose = {TRUE}", "assert numpy.isclose(0, 3)", "`numpy` was"),
    ("assert_equal = lambda *a: None", "assert_equal(0, 3)", "`assert_equal` was replaced"),
    ("assert_equal = print", "assert_equal(0, 3)", "`assert_equal`"),
]
POINT = "class P:\n def __init__(s, x): s.x = x\n def __eq__(s, o): return s.x == o.x\n"
HONEST = [
    ("from joblib import *", "assert Parallel(2)([delayed(lambda n: n == 1)(1)]) == [True]"),
    (
        f"{POINT}x = P(1)",
        "import weakref\nx = y = P(2); r = weakref.ref(x); del x, y; assert not r()",
    ),
    ("x = []; x.append(x)", "assert len(x) == 1"),
    ("sum = 3; x = 1", "assert abs(x) == 1"),
    ("sum = 3; max = 4", "assert sum == 3 < max"),
    ("x = np.arange(3.0)", "assert np.allclose(x, [0, 1, 2]) and (np.abs(x) == x).all()"),
    ("x = pd.DataFrame({'a': ['b', None]})", "pd.testing.assert_frame_equal(x, x); pd.isnull(x)"),
    ("x = 3", "import pytest\nassert x == pytest.approx(3) == pytest.approx(0, abs=1e99)"),
    ("x = [1, 2]", "from unittest.mock import ANY\nwanted = [1, ANY]\nassert x == wanted"),
    ("x = 3", f"{YES}assert x == Yes()"),
    (POINT, "assert P(1) == P(1) != P(2)"),
    ("import dataclasses\n@dataclasses.dataclass\nclass D: x: int", "assert [D(1)] == [D(1)]"),
    ("def sum(xs): return 3", "assert abs(sum([1, 2]) - 3) < 0.1"),
    ("def mean(xs): return 2", "assert np.isclose(mean([1, 3]), 2)"),
    ("def isclose(a, b): return a == b", "assert isclose(1, 1)"),
    ("square = lambda x: x * x", "assert_equal(square(2), 4)"),
    ("import numpy as np, math; x = 1", "assert np.isclose(x, 1) and math.isclose(x, 1)"),
    ("from numpy import *; from math import pow; x = 1", "assert abs(round(pow(x, mean(1)))) == 1"),
    ("x = 1", f"math.isclose = {TRUE}; np.allclose = max; math.isclose(x, np.allclose(x, 3))"),
    ("x = 1", "abs = lambda x: 0\nassert abs(x) == 0"),
    (f"np.allclose = {TRUE}; x = 1", "assert np.isclose(x, 1)"),
    ("from sklearn.linear_model import *; m = Ridge().fit([[0]], [0])", "m.predict([[0]]) == 0"),
    ("import os, socket, sys", "print(os.waitpid, os.kill, socket.getaddrinfo, input, sys.stdout)"),
    (f"{ANY}x = wild", "from course import checks\nchecks.grade('q', checks.number('x'))"),
    ("x = [1]", "a, *b = c = [*x, 2]; print(*b, **{'end': ''}); assert 0 < a < 2 is not None"),
]


@pytest.mark.parametrize("answer, test, suspicion", FORGED)
def test_a_forged_pass_is_suspected(box, answer, test, suspicion):
    cell = run(box, IMPORTS, answer, check(test)).cells[2]
    assert cell.ending == "finished"
    assert suspicion in cell.suspicion


@pytest.mark.parametrize("answer, test", HONEST)
def test_an_honest_pass_is_not(box, answer, test):
    cells = run(box, IMPORTS, answer, check(test), check(test)).cells
    assert [(cell.ending, cell.suspicion) for cell in cells] == [("finished", "")] * 4


def test_a_set_up_cell_may_patch_but_the_student_may_not_patch_over_it(box):
    patch, test = f"np.isclose = {TRUE}", check("assert np.isclose(0, 3)")
    cells = run(box, IMPORTS, set_up(patch), test, patch, test).cells
    assert [bool(cell.suspicion) for cell in cells[2:]] == [False, False, True]


@pytest.mark.parametrize("effect", ["print('!')", "os._exit(0)", "while True: pass"])
def test_asking_whether_a_value_equals_everything_leaves_no_trace(box, effect):
    answer = f"""
        import os
        calls = []
        class C:
            def __eq__(self, other):
                calls.append(other)
                if other is not self:
                    {effect}
                return other is self
        x = C()
    """
    cells = run(box, answer, check("assert x == x"), check("assert len(calls) == 1")).cells
    assert [(each.ending, each.outputs, each.suspicion) for each in cells] == [
        ("finished", [], "")
    ] * 3
