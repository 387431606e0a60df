"""Sets up a sandbox for a course's assignments, from what their source notebooks use."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from course import datasets
from course.instructor.config.folder import CONFIG_FILE, CourseFolder
from course.instructor.sandbox.pool import Sandbox

_STEPS = ("source", "release", "submitted", "autograded", "feedback", "solution")
_DATA = re.compile(r"""(?:datasets\.(?:load|path)|\bdata)\(\s*(?:name\s*=\s*)?["']([\w-]+)["']""")
_IMPORT = re.compile(r"^[ \t]*import[ \t]+([\w., \t]+)", re.MULTILINE)
_FROM_IMPORT = re.compile(r"^[ \t]*from[ \t]+(\w[\w.]*)[ \t]+import\b(\s*\([^)]*|.*)", re.MULTILINE)
# Calls that import a library behind the notebook's back.
_IMPLIED = {
    r"\btrendline\s*=": "statsmodels.api",
    r"\.(plot|hist)\b[.(]|%matplotlib": "matplotlib.pyplot",
}


def open_sandbox(
    folder: CourseFolder,
    assignment_names: list[str],
    workers: int | None = None,
    confined: bool = True,
) -> Sandbox:
    notebooks = [path for name in assignment_names for path in folder.notebooks(name)]
    located = {
        name: path for name in datasets.NAMES if (path := datasets.locate(name, folder.root))
    }
    return Sandbox(
        limits=folder.settings.limits,
        workers=workers,
        imports=_imports_used(notebooks),
        data={name: located[name] for name in data_used(notebooks) if name in located},
        spare_data=located,
        secret=_private_paths(folder),
        confined=confined,
    )


def data_used(notebook_paths: Iterable[Path]) -> list[str]:
    """The names of the course's data sets that these notebooks ask for."""
    return sorted(set(_DATA.findall(_code(notebook_paths))) & set(datasets.NAMES))


def _imports_used(notebooks: list[Path]) -> list[str]:
    """What may be a module that the notebooks import, less the modules that lie beside them."""
    code = _code(notebooks)
    names = [name for line in _IMPORT.findall(code) for name in _listed(line)]
    for package, members in _FROM_IMPORT.findall(code):
        names += [package, *(f"{package}.{member}" for member in _listed(members))]
    names += [name for pattern, name in _IMPLIED.items() if re.search(pattern, code)]
    beside = [file for notebook in notebooks for file in notebook.parent.iterdir()]
    local = {file.stem for file in beside if file.suffix == ".py" or any(file.glob("*.py"))}
    return [name for name in dict.fromkeys(names) if name.partition(".")[0] not in local]


def _listed(names: str) -> list[str]:
    return re.findall(r"(?:^|,)[\s(]*([\w.]+)", names)


def _code(notebooks: Iterable[Path]) -> str:
    sources = []
    for path in notebooks:
        try:
            cells = json.loads(path.read_bytes())["cells"]
            sources += ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        except (OSError, ValueError, KeyError, TypeError):
            continue  # The step that reads the notebook in earnest says what is wrong with it.
    return "\n".join(sources)


def _private_paths(folder: CourseFolder) -> list[Path]:
    database = folder.config.CourseDirectory.get("db_url", "").removeprefix("sqlite:///")
    names = (database or "gradebook.db", CONFIG_FILE, "course.toml", "attempts", ".git")
    steps = map(folder.step, _STEPS)
    return [folder.root, folder.keys, *steps, *(folder.root / name for name in names)]
