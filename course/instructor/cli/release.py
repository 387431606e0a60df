"""The commands that start a course folder and release its notebooks."""

from pathlib import Path
from typing import Annotated

import typer

from course.console import console

commands = typer.Typer()


@commands.command()
def init(directory: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Start a course folder that holds all the units.

    Example: course init regression-2027
    """
    from course.instructor.starter import bundled_course, copy_course

    copy_course(bundled_course(), directory)
    console.print(f"Started a course in {directory}. It holds the solutions, so keep it private.")
    console.print("Next, in that folder: `course data`, then `course release`.")


@commands.command()
def release(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[HW]...", help="Names or prefixes. The default is all of source/."),
    ] = None,
) -> None:
    """Make the students' notebooks in release/, and record the answer keys.

    Example: course release hw2
    """
    from course.instructor.config.folder import CourseFolder
    from course.instructor.release.step import release_all

    folder = CourseFolder.here()
    chosen = [folder.assignment(name) for name in names or folder.assignments()]
    for line in release_all(folder, chosen):
        console.print(line)
