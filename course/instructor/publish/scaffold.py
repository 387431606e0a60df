"""What a published repository holds besides the notebooks: code, data, environment and README."""

import sys
from importlib.metadata import Distribution, distribution
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

import course
from course import datasets
from course.datasets.own import DATA_FOLDER
from course.errors import CourseError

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


_HERE = Path(__file__).parent
_PACKAGE = Path(course.__file__).parent
_TEMPLATES = {
    "README.md": "README.md.jinja",
    "pyproject.toml": "pyproject.toml.jinja",
    "constraints.txt": "constraints.txt.jinja",
    ".gitignore": "gitignore.jinja",
    ".gitattributes": "gitattributes.jinja",
    ".github/workflows/check.yml": "check.yml.jinja",
    f"{DATA_FOLDER}/README.md": "credits.md.jinja",
}


def scaffold(url: str, title: str) -> dict[str, bytes]:
    libraries = installed()
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    facts = {
        "url": url,
        "title": title or "Regression course",
        "libraries": LIBRARIES,
        "versions": {name: library.version for name, library in libraries.items()},
        "python": oldest_python(libraries),
        "credits": datasets.credits(),
    }
    files = {
        name: templates.get_template(template).render(facts).encode()
        for name, template in _TEMPLATES.items()
    }
    for path in _PACKAGE.rglob("*"):
        if path.suffix in (".py", ".csv") and not path.is_relative_to(_PACKAGE / "instructor"):
            files[path.relative_to(_PACKAGE.parent).as_posix()] = path.read_bytes()
    for script in ("start.py", "update.py"):
        files[script] = (_HERE / "templates" / script).read_bytes()
    return files


def data_files(names: list[str], root: Path) -> dict[str, bytes]:
    """The sets that would otherwise be downloaded. The rest come with the package."""
    files = {}
    for name in filter(datasets.is_downloaded, names):
        data_set = datasets.CATALOGUE[name]
        file = datasets.locate(name, root)
        if file is None:
            raise CourseError(f"The {name} data is not here. Run `course data`, then publish.")
        files[f"{DATA_FOLDER}/{data_set.file}"] = file.read_bytes()
    return files
