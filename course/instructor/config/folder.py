"""A course folder: where nbgrader keeps each thing, and which assignment a name means."""

import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import unquote

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from traitlets.config.loader import (
    Config,
    JSONFileConfigLoader,
    LazyConfigValue,
    PyFileConfigLoader,
)

from course.errors import CourseError
from course.instructor.config import SETTINGS_FILE
from course.instructor.config.limits import Limits
from course.notebook import KEYS_FOLDER

if TYPE_CHECKING:
    from course.instructor.config.settings import Settings

CONFIG_FILE = "nbgrader_config.py"
STEPS = ("source", "release", "submitted", "autograded", "feedback")
# What tells nbgrader to leave out a folder named private, in any case or in lower case.
PRIVATE_PATTERNS = ("[Pp][Rr][Ii][Vv][Aa][Tt][Ee]", "private")
_SQLITE = "sqlite:///"
_PATIENCE = 3600


class CourseFolder:
    """Paths follow nbgrader's configuration, so any nbgrader course is one of these."""

    def __init__(self, path: Path, config: Config | None = None) -> None:
        self.config = _read_config(path) if config is None else config
        self.root = (path / self.option("CourseDirectory", "root", ".")).resolve()
        self.config.CourseDirectory.root = str(self.root)
        self.ignored: list[str] = self.option(
            "CourseDirectory", "ignore", [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
        )
        # These are for nbgrader's own generation. A student's folder may have such a name.
        self.ignored = [each for each in self.ignored if each not in PRIVATE_PATTERNS]
        self.keys = self.root / KEYS_FOLDER
        self._lock = FileLock(self.root / ".course.lock")

    @classmethod
    def here(cls) -> Self:
        """The course folder that the working folder is, or lies in."""
        start = Path.cwd()
        for path in (start, *start.parents):
            if (path / CONFIG_FILE).is_file() or (path / "source").is_dir():
                return cls(path)
        if (named := cls(start)).root != start.resolve():
            return named
        raise CourseError(
            f"{start} is not a course folder: it has no source/ and no {CONFIG_FILE}. "
            "Change to one, or start one with `course init DIR`."
        )

    @cached_property
    def settings(self) -> "Settings":
        # This loads pydantic, which would be a quarter of the time of `course --help`.
        from course.instructor.config.settings import read_settings

        timeout = self.option("ExecutePreprocessor", "timeout", Limits.cell_seconds)
        timeout = self.option("Execute", "timeout", timeout)
        # nbgrader may be told to wait for ever, but one endless loop must not hold up a class.
        return read_settings(self.root, timeout if timeout and timeout > 0 else _PATIENCE)

    @property
    def database(self) -> Path:
        """Worked out as a path, since an address cannot hold every folder's name."""
        url = self.option("CourseDirectory", "db_url", "") or f"{_SQLITE}gradebook.db"
        if not url.startswith(_SQLITE):
            raise CourseError("`course` needs an SQLite gradebook. Change CourseDirectory.db_url.")
        return self.root / unquote(url.removeprefix(_SQLITE).partition("?")[0])

    def option(self, section: str, name: str, default: Any) -> Any:
        """A setting of nbgrader's, which a file may give whole or as `.append(...)`."""
        value = self.config[section].get(name, default)
        return value.get_value(default) if isinstance(value, LazyConfigValue) else value

    def refuse_inside(self, target: Path) -> None:
        """What lies in one of nbgrader's steps would be released, collected or graded."""
        for step in STEPS:
            if target.resolve().is_relative_to(self.step(step).resolve()):
                raise CourseError(
                    f"{target} is inside the course's {step}/. Name a folder outside."
                )

    def step(self, step: str) -> Path:
        """The top folder of a step: source, release, submitted, autograded or feedback."""
        return self.root / self.option("CourseDirectory", f"{step}_directory", step)

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """The folder of one assignment, and of one student, at a step."""
        structure = self.option(
            "CourseDirectory", "directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}"
        )
        return self.root / structure.format(
            nbgrader_step=self.step(step), student_id=student, assignment_id=assignment
        )

    def notebooks(self, assignment: str) -> list[Path]:
        return sorted(self.path("source", assignment).glob("[!.]*.ipynb"))

    def assignments(self) -> list[str]:
        """Every folder of source/ that holds a notebook, `lectures` included."""
        names = (path.name for path in self.step("source").glob("[!.]*"))
        return sorted(name for name in names if self.notebooks(name))

    def assignment(self, name: str) -> str:
        """The assignment that a name, or a unique prefix of it, stands for."""
        names = self.assignments()
        name = name.rstrip("/")
        if name in names:
            return name
        matches = [each for each in names if each.casefold().startswith(name.casefold())]
        if len(matches) == 1:
            return matches[0]
        problem = "fits several assignments" if matches else "is not an assignment"
        choices = ", ".join(matches or names) or "none; put a notebook in source/<name>/"
        raise CourseError(f"'{name}' {problem}. Choose from: {choices}.")

    def teamwork(self, strictly: bool) -> set[str]:
        """What `teams` names: "project" covers project-report, and "hw1" does not cover hw10.

        A class without teams may well have no project, so only `strictly` is that an error.
        """
        names, found = self.assignments() if self.settings.teams else [], set()
        for word in self.settings.teams:
            start = re.compile(rf"{re.escape(word.rstrip('/'))}(?![^\W_])", re.IGNORECASE)
            try:
                found |= set(filter(start.match, names)) or {self.assignment(word)}
            except CourseError as error:
                if strictly:
                    raise CourseError(f"{SETTINGS_FILE}: in teams, {error}") from None
        return found

    def table(self, heading: str) -> dict[str, Any]:
        """A table of `course.toml`, by the full name of each assignment that it names."""
        named: dict[str, str] = {}
        entries = getattr(self.settings, heading)
        for key in entries:
            try:
                name = self.assignment(key)
            except CourseError as error:
                raise CourseError(f"{SETTINGS_FILE}: in [{heading}], {error}") from None
            if named.setdefault(name, key) != key:
                raise CourseError(
                    f"{SETTINGS_FILE}: in [{heading}], '{named[name]}' and '{key}' both mean "
                    f"{name}. Keep one."
                )
        return {name: entries[key] for name, key in named.items()}

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other `course` commands from writing to this folder. May be nested."""
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise CourseError(
                f"Another `course` command is working in {self.root}. "
                "Wait for it to finish, then run this one again."
            ) from None
        try:
            yield
        finally:
            self._lock.release()


def _read_config(path: Path) -> Config:
    """The files that nbgrader reads when it is run in this folder. A later one outranks."""
    shared = [Path(each) for each in reversed(jupyter_config_path())]
    stems = [each / stem for stem in ("jupyter_config", "nbgrader_config") for each in shared]
    config = Config()
    for stem in (*stems, path.resolve() / "nbgrader_config"):
        for ending, loader in ((".py", PyFileConfigLoader), (".json", JSONFileConfigLoader)):
            if (file := stem.with_suffix(ending)).is_file():
                try:
                    with chdir(path):
                        config.merge(loader(str(file)).load_config())
                except Exception as error:
                    raise CourseError(f"{file} cannot be run: {error!r}. Fix it.") from error
    return config
