"""The commands that students have."""

from pathlib import Path
from typing import Annotated

import typer

from course.console import console, new_app, run
from course.errors import CourseError

commands = typer.Typer()


@commands.command()
def data(
    folder: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="DIR", help="Copy the files from here instead of downloading them."
        ),
    ] = None,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Make this course folder use invented data.")
    ] = False,
) -> None:
    """Get the data sets and list their state.

    Example: course data --from ~/Downloads
    """
    from course import datasets
    from course.datasets import status

    here = Path.cwd()
    if simulated and folder:
        raise CourseError("--from gets the real data and --simulated invents it. Choose one.")
    failures = []
    if simulated:
        status.simulate_course(here)
    else:
        failures = status.get_missing(here, folder)
    for name, data_set in datasets.CATALOGUE.items():
        console.print(f"{name:<11}{status.state(name, here):<11}{data_set.title}")
    if datasets.is_simulated(here):
        console.print(
            "This course folder uses simulated data, so it cannot be published or collect work. "
            "Delete its .simulated folder to use the real data."
        )
    if failures:
        raise failures[0]


def main() -> None:
    """The `course` command of a published repository."""
    app = new_app("Check your homework before you hand it in.\n\nExample: course data")
    app.add_typer(commands)
    run(app)
