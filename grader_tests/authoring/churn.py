"""A homework on an instructor's own data, made from the one that `course new` writes."""

import json
import shutil

import numpy as np
import pandas as pd
from support import REPO, cell, write_notebook
from term.helpers import invoke, succeed

from course.errors import CourseError

NAME = "hw7-churn"
# A region that only the held-out rows have, by which a leak of them can be found.
SECRET = "Zanzibar"
SETUP = """\
import seaborn as sns
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split
from course import datasets

churn = datasets.load("churn")
X, y = churn[["months", "calls"]], churn["left"]
"""
FIT = "model = LogisticRegression().fit(X, y)"
BEATS = 'checks.beats("recipe", "holdout.csv", target="left", auc={}, weight={})'
FEATURES = ', features=["months", "calls"]'
# By id: the solution, the visible checks, the hidden checks and the notes.
QUESTIONS = {
    "q1": (
        FIT,
        'checks.coefficients("model", ["months", "calls"])',
        f'checks.probabilities("model", on=checks.private("holdout.csv", "left"{FEATURES}))',
        "[[mistake]]\nsays = 'That predicts staying.'\npoints = 1\n"
        "code = '''model = LogisticRegression().fit(X, y == 'no')'''",
    ),
    "q2": (
        "counts = confusion_matrix(y == 'yes', model.predict_proba(X)[:, 1] > 0.5)",
        'checks.confusion("counts")',
        "",
        "builds_on = 'q1'",
    ),
    "q3": (
        "figure = sns.histplot(x=churn['months']).set(title='Months')",
        'checks.histogram("figure"), checks.titled("figure")',
        "",
        "",
    ),
    "q4": (
        "recipe = LogisticRegression().fit(X, y)",
        'checks.recipe("recipe", checks.data("churn"), target="left", metric="auc")',
        f"{BEATS.format(0.6, 1)},\n{BEATS.format(0.85, 3)}",
        "",
    ),
}


def customers(size, seed, region):
    rng = np.random.default_rng(seed)
    months, calls = rng.uniform(0, 60, size).round(1), rng.poisson(3, size)
    left = rng.logistic(size=size) < 1.3 * (calls - 3) - 0.05 * (months - 30)
    columns = {"months": months, "calls": calls, "region": region}
    return pd.DataFrame(columns | {"left": np.where(left, "yes", "no")})


def start(root):
    """A course folder with the settings that `course init` gives, and no units."""
    (root / "source").mkdir(parents=True)
    for name in ("nbgrader_config.py", "course.toml"):
        shutil.copy(REPO / name, root)
    return root


def write(root, questions=QUESTIONS):
    succeed(root, "new", NAME)
    source = root / "source" / NAME
    for path, table in (
        (root / "data/churn.csv", customers(300, 1, "North")),
        (source / "private/holdout.csv", customers(600, 2, SECRET)),
    ):
        path.parent.mkdir(exist_ok=True)
        table.to_csv(path, index=False)
    (root / "data/churn.md").write_text("Invented customers.")
    title = json.loads((source / f"{NAME}.ipynb").read_bytes())["cells"][0]
    cells = [title, cell(SETUP, id="setup", locked=True)]
    for id, (solution, visible, hidden, notes) in questions.items():
        hidden = hidden and f"### BEGIN HIDDEN TESTS\n{hidden},\n### END HIDDEN TESTS\n"
        test = f'from course import checks\n\nchecks.grade(\n"{id}",\n{visible},\n{hidden})'
        cells += [
            cell(f"### Question {id[1]} ({{{{points}}}})", "markdown", f"{id}-prompt", locked=True),
            cell(
                f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION",
                id=f"{id}-answer",
                solution=True,
            ),
            cell(test, id=id, grade=True, locked=True, points=4),
            cell(f"### BEGIN HIDDEN TESTS\n{notes}\n### END HIDDEN TESTS", "raw"),
        ]
    write_notebook(source / f"{NAME}.ipynb", cells)
    return root


def refusal(root, *args):
    done = invoke(root, *args)
    assert isinstance(done.exception, CourseError), (done.exception, done.output)
    return str(done.exception)
