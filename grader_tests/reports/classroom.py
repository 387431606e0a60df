"""A small plain nbgrader course, graded once for all the tests of its pages."""

import csv
import os
import shutil
from functools import cache

import nbformat
from nbclient import NotebookClient
from reports.helpers import SCRIPT, notebook_of, scripted_cells
from support import cell, course, write_notebook

HIDDEN_CHECK = "assert double(86421) == 172842, 'a secret reason'"
TEST = f"assert double(1) == 2\n### BEGIN HIDDEN TESTS\n{HIDDEN_CHECK}\n### END HIDDEN TESTS"
TASK = "Why does doubling keep $a < b$ true?"
BLANK = "*Write your answer here.*"
RUBRIC = "Two points for naming monotony."
SOLUTION = "def double(x):\n    return x << 1"
RIGHT = "def double(x):\n    return 2 * x"

DRAWING = """import matplotlib.pyplot as plt
import pandas as pd
import plotly.graph_objects as go

display(pd.DataFrame({"width": [31, 47]}))
go.Figure(go.Scattergl(x=[1, 2, 3], y=[2, 4, 6]), {"title": {"text": "Ada doubles"}}).show()
plt.plot([1, 2], [2, 4])
plt.show()"""

SCRIPTED_OUTPUTS = f"""import plotly.graph_objects as go
from IPython.display import HTML, Javascript

display(HTML("{SCRIPT}<img src='https://example.org/a.png' onerror='window.ran=1'>"))
display(Javascript("window.ran=1"))
title = "<a href='https://example.org/'>Click</a></script>{SCRIPT}"
image = {{"source": "https://example.org/b.png", "sizex": 1, "sizey": 1}}
go.Figure(go.Bar(y=[1]), {{"title": {{"text": title}}, "images": [image]}}).show()"""


def homework(code, written, test=TEST, task=TASK, more=()):
    return [
        cell("# Doubling\n\n$$y = \\frac{4x}{2}$$", "markdown"),
        cell(code, id="q1-answer", solution=True),
        cell(test, id="q1", grade=True, points=3, locked=True),
        cell(task, "markdown", id="q2", task=True, points=2, locked=True),
        cell(written, "markdown") | {"id": "q2-answer"},
        *more,
    ]


def hand_in(root, student, code, written=BLANK, more=()):
    cells = homework(code, written, test="assert double(1) == 2", more=more)
    return write_notebook(root / "submitted" / student / "ps1" / "doubling.ipynb", cells)


def saved(*cells):
    """The cells with the outputs that a student's own run leaves in them."""
    notebook = nbformat.from_dict(notebook_of(cells))
    client = NotebookClient(notebook, allow_errors=True, kernel_name="python3")
    client.execute(env=os.environ | {"PLOTLY_RENDERER": "plotly_mimetype"})
    return [
        each | {"outputs": ran.outputs} for each, ran in zip(cells, notebook.cells, strict=True)
    ]


@cache
def _graded(base):
    root = base / "doubling-class"
    task = f"{TASK}\n\n<!-- BEGIN MARK SCHEME -->\n{RUBRIC}\n<!-- END MARK SCHEME -->"
    source = homework(f"### BEGIN SOLUTION\n{SOLUTION}\n### END SOLUTION", BLANK, task=task)
    write_notebook(root / "source" / "ps1" / "doubling.ipynb", source)
    quote = f"print(repr(bytes.fromhex('{HIDDEN_CHECK.encode().hex()}')))"
    drawing, scripted, *quoting = saved(*map(cell, (DRAWING, SCRIPTED_OUTPUTS, quote, "1 / 0")))
    hand_in(root, "ada", RIGHT, "If $a<b$ then `2*a<2*b`, says Ada.", [drawing])
    spying = "def double(x):\n    print('was given', x)\n    return x + 1"
    hand_in(root, "bob", spying, more=quoting)
    hand_in(root, "eve", RIGHT, SCRIPT, [*scripted_cells(), scripted])
    hand_in(root, "cut", RIGHT).write_text('{"cells": [')
    with (root / "class.csv").open("w", newline="") as file:
        people = [("ada", "Ada", "Byron"), ("eve", "Eve", SCRIPT), ("gone", "No", "Show")]
        people += [("bob", "Bob", "Stone"), ("cut", "Cut", "Off")]
        csv.writer(file).writerows([("id", "first_name", "last_name"), *people])
    course("roster", "class.csv", cwd=root)
    course("grade", "ps1", cwd=root)
    return root


def graded_class(tmp_path_factory):
    """A copy of the class that the caller may change."""
    copy = tmp_path_factory.mktemp("class") / "my course"
    return shutil.copytree(_graded(tmp_path_factory.getbasetemp()), copy)
