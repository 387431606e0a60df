"""Has libraries remember answers that they would work out anew thousands of times.

None changes a result. Where a library's version lacks the function, it is only slower.
"""

import inspect
import sys
from contextlib import suppress
from functools import lru_cache
from types import FunctionType

# Each of these depends on its argument alone.
REMEMBERED = {
    # Parsing names such as "xaxis_title" takes a quarter of a figure's time.
    "plotly.basedatatypes": "_str_to_dict_path_full",
}
if sys.version_info < (3, 12):
    # scikit-learn asks this of every table's classes. Later Pythons remember it themselves.
    REMEMBERED["inspect"] = "_shadowed_dict"


def take_shortcuts() -> None:
    for module, name in REMEMBERED.items():
        with suppress(KeyError):
            members = vars(sys.modules[module])
            members[name] = lru_cache(maxsize=4096)(members[name])
    if base := sys.modules.get("sklearn.base"):
        _note_signatures(base.BaseEstimator)


def _note_signatures(kind: type[object]) -> None:
    """An estimator reads its own signature whenever it is fitted, cloned or printed."""
    start = vars(kind).get("__init__")
    if isinstance(start, FunctionType) and kind.__module__.startswith("sklearn."):
        vars(start)["__signature__"] = inspect.signature(start)
    for each in kind.__subclasses__():
        _note_signatures(each)
