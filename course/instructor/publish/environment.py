"""The students' environment: the versions that the instructor's own answer keys were made with."""

import sys
from importlib.metadata import Distribution, distribution

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

LIBRARIES = [
    "ipython",
    "itables",
    "jupyterlab",
    "matplotlib",
    "nbformat",
    "pandas",
    "platformdirs",
    "plotly",
    "pooch",
    "psutil",
    "requests",
    "rich",
    "scikit-learn",
    "seaborn",
    "statsmodels",
    "typer",
]
_OLDEST_PYTHON = 11


def installed() -> dict[str, Distribution]:
    """The libraries and everything that they need on this machine."""
    found: dict[str, Distribution] = {}
    waiting = list(LIBRARIES)
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in found:
            found[name] = distribution(name)
            needs = map(Requirement, found[name].requires or [])
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate()]
    return dict(sorted(found.items()))


def oldest_python(libraries: dict[str, Distribution]) -> str:
    """The first Python that every pinned version supports."""
    demands = SpecifierSet(
        ",".join(str(each.metadata.json.get("requires_python", "")) for each in libraries.values())
    )
    minors = range(_OLDEST_PYTHON, sys.version_info.minor)
    return f"3.{next((m for m in minors if f'3.{m}.99' in demands), sys.version_info.minor)}"
