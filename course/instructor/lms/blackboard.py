"""Blackboard: the names in its zip, which give a username and the attempt's time."""

import re
from datetime import datetime

from course.instructor.gradebook.attempts import Evidence
from course.instructor.lms.parcel import Candidates, Channel, Directory, Member, Parcel, Sender

CHANNEL = Channel.BLACKBOARD
ZIP_NAME = re.compile(
    r"(?P<key>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)


def parcel_for(name: re.Match[str], member: Member, origin: str) -> Parcel | None:
    time = datetime.strptime(name["time"], "%Y-%m-%d-%H-%M-%S")
    parcel = Parcel(Sender(CHANNEL, name["key"]), origin, evidence=Evidence.STATED, time=time)
    return parcel if name["file"] else None  # The other file is a receipt.


def candidates(sender: Sender, directory: Directory, shared_start: int) -> Candidates:
    """Both the title and the username may hold underscores. All names start with the title."""
    cuts = (at.end() for at in re.finditer("_", sender.key) if at.end() <= shared_start)
    return [student for cut in cuts for student in directory.known_as(sender.key[cut:])], True
