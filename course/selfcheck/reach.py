"""Notices a notebook using what will not be there when it is graded: other files, the network."""

import os
import re
import site
import sys
import traceback
from pathlib import Path
from typing import Any

from course import datasets

_DATA_SUFFIXES = {".csv", ".tsv", ".xls", ".xlsx", ".parquet", ".feather", ".npy", ".npz", ".pkl"}


class Watch:
    """An audit hook. Libraries read fonts and settings, so a file counts if it is the student's:
    the notebook names it, or it holds data or a module."""

    def __init__(self, code: str) -> None:
        self.found: list[str] = []
        self._code = code
        self._folder = Path.cwd().resolve()
        package = str(Path(datasets.__file__).parents[1])
        libraries = [sys.prefix, sys.base_prefix, site.getusersitepackages(), package]
        libraries += site.getsitepackages()
        self._libraries = [Path(each).resolve() for each in libraries]
        self._allowed = {str(datasets.locate(name, self._folder)) for name in datasets.NAMES}
        self._written: set[Path] = set()

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            finding = self._opened(os.fsdecode(arguments[0]), flags=arguments[2])
        elif event == "socket.getaddrinfo" and arguments[0]:
            finding = (
                f"connects to {arguments[0]}, and grading has no network. "
                "Save the data in the notebook's folder and read it from there."
            )
        else:
            return
        if finding and finding not in self.found and not _asked_by_datasets():
            self.found.append(finding)

    def _opened(self, given: str, flags: int) -> str:
        if any(given.startswith(f"{library}{os.sep}") for library in self._libraries):
            return ""
        path = Path(given).resolve()
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
        typed_in_full = Path(given).is_absolute() and self._is_typed(given)
        if path.is_relative_to(self._folder):
            if typed_in_full:
                short = path.relative_to(self._folder).as_posix()
                return f'opens {given}, a path that only your computer has. Write "{short}".'
            return ""
        if not typed_in_full and (path in self._written or given in self._allowed):
            return ""
        if any(map(path.is_relative_to, self._libraries)) or not path.is_file():
            return ""
        module = re.escape(path.name.partition(".")[0])
        imports = path.suffix in (".py", ".pyc") and re.search(
            rf"^\s*(import|from) {module}\b", self._code, re.MULTILINE
        )
        named = self._is_typed(given) or (path.suffix and self._is_typed(path.name))
        if imports or named or path.suffix.lower() in _DATA_SUFFIXES:
            return (
                f"opens {path}, which is outside the notebook's folder and is not handed in. "
                "Copy it beside the notebook, or use `datasets.load` for the course's data."
            )
        return ""

    def _is_typed(self, name: str) -> bool:
        """Whether a string in the notebook ends in this name. Windows paths double backslashes."""
        code = self._code.replace("\\\\", "\\")
        return re.search(rf"""["'/\\]{re.escape(name)}["']""", code) is not None


def _asked_by_datasets() -> bool:
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    return any(module.startswith("course.datasets") for module in modules)
