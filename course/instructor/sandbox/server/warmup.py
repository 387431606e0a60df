"""Does once, before forking, the imports and first calls that every submission would repeat."""

import importlib
import importlib.util
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from course.instructor.sandbox.server.exercises import EXERCISES
from course.instructor.sandbox.server.shelf import Shelf

# Importing these changes how other code behaves, and a student may not have imported them.
_NEVER = ("course.instructor", "sklearn.experimental", "this", "antigravity", "__main__")


def warm_up(names: list[str], is_public: Callable[[Path], bool]) -> None:
    shelf = Shelf()
    for name in names:
        if _may_import(name, is_public):
            with suppress(Exception, SystemExit), shelf.watching(name):
                importlib.import_module(name)
    for name, exercise in EXERCISES.items():
        if name in sys.modules or shelf.holds(name):
            with suppress(Exception), shelf.watching(name):
                exercise()
    # Leaving this block makes Python forget which warnings it has already shown.
    with warnings.catch_warnings():
        pass


def _may_import(name: str, is_public: Callable[[Path], bool]) -> bool:
    if any(f"{name}.".startswith(f"{each}.") for each in _NEVER):
        return False
    try:
        spec = importlib.util.find_spec(name.partition(".")[0])
    except (ImportError, ValueError):
        return False
    if spec is None:
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return all(is_public(Path(str(place))) for place in places)
