"""The commands that make what students get: their repository, and the site."""

from pathlib import Path
from typing import Annotated

import typer

from course.console import console

commands = typer.Typer()

Units = Annotated[
    list[str] | None,
    typer.Argument(metavar="[HW]...", help="Homework to include, each with its unit's lecture."),
]


@commands.command()
def publish(
    target: Annotated[Path, typer.Argument(metavar="DIR", help="New, or published to before.")],
    names: Units = None,
    url: Annotated[
        str, typer.Option(help="Where students fetch updates. The default is DIR's origin.")
    ] = "",
) -> None:
    """Write and commit the repository that students copy. It holds no solution.

    With no HW, a new DIR gets the whole course, and an old one only updates to what it has.

    Example: course publish ../students hw1
    """
    from course.instructor.config.folder import CourseFolder
    from course.instructor.publish.publication import publish

    done = publish(CourseFolder.here(), target, names or [], url)
    for name in done.added:
        console.print(f"Added {name}")
    for name in done.corrected:
        console.print(f"Kept {name} as students have it. Its changes are in ERRATA.md beside it.")
    if done.committed:
        console.print(f"Committed in {target}. Students get it once you push from there.")
    else:
        console.print(f"{target} is up to date.")
    if not done.url:
        console.print(
            "It has no address yet. Publish again with --url ADDRESS before students copy it, "
            "so that their `python update.py` knows where to look."
        )


@commands.command()
def site(
    target: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The default is the course's site/.")
    ] = None,
    names: Units = None,
) -> None:
    """Build the executed lectures and the homework prompts into a static site.

    With no HW it holds the whole course.

    Example: course site
    """
    from course.instructor.config.folder import CourseFolder
    from course.instructor.site.build import build_site

    folder = CourseFolder.here()
    target = target or folder.root / "site"
    with console.status("Running the lectures and building the pages"):
        warnings = build_site(folder, target, names or [])
    for warning in warnings:
        console.print(warning, style="yellow")
    console.print(f"Open {target / 'index.html'}, or copy the folder to any static host.")
