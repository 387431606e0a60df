"""The `course` command. Each module here parses and prints, and imports its step only when run."""

from course import cli as student
from course.console import new_app, run
from course.deferred import defer_address_checker
from course.instructor.cli import (
    authoring,
    collect,
    grades,
    gradescope,
    marking,
    material,
    returning,
    similar,
    status,
)

app = new_app(
    "Release, collect and grade Jupyter homework. Run it from a course folder.\n\n"
    "Example: course demo"
)
for step in (
    material,
    authoring,
    collect,
    grades,
    marking,
    returning,
    similar,
    gradescope,
    status,
    student,
):
    app.add_typer(step.commands)


def main() -> None:
    defer_address_checker()
    run(app)
