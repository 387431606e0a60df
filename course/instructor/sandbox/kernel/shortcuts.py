"""Has libraries remember answers that they would work out anew thousands of times.

None changes a result. Where a library's version lacks the function, it is only slower.
"""

import inspect
import sys
from abc import ABCMeta
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, wraps
from types import FunctionType
from typing import Any

# Each of these depends on its argument alone.
_REMEMBERED = {
    # Parsing names such as "xaxis_title" takes a quarter of a figure's time.
    "plotly.basedatatypes": "_str_to_dict_path_full",
}
if sys.version_info < (3, 12):
    # scikit-learn asks this of every table's classes. Later Pythons remember it themselves.
    _REMEMBERED["inspect"] = "_shadowed_dict"


def take_shortcuts() -> None:
    for module, name in _REMEMBERED.items():
        with suppress(KeyError):
            members = vars(sys.modules[module])
            members[name] = _remembering(members[name])
    if base := sys.modules.get("sklearn.base"):
        _note_signatures(base.BaseEstimator)


def is_scikit_learns(kind: type[object]) -> bool:
    return kind.__module__.startswith("sklearn.")


def _remembering(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Only for text and ordinary classes, since hashing anything else may fail."""
    remembered = lru_cache(maxsize=4096)(function)

    @wraps(function)
    def answer(argument: Any) -> Any:
        kind = type(argument)
        is_plain = kind is str or kind is type or kind is ABCMeta
        return (remembered if is_plain else function)(argument)

    return answer


def _note_signatures(kind: type[object]) -> None:
    """An estimator reads its own signature whenever it is fitted, cloned or printed."""
    start = vars(kind).get("__init__")
    if isinstance(start, FunctionType) and is_scikit_learns(kind):
        vars(start)["__signature__"] = inspect.signature(start)
    for each in kind.__subclasses__():
        _note_signatures(each)
