"""What a published repository holds besides the notebooks: code, data, environment and README."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import course
from course import datasets
from course.datasets.lookup import PUBLISHED_FOLDER
from course.errors import CourseError
from course.instructor.publish import environment

_HERE = Path(__file__).parent
_PACKAGE = Path(course.__file__).parent
_STUDENT_HALF = [
    "*.py",
    "checks/**/*.py",
    "datasets/**/*.py",
    "datasets/**/*.csv",
    "selfcheck/*.py",
]
_TEMPLATES = {
    "README.md": "README.md.jinja",
    "pyproject.toml": "pyproject.toml.jinja",
    "constraints.txt": "constraints.txt.jinja",
    ".gitignore": "gitignore.jinja",
    ".gitattributes": "gitattributes.jinja",
    ".github/workflows/check.yml": "check.yml.jinja",
    f"{PUBLISHED_FOLDER}/README.md": "credits.md.jinja",
}


def scaffold(url: str) -> dict[str, bytes]:
    libraries = environment.installed()
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    facts = {
        "url": url,
        "libraries": environment.LIBRARIES,
        "versions": {name: library.version for name, library in libraries.items()},
        "python": environment.oldest_python(libraries),
        "credits": datasets.credits(),
    }
    files = {
        name: templates.get_template(template).render(facts).encode()
        for name, template in _TEMPLATES.items()
    }
    for pattern in _STUDENT_HALF:
        for path in _PACKAGE.glob(pattern):
            files[path.relative_to(_PACKAGE.parent).as_posix()] = path.read_bytes()
    for script in ("start.py", "update.py"):
        files[script] = (_HERE / "templates" / script).read_bytes()
    return files


def data_files(names: list[str], root: Path) -> dict[str, bytes]:
    """The sets that would otherwise be downloaded. The rest come with the package."""
    files = {}
    for name in names:
        data_set = datasets.CATALOGUE[name]
        file = datasets.locate(name, root)
        if file is None:
            raise CourseError(f"The {name} data is not here. Run `course data`, then publish.")
        if data_set.url:
            files[f"{PUBLISHED_FOLDER}/{data_set.file}"] = file.read_bytes()
    return files
