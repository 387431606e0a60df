"""Which notebooks a publication or a site holds. A unit is a homework and its lecture."""

import re
from pathlib import Path

from course.errors import CourseError
from course.instructor.assignment.source import LECTURES, Assignment, read_assignment
from course.instructor.config.folder import CourseFolder


def choose(folder: CourseFolder, names: list[str], published: set[str]) -> list[Assignment]:
    """Of the lectures, only those that go with it. What is already out is always included."""
    asked = [folder.assignment(name) for name in names]
    if not asked and not published:
        asked = folder.assignments()
    numbers = {match[1] for name in asked if (match := re.match(r"hw(\d+)", name))}
    chosen = []
    for assignment in folder.assignments():
        notebooks = [
            path
            for path in folder.notebooks(assignment)
            if assignment in asked
            or f"{assignment}/{path.name}" in published
            or (assignment == LECTURES and path.stem.partition("-")[0] in numbers)
        ]
        if notebooks:
            chosen.append(
                read_assignment(folder, assignment, notebooks if assignment == LECTURES else None)
            )
    if not chosen:
        raise CourseError(f"There is nothing to publish: {folder.step('source')} has no notebook.")
    return chosen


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
