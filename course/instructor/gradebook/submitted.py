"""What lies in submitted/: who handed in, and which of their files may be read."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatch
from pathlib import Path

from nbgrader.utils import parse_utc

from course.instructor.config.folder import CourseFolder

MB = 2**20
TIMESTAMP = "timestamp.txt"
_LITTER = (".git", ".venv", "__MACOSX", "._*", ".DS_Store")


@dataclass
class Inventory:
    """One student's folder. Links, special files and files past the limits are never opened."""

    files: dict[str, Path] = field(default_factory=dict)
    # Why each of the others is left out, by relative name.
    refused: dict[str, str] = field(default_factory=dict)
    # Of all but the timestamp.
    digest: str = ""
    timestamp: datetime | None = None


def is_notebook(name: str) -> bool:
    """Browsers and mail programs add endings, as in `hw.ipynb.txt`."""
    return ".ipynb" in [ending.casefold()[:6] for ending in Path(name).suffixes]


def submitters(folder: CourseFolder, assignment: str) -> list[str]:
    parts = folder.path("submitted", assignment, "\0").parts
    depth = next(depth for depth, part in enumerate(parts) if "\0" in part)
    before, after = parts[depth].split("\0")
    paths = Path(*parts[:depth]).glob("[!.]*")
    names = {path.name.removeprefix(before).removesuffix(after) for path in paths}
    names -= set(folder.coursedir.student_id_exclude.split(","))
    return sorted(
        name for name in names if os.path.lexists(folder.path("submitted", assignment, name))
    )


def take_inventory(folder: CourseFolder, assignment: str, student: str) -> Inventory:
    limits = folder.settings.limits
    top, step = folder.path("submitted", assignment, student), folder.step("submitted")
    found = Inventory()
    digest = hashlib.sha256()
    room = limits.disk_mb * MB
    if top.resolve() != step.resolve() / top.relative_to(step) or not top.is_dir():
        found.refused[top.name] = "is a link or a file, where a folder should be"
        return found
    entries = _walk(top, [*folder.coursedir.ignore, *_LITTER])
    for count, path in enumerate(entries):
        name = os.fsencode(path.relative_to(top).as_posix()).decode(errors="replace")
        if count >= limits.files:
            found.refused[name] = f"and all after it are past the limit of {limits.files} files"
            break
        try:
            size = path.lstat().st_size
            if path.is_symlink() or not path.is_file():
                found.refused[name] = "is a link or a special file, or cannot be opened"
            elif is_notebook(name) and size > limits.notebook_mb * MB:
                found.refused[name] = f"is larger than the limit of {limits.notebook_mb:g} MB"
            elif size > room:
                found.refused[name] = f"takes the submission past the limit of {limits.disk_mb} MB"
            elif name == TIMESTAMP:
                _read_timestamp(path, found)
            else:
                with path.open("rb") as file:
                    digest.update(f"{name}\0".encode())
                    digest.update(hashlib.file_digest(file, "sha256").digest())
                found.files[name] = path
                room -= size
        except OSError as error:
            found.refused[name] = f"cannot be opened ({error.strerror})"
    digest.update(repr(found.refused).encode())
    found.digest = digest.hexdigest()
    return found


def _read_timestamp(path: Path, found: Inventory) -> None:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(200).strip()
    try:
        found.timestamp = parse_utc(text) if text else None
        found.files[TIMESTAMP] = path
    except (ValueError, OverflowError):
        found.refused[TIMESTAMP] = "holds no date"


def _walk(top: Path, ignore: list[str]) -> Iterator[Path]:
    """All but the folders that can be listed: the nearest first, and notebooks before the rest."""
    folders = [top]
    for each in folders:
        try:
            paths = sorted(each.iterdir(), key=lambda path: (not is_notebook(path.name), path.name))
        except OSError:
            yield each
            continue
        for path in paths:
            if any(fnmatch(path.name, pattern) for pattern in ignore):
                continue
            if os.path.isdir(path) and not path.is_symlink():  # noqa: PTH112  It never raises.
                folders.append(path)
            else:
                yield path
