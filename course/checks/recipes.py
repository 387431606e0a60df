"""Checks of an open modelling task, in which the student chooses the features and the model.

A recipe is a scikit-learn estimator, or a function of features and target that fits a model.
"""

from typing import Any

import numpy as np
import pandas as pd

from course.checks.coding import class_places
from course.checks.estimators import Model, read_model
from course.checks.goals import METRICS, OF_CLASSES, OF_PROBABILITIES
from course.checks.held_out import View
from course.checks.measure import Floats, exactly, measure
from course.checks.observe import Check, Facets, check, facets
from course.checks.subjects import Problem, Scope, Subject, describe


def recipe(subject: str | Subject, *args: Any, **options: Any) -> Check:
    """That a recipe can be fitted on some given rows, and predicts the others. It earns nothing."""
    return check(refit, secret=True)(
        subject, *args, **{"part": "the recipe", "weight": 0} | options
    )


def beats(subject: str | Subject, *args: Any, **options: Any) -> Check:
    """That a recipe, refitted on half of a private file, reaches a score on the other half."""
    own = {"part": repr((args, options)), "weight": 1}
    return check(threshold)(subject, *args, **own | options)


def refit(
    answer: Any, scope: Scope, rows: pd.DataFrame | Subject, target: str, metric: str
) -> Facets:
    table = scope.get(rows).dropna(subset=[target])
    is_kept = np.arange(len(table)) % 5 > 0
    _predict(metric, _fit(answer, table[is_kept], target), table[~is_kept].drop(columns=target))
    return facets(value=exactly(True))


def threshold(answer: Any, scope: Scope, file: str, target: str, **goal: float) -> Facets:
    ((metric, score),) = goal.items()
    # Several thresholds share one fit, and its predictions.
    same = (id(answer), file, target)
    fit = Subject("the refit", lambda _: _fit_on_half(answer, file, target), same)
    predict = Subject("its predictions", lambda _: _predict(metric, *scope.get(fit)), (fit, metric))
    wanted = {"file": file, "target": target, "metric": metric, "threshold": score}
    return facets(goal=measure(scope.get(predict)) | {"goal": wanted})


def _fit_on_half(answer: Any, file: str, target: str) -> tuple[Model, pd.DataFrame, np.ndarray]:
    """The model, the other half's rows, and the places of the model's classes."""
    table = View(file, (target,), is_split=True).load()
    known = table[target].notna()
    # The blanks have made a column of whole numbers or booleans into something else.
    taught = table[known].infer_objects()
    if taught[target].dtype.kind == "f" and (taught[target] % 1 == 0).all():
        taught = taught.astype({target: int})
    model = _fit(answer, taught, target)
    places = class_places(model, taught.drop(columns=target).reset_index(drop=True), taught[target])
    return model, table[~known].drop(columns=target), places


def _fit(answer: Any, table: pd.DataFrame, target: str) -> Model:
    table = table.reset_index(drop=True)
    features, truth = table.drop(columns=target), table[target]
    # A recipe that draws random numbers gets the same ones in every run, and the notebook its own.
    before = np.random.get_state()
    np.random.seed(0)
    try:
        if hasattr(answer, "get_params") and not isinstance(answer, type):
            from sklearn.base import clone

            return read_model(clone(answer).fit(features[_columns(answer, features)], truth))
        if isinstance(answer, type) or not callable(answer):
            raise Problem(
                "should be a scikit-learn model, or a function that fits and returns one, "
                f"but is {describe(answer)}"
            )
        if (fitted := answer(features, truth)) is None:
            raise Problem("returns None. End the function with `return` and the fitted model")
        return read_model(fitted)
    finally:
        np.random.set_state(before)


def _columns(estimator: Any, features: pd.DataFrame) -> list[str]:
    """Those that the student fitted it on, or all of them if it has not been fitted."""
    names = list(getattr(estimator, "feature_names_in_", features.columns))
    if absent := [name for name in names if name not in features]:
        raise Problem(
            f"was fitted on `{absent[0]}`, which new rows do not have. Leave the target out, and "
            "make any new column inside a pipeline"
        )
    if getattr(estimator, "n_features_in_", len(names)) != len(names):
        raise Problem("was fitted on columns without names. Fit it on a DataFrame")
    return names


def _predict(metric: str, model: Model, rows: pd.DataFrame, places: Any = None) -> Floats:
    """`places` has the target's class for each of the model's."""
    if metric not in METRICS:
        raise Problem(f"cannot be scored by '{metric}'. Choose from: {', '.join(METRICS)}")
    if metric in OF_CLASSES and not model.classes:
        raise Problem(f"is a {model.kind}, which predicts numbers. This task needs a classifier")
    if metric not in OF_CLASSES and model.classes:
        raise Problem(f"is a {model.kind}, which predicts classes. This task needs a regression")
    rows = rows.reset_index(drop=True)
    places = np.arange(len(model.classes)) if places is None else places
    if metric in OF_PROBABILITIES:
        predicted = model.probabilities(rows)[:, places.argmax()]
    else:
        predicted = model.predict(rows)
        predicted = places[predicted.astype(int)].astype(float) if model.classes else predicted
    if len(predicted) != len(rows) or not np.isfinite(predicted).all():
        raise Problem("does not give one finite prediction for each row")
    return predicted
