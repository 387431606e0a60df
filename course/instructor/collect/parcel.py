"""Work as it arrives, before it is known whose it is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import PurePosixPath

from course.instructor.collect.history import Evidence


class Channel(StrEnum):
    CANVAS = "Canvas zip"
    MOODLE = "Moodle zip"
    BLACKBOARD = "Blackboard zip"
    FOLDER = "folder or file per student"
    GIT = "git repositories"


LMS = (Channel.CANVAS, Channel.MOODLE, Channel.BLACKBOARD)


class Unusable(Exception):
    """One file or repository cannot be taken. The message says why; collection goes on."""


@dataclass(frozen=True)
class Member:
    """A file of an archive, a folder or a commit, not yet read."""

    # Its full name in the place that it came from, for messages.
    label: str
    path: PurePosixPath
    size: int
    read: Callable[[], bytes]
    # Why it must not be read, if it must not.
    refusal: str = ""


@dataclass(frozen=True)
class Sender:
    channel: Channel
    # The LMS's id or username for the student, or the name of a folder or file.
    key: str
    name: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.key})" if self.name else self.key


@dataclass
class Parcel:
    """One attempt by one sender."""

    sender: Sender
    origin: str
    members: list[Member] = field(default_factory=list)
    evidence: Evidence = Evidence.COLLECTION
    # The LMS's time for it, if it gives one.
    time: datetime | None = None
