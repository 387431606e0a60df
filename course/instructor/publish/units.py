"""Which notebooks a publication or a site holds. A unit is a homework and its lecture."""

import re
from pathlib import Path

from course.errors import CourseError
from course.instructor.assignment.source import LECTURES, Assignment, read_assignment
from course.instructor.config import SETTINGS_FILE
from course.instructor.config.folder import CourseFolder
from course.instructor.config.spelling import suggestion


def choose(folder: CourseFolder, names: list[str], published: set[str]) -> list[Assignment]:
    """Of the lectures, only those that go with it. What is already out is always included."""
    asked = [folder.assignment(name) for name in names]
    if not asked and not published:
        asked = folder.assignments()
    lectures = {
        stem for name in asked if LECTURES not in asked for stem in lectures_of(folder, name)
    }
    chosen = []
    for assignment in folder.assignments():
        notebooks = [
            path
            for path in folder.notebooks(assignment)
            if assignment in asked
            or f"{assignment}/{path.name}" in published
            or (assignment == LECTURES and path.stem in lectures)
        ]
        if notebooks:
            chosen.append(
                read_assignment(folder, assignment, notebooks if assignment == LECTURES else None)
            )
    if not chosen:
        raise CourseError(f"There is nothing to publish: {folder.step('source')} has no notebook.")
    return chosen


def lectures_of(folder: CourseFolder, homework: str) -> list[str]:
    """Those that course.toml gives it, or else those that share its number or its topic."""
    stems = [path.stem for path in folder.notebooks(LECTURES)]
    if (listed := folder.table("lectures").get(homework)) is not None:
        for stem in listed:
            if stem not in stems:
                raise CourseError(
                    f"{SETTINGS_FILE}: in [lectures], '{stem}' is not a notebook of "
                    f"source/{LECTURES}/.{suggestion(stem, stems)}"
                )
        return listed
    number, topic = _parts(homework)
    by_number = [stem for stem in stems if number and stem.partition("-")[0] == number]
    by_topic = [stem for stem in stems if topic and stem.partition("-")[2] == topic]
    if set(by_number) & set(by_topic) or not by_number:
        return by_number or by_topic
    others = {_parts(name)[1] for name in folder.assignments()} - {""}
    if by_topic or any(stem.partition("-")[2] in others for stem in by_number):
        raise CourseError(
            f"{homework} has the number of the lecture {by_number[0]}, but not its topic. Say "
            f"which lecture goes with it in {SETTINGS_FILE}, under the heading [lectures], as in "
            f'"{homework}" = ["{(by_topic or by_number)[0]}"]. An empty list means none.'
        )
    return by_number


def without_lecture(folder: CourseFolder, names: list[str]) -> list[str]:
    """A line for each of these homeworks that has no lecture, where that may be an oversight."""
    asked = [folder.assignment(name) for name in names]
    if LECTURES in asked or not folder.notebooks(LECTURES):
        return []
    return [
        f"No lecture goes with {name}. If one should, name it under [lectures] in {SETTINGS_FILE}."
        for name in asked
        if name not in folder.table("lectures") and not lectures_of(folder, name)
    ]


def _parts(homework: str) -> tuple[str, str]:
    """The number and the topic in a name such as hw5-tips."""
    number = re.match(r"hw(\d+)", homework)
    return number[1] if number else "", homework.partition("-")[2]


def titles(chosen: list[Assignment]) -> list[str]:
    lectures = [f"lecture {stem}" for x in chosen if x.name == LECTURES for stem in x.sources]
    return [each.name for each in chosen if each.name != LECTURES] + lectures


def refuse_as_target(folder: CourseFolder, target: Path) -> None:
    folder.refuse_inside(target)
    word = str(target).casefold()
    names = [name for name in folder.assignments() if name.casefold().startswith(word)]
    if names and not any(target.glob("*")):
        raise CourseError(
            f"The first word names the folder to write, and '{target}' looks like the assignment "
            f"{names[0]}. Put a folder before it, as in `../students {target}` or `site {target}`."
        )
