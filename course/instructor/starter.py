"""Copies a course's teaching material, without its class, into a new folder."""

import shutil
from pathlib import Path

from course.errors import CourseError
from course.instructor.config import SETTINGS_FILE
from course.instructor.config.folder import CONFIG_FILE

SETTINGS = (CONFIG_FILE, SETTINGS_FILE, ".gitignore", "autograded/README.md")
MATERIAL = ("source", "release", *SETTINGS)


def bundled_course() -> Path:
    """The course that comes with the package: inside a wheel, or the checkout around it."""
    here = Path(__file__).parent
    return here / "template" if (here / "template").is_dir() else here.parent.parent


def copy_course(origin: Path, target: Path, material: tuple[str, ...] = MATERIAL) -> None:
    if target.exists() and (
        not target.is_dir() or any(path.name != ".git" for path in target.iterdir())
    ):
        raise CourseError(f"{target} is not an empty folder. Choose a new name.")
    litter = shutil.ignore_patterns(".ipynb_checkpoints", "__pycache__")
    for name in material:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        if (origin / name).is_dir():
            shutil.copytree(origin / name, target / name, ignore=litter)
        elif (origin / name).is_file():
            shutil.copyfile(origin / name, target / name)
    (target / "source").mkdir(exist_ok=True)
