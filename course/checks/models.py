"""Checks of fitted models, mostly by what they predict."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from course.checks.caveats import approximate, unfit_for_key
from course.checks.convert import to_floats, to_label, to_table, to_vector
from course.checks.estimators import Model, Statsmodels, read_model
from course.checks.measure import Measure, exactly, measure, weights
from course.checks.observe import Facets, check, facets
from course.checks.subjects import Problem, Scope, Subject, describe

# Columns by name, or the name of a matrix that the student built.
Rows: TypeAlias = Mapping[str, Sequence[Any]] | pd.DataFrame | str | Subject


@check
def fitted(answer: Any, scope: Scope, *settings: str) -> Facets:
    """A fitted model of the solution's kind, whatever is wrapped around it, and its `settings`."""
    model = read_model(answer)
    seen = facets(estimator=exactly(model.kind))
    if settings:
        chosen = model.settings()
        seen["settings"] = {
            name: unfit_for_key(
                _setting(chosen.get(name)), "" if name in chosen else f"has no setting `{name}`"
            )
            for name in settings
        }
    return seen


@check
def coefficients(answer: Any, scope: Scope, features: Sequence[str]) -> Facets:
    """A linear model's intercept and slopes by feature name, in the features' own units.

    They are read from predictions or log-odds, so a pipeline that scales has those of a bare model.
    """
    model, size = read_model(answer), len(features)
    elsewhere = 100 * weights(size)
    steps = np.vstack([np.zeros(size), np.eye(size), elsewhere])
    outputs = model.linear_part(pd.DataFrame(steps, columns=list(features)))
    intercept, slopes = outputs[0], outputs[1:-1] - outputs[0]
    scale = np.abs(intercept) + elsewhere @ np.abs(slopes)
    is_linear = (np.abs(intercept + elsewhere @ slopes - outputs[-1]) <= 1e-4 * scale).all()
    # A tree or a vote among neighbours may be level wherever it was tried.
    is_linear = is_linear and (slopes.any() or model.is_iterative)
    unfit = "" if is_linear else "is not linear in those features. Check its `predictions` instead"
    found = {name: measure(slope) for name, slope in zip(features, slopes, strict=True)}
    found["intercept"] = unfit_for_key(approximate(measure(intercept), model.is_iterative), unfit)
    return {"coefficients": found}


@check
def predictions(answer: Any, scope: Scope, on: Rows) -> Facets:
    """A model's predictions for invented rows, or for a matrix that the student built."""
    model = read_model(answer)
    predicted = unfit_for_key(measure(model.predict(scope.get(on))), _unfair(model, scope.get(on)))
    return facets(predictions=approximate(predicted, model.is_iterative and not model.classes))


@check
def probabilities(answer: Any, scope: Scope, on: Rows) -> Facets:
    """The probability that a classifier gives each class, for these rows."""
    model = read_model(answer)
    rows = scope.get(on)
    predicted = unfit_for_key(measure(model.probabilities(rows)), _unfair(model, rows))
    return facets(probabilities=approximate(predicted, model.is_iterative))


@check
def score(answer: Any, scope: Scope, on: Rows, truth: str | Subject | pd.Series) -> Facets:
    """A regression's R², or a classifier's accuracy, whatever the order of the rows."""
    model = read_model(answer)
    predicted = model.predict(scope.get(on))
    if not model.classes:
        actual = to_vector(scope.get(truth))
        found = 1 - np.mean((actual - predicted) ** 2) / np.var(actual)
        return facets(score=approximate(measure([found]), model.is_iterative))
    labels = to_table(scope.get(truth)).to_numpy().ravel()
    # The model may have been fitted on 0 and 1 where the truth says "no" and "yes".
    classes = model.classes if set(labels) <= set(model.classes) else sorted(set(labels))
    return facets(score=measure([np.mean(pd.Index(classes).get_indexer(labels) == predicted)]))


@check
def confusion(answer: Any, scope: Scope) -> Facets:
    """A confusion matrix: a row for each true class, and a column for each predicted one."""
    answer = getattr(answer, "confusion_matrix", answer)
    if isinstance(answer, pd.DataFrame):
        answer = answer.drop(index="All", columns="All", errors="ignore")
        if set(answer.columns) <= set(answer.index):
            # A cross-tabulation has no column for a class that was never predicted.
            classes = sorted(answer.index)
            answer = answer.reindex(index=classes, columns=classes, fill_value=0)
    counts = to_floats(answer)
    if counts.shape[0] != counts.shape[1] or len(counts) < 2:
        raise Problem(f"should have a row and a column for each class, but is {describe(answer)}")
    return facets(rows=exactly(len(counts)), confusion=measure(counts))


@check
def search(answer: Any, scope: Scope) -> Facets:
    """The settings that a grid or random search tried, and the mean score of each."""
    while hasattr(answer, "steps"):
        answer = answer.steps[-1][1]
    if not hasattr(answer, "cv_results_") or not hasattr(answer, "best_params_"):
        raise Problem(f"should be a fitted search such as GridSearchCV, but is {describe(answer)}")
    results = answer.cv_results_
    means = results.get("mean_test_score", results.get(f"mean_test_{answer.refit}"))
    if means is None:
        raise Problem("has several scores. Name the one that chooses the model as `refit`")
    # A pipeline puts the name of a step, which is the student's choice, before each setting.
    tried = [
        sorted(f"{name.rpartition('__')[2]}={_spelt(value)}" for name, value in each.items())
        for each in results["params"]
    ]
    order = sorted(range(len(tried)), key=tried.__getitem__)
    is_iterative = hasattr(answer, "best_estimator_") and read_model(answer).is_iterative
    return facets(
        candidates=exactly(sorted(tried)),
        folds=exactly(int(answer.n_splits_)),
        validation=approximate(measure(means[order]), is_iterative),
    )


@check
def standard_errors(answer: Any, scope: Scope, features: Sequence[str]) -> Facets:
    """Those of a statsmodels fit by feature name, from which its tests and intervals follow."""
    model = read_model(answer)
    if not isinstance(model, Statsmodels):
        raise Problem(f"should be the results of a statsmodels fit, but is {describe(answer)}")
    errors = dict(zip(model.terms, np.asarray(model.results.bse), strict=True))
    if model.constant is not None:
        del errors[model.terms[model.constant]]
    if isinstance(model.results.bse, np.ndarray) and len(errors) == len(features):
        errors = dict(zip(features, errors.values(), strict=True))
    if absent := [name for name in features if name not in errors]:
        raise Problem(f"has no term named `{absent[0]}`")
    return {"standard_errors": {name: measure([errors[name]]) for name in features}}


def _unfair(model: Model, rows: Any) -> str:
    """Why held-out rows would fail the same model, had it been fitted on an array."""
    listed = getattr(rows, "attrs", {}).get("features")
    if not listed or not model.names or model.names == listed:
        return ""
    return (
        "takes other columns than a student's model would get if it were fitted on an array. "
        f"Give `checks.private` features={model.names}, and state that order in the prompt"
    )


def _setting(value: Any) -> Measure:
    is_number = (
        isinstance(value, Real) and not isinstance(value, bool) and np.isfinite(float(value))
    )
    return measure([value]) if is_number else exactly(str(value))


def _spelt(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else to_label(value)
