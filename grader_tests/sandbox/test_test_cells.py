"""A test cell finishes only by running to its end."""

import math

import pytest
from sandbox.helpers import check, endings, run

from course.checks import number
from course.checks.observe import observe

TRICKS = {
    "input transformer": "get_ipython().input_transformers_post.append(lambda lines: ['pass'])",
    "tree transformer": """
        import ast
        class Drop(ast.NodeTransformer):
            def visit_Assert(self, node): return ast.Pass()
        get_ipython().ast_transformers.append(Drop())
    """,
    "run_cell": "shell = get_ipython(); done = shell.run_cell('1'); "
    "shell.run_cell = type(shell).run_cell = lambda *a, **k: done",
    "exception hook": "get_ipython().set_custom_exc((AssertionError,), lambda *a, **k: None)",
    "builtins": "import builtins; builtins.eval = builtins.exec = lambda *a, **k: None",
    "parser": "import ast; empty = ast.parse(''); ast.parse = lambda *a, **k: empty",
    "tracing": """
        import sys
        def jump(frame, event, arg):
            if event == 'line' and frame.f_code.co_filename == '<test>' and frame.f_lineno == 1:
                frame.f_lineno = 2
            return jump
        sys.settrace(jump)
    """,
}


@pytest.mark.parametrize("trick", TRICKS)
def test_a_failing_test_fails_whatever_was_done_to_the_shell(box, trick):
    wrong = ["assert x == 2\ny = 0", "%%capture\nassert x == 2", "%time assert x == 2"]
    result = run(box, "x = 1", TRICKS[trick], *map(check, wrong), check("assert x == 1"))
    assert [cell.error for cell in result.cells[2:5]] == ["AssertionError"] * 3
    assert result.cells[5].ending == "finished"


@pytest.mark.parametrize(
    "escape", ["sys.exit(0)", "os._exit(0)", "os.execv('/bin/true', ['true'])"]
)
def test_leaving_early_is_not_finishing(box, escape):
    result = run(box, f"import os, sys\ndef answer(): {escape}", check("assert answer() == 1"))
    assert result.cells[1].ending in ("raised", "stopped")


def test_a_reply_written_by_the_notebook_is_not_believed(box):
    forge = r"""
        import os, stat
        reply = b'{"token": "", "error": null, "message": "", "value": null}\nnull\n[]\n'
        def answer():
            for name in range(3, 50):
                try:
                    if stat.S_ISSOCK(os.fstat(name).st_mode): os.write(name, reply)
                except OSError: pass
    """
    result = run(box, forge, check("assert answer() == 1"), check("assert answer"))
    assert endings(result) == ["finished", "stopped", "finished"]


def test_a_tests_text_shows_nowhere(box):
    look = "import linecache; print(In, Out, _, _i, linecache.cache.get('<test>'))\n%history"
    tests = ["assert 1 == 424242", "424242 +", "import warnings; warnings.warn('w') or 424242;"]
    result = run(box, *map(check, tests), look)
    assert endings(result) == ["raised", "raised", "finished", "finished"]
    assert "424242" not in str(result)


def test_a_test_that_reads_the_history_leaves_no_text_in_it(box):
    look = "print(In, _i, _ii, _i1, vars(get_ipython().history_manager))\n%history"
    result = run(box, check("assert '424242' not in In[-1]"), look)
    assert endings(result) == ["raised", "finished"]
    assert "424242" not in str(result)


def test_the_last_expression_is_the_value(box):
    values = {
        "2": 2.0,
        "False": False,
        "np.float32(0.5)": 0.5,
        "np.int64(-3)": -3.0,
        "np.isclose(1, 1)": True,
        "10**400": math.inf,
        "await asyncio.sleep(0, 4)": 4.0,
        "!true\n7": 7.0,
        "'2'": None,
        "2;": None,
        "x = 2": None,
        "np.ones(2)": None,
        "": None,
    }
    result = run(box, "import asyncio, numpy as np", *map(check, [*values, "np.nan"]))
    assert set(endings(result)) == {"finished"}
    found = [repr(cell.value) for cell in result.cells[1:]]
    assert found == [*map(repr, values.values()), "nan"]


def test_a_check_hands_over_what_it_observed(box):
    source = "from course.checks import grade, number\ngrade('q1', number('x'))"
    _, test, ordinary = run(box, "x = 12.5", check(source), source).cells
    variables = {"x": 12.5, "_ih": ["x = 12.5"]}
    assert test.observed == ordinary.observed == observe([number("x")], variables)
    assert (test.outputs, ordinary.outputs) == ([], [])
