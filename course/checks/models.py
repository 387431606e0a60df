"""Checks of scikit-learn estimators and pipelines, mostly by what they predict."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from course.checks.convert import to_vector
from course.checks.measure import Floats, exactly, measure
from course.checks.observe import Facets, check, facets
from course.checks.subjects import Problem, Scope, Subject, describe

# Columns by name, or the name of a matrix that the student built.
Rows: TypeAlias = Mapping[str, Sequence[Any]] | pd.DataFrame | str | Subject


@check
def fitted(answer: Any, scope: Scope, *settings: str) -> Facets:
    """A fitted estimator of the solution's class, bare or ending a pipeline, and its `settings`."""
    estimator = _last_step(answer)
    chosen = estimator.get_params()
    seen = facets(estimator=exactly(type(estimator).__name__))
    values = {name: exactly(str(chosen.get(name))) for name in settings}
    return seen | ({"settings": values} if settings else {})


@check
def coefficients(answer: Any, scope: Scope, features: Sequence[str]) -> Facets:
    """A linear model's intercept and slopes by feature name, in the features' own units.

    They are read from predictions, so a pipeline that scales has those of the bare estimator.
    """
    steps = np.vstack([np.zeros(len(features)), np.eye(len(features))])
    intercept, *moved = _predict(answer, pd.DataFrame(steps, columns=list(features)), scope)
    pairs = zip(features, moved, strict=True)
    slopes = {name: measure([each - intercept]) for name, each in pairs}
    return {"coefficients": slopes | {"intercept": measure([intercept])}}


@check
def predictions(answer: Any, scope: Scope, on: Rows) -> Facets:
    """A model's predictions for invented rows, or for a matrix that the student built."""
    return facets(predictions=measure(_predict(answer, on, scope)))


@check
def score(answer: Any, scope: Scope, on: Rows, truth: str | Subject | pd.Series) -> Facets:
    """The R² of a model's predictions, whatever the order of the rows."""
    actual = to_vector(scope.get(truth))
    errors = actual - _predict(answer, on, scope)
    return facets(score=measure([1 - np.mean(errors**2) / np.var(actual)]))


def _last_step(model: Any) -> Any:
    from sklearn.base import BaseEstimator

    if not isinstance(model, BaseEstimator):
        raise Problem(f"should be a fitted scikit-learn model, but is {describe(model)}")
    if hasattr(model, "steps"):
        return _last_step(model.steps[-1][1])
    for wrapped in ("best_estimator_", "regressor_"):
        if hasattr(model, wrapped):
            return _last_step(getattr(model, wrapped))
    if not any(name.endswith("_") and not name.startswith("_") for name in vars(model)):
        raise Problem("has not been fitted yet. Call its `fit` method")
    return model


def _predict(model: Any, on: Rows, scope: Scope) -> Floats:
    _last_step(model)
    rows = scope.get(on)
    if isinstance(rows, Mapping | pd.Series) or (isinstance(rows, np.ndarray) and rows.ndim == 1):
        rows = pd.DataFrame(rows)
    names = list(getattr(model, "feature_names_in_", []))
    if isinstance(rows, pd.DataFrame):
        if names and set(names) <= set(rows.columns):
            rows = rows[names]
        elif len(names) == rows.shape[1] == 1:
            rows = rows.set_axis(names, axis="columns")
    try:
        predicted = model.predict(rows)
    except (ValueError, KeyError):
        taken = ", ".join(names[:8]) or f"{getattr(model, 'n_features_in_', 'some')} unnamed ones"
        raise Problem(
            f"cannot predict from the columns that the question names. It was fitted on: {taken}"
        ) from None
    return to_vector(predicted)
