"""What lies in submitted/: who handed in, and which of their files may be read."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path

from dateutil import parser, tz

from course.instructor.config.folder import CourseFolder
from course.instructor.config.limits import MB, Limits
from course.notebook.cells import is_notebook

TIMESTAMP = "timestamp.txt"
# `nbgrader release_feedback` finds a page's submission by these.
RECEIPTS = (TIMESTAMP, "submission_secret.txt")
# What editors, operating systems and tools leave beside a student's work, besides hidden files.
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "node_modules", "venv"}


@dataclass
class Inventory:
    """One student's folder. Links, special files and files past the limits are never opened."""

    files: dict[str, Path] = field(default_factory=dict)
    # Why each of the others is left out, by relative name.
    refused: dict[str, str] = field(default_factory=dict)
    # Of all but the timestamp.
    digest: str = ""
    timestamp: datetime | None = None


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or (name.startswith(".") and name != "..")


def submitters(folder: CourseFolder, assignment: str) -> list[str]:
    parts = folder.path("submitted", assignment, "\0").parts
    depth = next(depth for depth, part in enumerate(parts) if "\0" in part)
    before, after = parts[depth].split("\0")
    paths = Path(*parts[:depth]).glob("[!.]*")
    names = {path.name.removeprefix(before).removesuffix(after) for path in paths}
    names -= set(folder.option("CourseDirectory", "student_id_exclude", "").split(","))
    return sorted(
        name for name in names if os.path.lexists(folder.path("submitted", assignment, name))
    )


def submitted_files(folder: CourseFolder, assignment: str, student: str) -> Inventory:
    top, step = folder.path("submitted", assignment, student), folder.step("submitted")
    if top.resolve() != step.resolve() / top.relative_to(step) or not top.is_dir():
        return Inventory(refused={top.name: "is a link or a file, where a folder should be"})
    return take_inventory(top, folder.settings.limits, folder.ignored)


def take_inventory(top: Path, limits: Limits, ignore: Sequence[str] = ()) -> Inventory:
    found = Inventory()
    digest = hashlib.sha256()
    room = limits.disk_mb * MB
    for count, path in enumerate(walk(top, ignore)):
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


def _parse_time(text: str) -> datetime:
    """As nbgrader reads it: a time without a zone is in UTC, and a zone may be a name."""
    moment = parser.parse(
        text, tzinfos=lambda name, offset: offset if offset or not name else tz.gettz(name)
    )
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)


def _read_timestamp(path: Path, found: Inventory) -> None:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(200).strip()
    try:
        found.timestamp = _parse_time(text) if text else None
        found.files[TIMESTAMP] = path
    except (ValueError, OverflowError):
        found.refused[TIMESTAMP] = "holds no date"


def walk(top: Path, ignore: Sequence[str] = ()) -> Iterator[Path]:
    """All but the folders that can be listed: the nearest first, and notebooks before the rest."""
    folders = [top]
    for each in folders:
        try:
            paths = sorted(each.iterdir(), key=lambda path: (not is_notebook(path.name), path.name))
        except OSError:
            yield each
            continue
        for path in paths:
            if is_clutter(path.name) or any(fnmatch(path.name, pattern) for pattern in ignore):
                continue
            if os.path.isdir(path) and not path.is_symlink():  # noqa: PTH112  It never raises.
                folders.append(path)
            else:
                yield path
