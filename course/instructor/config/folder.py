"""A course folder: where nbgrader keeps each thing, and which assignment a name means."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import FileLock, Timeout
from traitlets.config import Config, PyFileConfigLoader

from course.errors import CourseError
from course.instructor.config.settings import Settings, read_settings

if TYPE_CHECKING:
    from nbgrader.coursedir import CourseDirectory

CONFIG_FILE = "nbgrader_config.py"


class CourseFolder:
    """Paths follow the folder's `nbgrader_config.py`, so any nbgrader course is one of these."""

    def __init__(self, path: Path, config: Config | None = None) -> None:
        self.config = _read_config(path) if config is None else config
        self.root = (path / self._option("root", ".")).resolve()
        self.config.CourseDirectory.root = str(self.root)
        self.keys = self.root / ".keys"
        self._lock = FileLock(self.root / ".course.lock")

    @classmethod
    def here(cls) -> Self:
        """The course folder that the working folder is, or lies in."""
        start = Path.cwd()
        for path in (start, *start.parents):
            if (path / CONFIG_FILE).is_file() or (path / "source").is_dir():
                return cls(path)
        raise CourseError(
            f"{start} is not a course folder: it has no source/ and no {CONFIG_FILE}. "
            "Change to one, or start one with `course init DIR`."
        )

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.root)

    @cached_property
    def coursedir(self) -> "CourseDirectory":
        """nbgrader's view of the folder. Importing nbgrader takes seconds, so this waits."""
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config)

    def step(self, step: str) -> Path:
        """The top folder of a step: source, release, submitted, autograded or feedback."""
        return self.root / self._option(f"{step}_directory", step)

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """The folder of one assignment, and of one student, at a step."""
        structure = self._option(
            "directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}"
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

    def _option(self, name: str, default: str) -> str:
        return str(self.config.CourseDirectory.get(name, default))


def _read_config(path: Path) -> Config:
    file = path / CONFIG_FILE
    if not file.is_file():
        return Config()
    try:
        return PyFileConfigLoader(str(file)).load_config()
    except Exception as error:
        raise CourseError(f"{file} cannot be run: {error!r}. Fix it and try again.") from error
