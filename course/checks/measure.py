"""A measure is the plain data that a check compares: an exact part, and numbers within tolerance.

The same closeness serves the key, which holds measures, and the fingerprint, which holds digests.
"""

import base64
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from course.checks.bins import holds
from course.checks.goals import reaches

Measure = dict[str, Any]
Floats = NDArray[np.float64]

# Digests are issued on a grid this much finer than the tolerance.
GRID = 2
_MOST_STEPS = 200_000


@dataclass(frozen=True)
class Tolerance:
    rel: float = 1e-5
    abs: float = 1e-7

    def scale(self, numbers: Floats) -> Floats:
        """Stretch numbers so that two are within tolerance when they end up at most 1 apart."""
        return np.arcsinh(np.clip(numbers, -1e200, 1e200) * (self.rel / self.abs)) / self.rel

    def agree(self, ours: Floats, theirs: Floats) -> Any:
        """Which pairs of numbers are within tolerance."""
        near = np.abs(self.scale(ours) - self.scale(theirs)) <= 1
        return near | (np.isnan(ours) & np.isnan(theirs))


def measure(numbers: ArrayLike = (), exact: Any = None) -> Measure:
    packed = np.asarray(numbers, dtype="<f8").tobytes()
    return {"exact": exact, "numbers": base64.b64encode(packed).decode()}


def exactly(exact: Any) -> Measure:
    return measure(exact=exact)


def numbers_of(measured: Measure) -> Floats:
    return np.frombuffer(base64.b64decode(measured["numbers"]), dtype="<f8")


def weights(size: int, stream: int = 0) -> Floats:
    """Irregular numbers between 0.5 and 1.5, the same on every machine and library version."""
    raw = hashlib.shake_128(bytes([stream])).digest(4 * size)
    return np.frombuffer(raw, dtype="<u4") / 2**32 + 0.5


def digest(*parts: Any) -> str:
    return _digest_json(json.dumps(parts, sort_keys=True))


def digest_repeating(numbers: Floats) -> str:
    """`digest(numbers.tolist())`, with each different number spelt only once."""
    places, levels = pd.factorize(numbers.view(np.int64))
    spelt = json.dumps(levels.view(np.float64).tolist())[1:-1].split(", ")
    return _digest_json(f"[[{', '.join(np.array(spelt, dtype=object)[places])}]]")


def _digest_json(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def close(
    expected: Measure, observed: Measure, tolerance: Tolerance, slack: Floats | float = 0
) -> bool:
    """`slack` is how far each observed number may be moved first."""
    if expected == observed:
        return True
    ours, theirs = numbers_of(expected), numbers_of(observed)
    if "goal" in expected and reaches(expected["goal"], ours):
        return reaches(expected["goal"], theirs)
    # Only a histogram's measure has bins, and they are None where it holds the values themselves.
    if "bins" in expected and holds(observed.get("bins"), ours):
        return True
    if expected["exact"] != observed["exact"] or ours.shape != theirs.shape:
        return False
    if np.any(slack):
        theirs = theirs + np.nan_to_num(np.clip(ours - theirs, -slack, slack))
    return bool(np.all(tolerance.agree(ours, theirs)))


def rounded_digest(measured: Measure, tolerance: Tolerance, salt: str) -> str:
    """The digest of a measure, rounded to the tolerance."""
    shape, position = _summary(measured, tolerance)
    return digest(salt, shape, round(position * GRID))


def seal(measured: Measure, tolerance: Tolerance, salt: str) -> str:
    """The rounded digests of every measure that is close to this one."""
    shape, position = _summary(measured, tolerance)
    reach = GRID if measured["numbers"] else 0
    middle = round(position * GRID)
    steps = range(middle - reach, middle + reach + 1)
    return " ".join(sorted(digest(salt, shape, step) for step in steps))


def digests_within(
    measured: Measure, tolerance: Tolerance, salt: str, slack: Floats | float
) -> Iterator[str]:
    """Enough rounded digests to meet the seal of any measure within `slack` of this one."""
    numbers = numbers_of(measured)
    (shape, low), (_, high) = (
        _summary(measure(numbers + shift, measured["exact"]), tolerance)
        for shift in (-slack, slack)
    )
    first, last = round(low * GRID), round(high * GRID)
    for step in (*range(first, last, 2 * GRID + 1)[:_MOST_STEPS], last):
        yield digest(salt, shape, step)


def _summary(measured: Measure, tolerance: Tolerance) -> tuple[list[Any], float]:
    """A weighted mean moves by at most 1 when each scaled number does, so it stands for all."""
    scaled = tolerance.scale(numbers_of(measured))
    gaps = np.isnan(scaled)
    shape = [measured["exact"], scaled.size, np.flatnonzero(gaps).tolist()]
    if not scaled.size:
        return shape, 0
    return shape, float(np.average(np.where(gaps, 0, scaled), weights=weights(scaled.size)))
