import json

import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from course import checks, datasets
from course.checks.caveats import heed
from course.checks.judge import judge
from course.checks.key import Case, CheckKey, QuestionKey
from course.instructor.release.fingerprint import sealed
from course.state import state

GIVEN = {
    each.__name__: each
    for each in (LinearRegression, Ridge, OneHotEncoder, StandardScaler)
    + (make_pipeline, train_test_split)
} | {"np": np, "pd": pd, "px": px, "go": go}


def observed(check, code, **variables):
    """What a test cell reports to the grader after this answer."""
    tips = datasets.load("tips")
    namespace = GIVEN | {"tips": tips, "X": tips[["total_bill", "size"]], "y": tips["tip"]}
    namespace |= variables
    exec(code, namespace)
    reports = []
    state.observer = reports.append
    try:
        exec(f"checks.grade('q', {check})", namespace | {"checks": checks})
    finally:
        state.observer = None
    return json.loads(json.dumps(reports[0], allow_nan=False))


def keys_of(solution):
    """The private key and the fingerprint's, for a solution's observation."""
    described = {
        name: heed("q", CheckKey(**seen["check"]), seen["facets"])
        for name, seen in solution.items()
    }
    case = Case({name: seen["facets"] for name, seen in solution.items()}, 1)
    key = QuestionKey(1, described, [case])
    return key, sealed({"q": key})["q"]


def verdicts(solution, answer):
    """The grader's verdict, and the visible check's."""
    return [judge(key, answer, {}) for key in keys_of(solution)]
