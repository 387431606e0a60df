"""The record of a student's attempts: attempts/<student>/<assignment>/attempts.json."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.files import write_whole


class Evidence(StrEnum):
    """What an attempt's time rests on."""

    COLLECTION = "time of collection"
    STATED = "stated time"
    WORKSHEET = "time in the Moodle worksheet"
    MARKED_ON_TIME = "not marked late by Canvas"
    MARKED_LATE = "marked late by Canvas"


@dataclass
class Attempt:
    digest: str
    # The archive, folder or commit that it came from.
    origin: str
    collected: datetime
    evidence: Evidence
    # The work existed by then. An LMS prints no zone, so its times have none here.
    time: datetime
    # What its timestamp.txt says, which is how the gradebook knows it.
    stamp: datetime


def attempts_folder(folder: CourseFolder, assignment: str, student: str) -> Path:
    return folder.root / "attempts" / student / assignment


def read_history(place: Path) -> list[Attempt]:
    """The attempts in an attempts folder. The files of the first are in 1/, and so on."""
    file = place / "attempts.json"
    if not file.is_file():
        return []
    try:
        return [
            Attempt(
                entry["digest"],
                entry["origin"],
                datetime.fromisoformat(entry["collected"]),
                Evidence(entry["evidence"]),
                datetime.fromisoformat(entry["time"]),
                datetime.fromisoformat(entry["stamp"]),
            )
            for entry in json.loads(file.read_bytes())
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{file} is damaged ({error}). Restore it from a backup.") from None


def write_history(place: Path, attempts: list[Attempt]) -> None:
    entries = [asdict(attempt) for attempt in attempts]
    write_whole(place / "attempts.json", json.dumps(entries, indent=1, default=str).encode())
