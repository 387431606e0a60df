"""Sorts a source's files into parcels, by the names that each LMS gives them."""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from course.instructor.collect.history import Evidence
from course.instructor.collect.parcel import Channel, Member, Parcel, Sender
from course.instructor.collect.sources import member_path

ATTEMPT_TIME = "%Y-%m-%d-%H-%M-%S"
# In order of precedence, since a student's own file name may look like anything.
PATTERNS = {
    Channel.MOODLE: re.compile(
        r"(?P<name>[^/]*?)_(?P<key>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
    ),
    Channel.BLACKBOARD: re.compile(
        r"(?P<key>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
    ),
    Channel.CANVAS: re.compile(
        r"(?P<name>[^/]*?)_(?P<late>(?:LATE|late)_)?(?P<key>\d+)_\d+_(?P<file>[^/]+)"
    ),
}


def readings(members: list[Member], origin: str) -> list[tuple[list[Parcel], list[Member]]]:
    """The ways to read a source, as parcels and the files in none: likeliest first.

    A zip of a folder puts that folder before every name, so each wrapper is tried without.
    """
    found = [_by_lms(members, origin) or _by_top_name(members, origin)]
    tops = {member.path.parts[0] for member in members if len(member.path.parts) > 1}
    if len(tops) == 1:
        inside = [member for member in members if len(member.path.parts) > 1]
        beside = [member for member in members if len(member.path.parts) <= 1]
        unwrapped = [replace(each, path=PurePosixPath(*each.path.parts[1:])) for each in inside]
        found += [(parcels, rest + beside) for parcels, rest in readings(unwrapped, origin)]
    return found


def _by_lms(members: list[Member], origin: str) -> tuple[list[Parcel], list[Member]] | None:
    votes = Counter(
        next((channel for channel, each in PATTERNS.items() if each.fullmatch(name)), None)
        for name in (str(member.path) for member in members)
    )
    channel = max(PATTERNS, key=lambda each: votes[each])
    # A few such names among many others are a coincidence.
    if not votes[channel] or 3 * votes[channel] < len(members):
        return None
    parcels: dict[tuple[str, str], Parcel] = {}
    rest = []
    for member in members:
        found = PATTERNS[channel].fullmatch(str(member.path))
        parts = found.groupdict() if found else {}
        try:
            time = datetime.strptime(parts["time"], ATTEMPT_TIME) if "time" in parts else None
        except ValueError:
            parts = {}
        if not parts:
            rest.append(member)
        elif parts["file"] and parts.get("name") != "studenttest":
            sender = Sender(channel, parts["key"], parts.get("name", ""))
            parcel = parcels.setdefault((sender.key, str(time)), Parcel(sender, origin, time=time))
            if time:
                parcel.evidence = Evidence.STATED
            elif channel is Channel.CANVAS and parcel.evidence is not Evidence.MARKED_LATE:
                parcel.evidence = Evidence.MARKED_LATE if parts["late"] else Evidence.MARKED_ON_TIME
            path, refusal = member_path(parts["file"])
            parcel.members.append(replace(member, path=path, refusal=member.refusal or refusal))
    return [parcels[key] for key in sorted(parcels)], rest


def _by_top_name(members: list[Member], origin: str) -> tuple[list[Parcel], list[Member]]:
    """A subfolder, a notebook or a zip for each student."""
    parcels: dict[str, Parcel] = {}
    rest = []
    for member in members:
        path = member.path
        if len(path.parts) > 1 and path.parts[0] not in ("/", ".."):
            key, path = path.parts[0], PurePosixPath(*path.parts[1:])
        elif len(path.parts) == 1 and path.suffix.lower() in (".ipynb", ".zip"):
            key = path.stem
        else:
            rest.append(member)
            continue
        parcel = parcels.setdefault(key, Parcel(Sender(Channel.FOLDER, key), origin))
        parcel.members.append(replace(member, path=path))
    return list(parcels.values()), rest
