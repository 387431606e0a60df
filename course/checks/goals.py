"""Scores predictions against a truth that only the key holds."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

# The "metric" and its "threshold", the private "file" and its "target", and in a key the "truth".
Goal = dict[str, Any]


def _auc(truth: Any, predicted: Any) -> float:
    ranks, ones = pd.Series(predicted).rank().to_numpy(), truth.sum()
    return (ranks[truth == 1].sum() - ones * (ones + 1) / 2) / (ones * (len(truth) - ones))


def _log_loss(truth: Any, predicted: Any) -> float:
    return -np.log(np.clip(np.where(truth == 1, predicted, 1 - predicted), 1e-15, 1)).mean()


METRICS: dict[str, Callable[[Any, Any], float]] = {
    "r2": lambda truth, predicted: 1 - np.mean((truth - predicted) ** 2) / np.var(truth),
    "rmse": lambda truth, predicted: np.sqrt(np.mean((truth - predicted) ** 2)),
    "mae": lambda truth, predicted: np.mean(np.abs(truth - predicted)),
    "accuracy": lambda truth, predicted: np.mean(truth == predicted),
    "auc": _auc,
    "log_loss": _log_loss,
}
OF_PROBABILITIES = ("auc", "log_loss")
OF_CLASSES = ("accuracy", *OF_PROBABILITIES)
_ERRORS = ("rmse", "mae", "log_loss")


def score_of(goal: Goal, predicted: Any) -> float:
    """Not a number, unless there is a usable prediction for each row."""
    truth = np.array(goal["truth"], dtype=float)
    if predicted.shape != truth.shape or not np.isfinite(predicted).all():
        return np.nan
    with np.errstate(all="ignore"):
        return float(METRICS[goal["metric"]](truth, predicted))


def reaches(goal: Goal, predicted: Any) -> bool:
    score, threshold = score_of(goal, predicted), goal["threshold"]
    return score <= threshold if goal["metric"] in _ERRORS else score >= threshold
