"""The commands that follow grading: mark, feedback and report."""

from typing import Annotated

import typer

from course.console import console

commands = typer.Typer()

Homework = Annotated[str, typer.Argument(metavar="HW", help="An assignment, or a prefix of it.")]


@commands.command()
def mark(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The first port to try; 0 takes any free one.")
    ] = 8888,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Mark written answers in nbgrader's formgrader, on this machine only.

    Example: course mark
    """
    from course.instructor.config.folder import CourseFolder
    from course.instructor.report.formgrader import serve

    def announce(address: str) -> None:
        console.print(f"Mark at {address}\nMarks are saved as you go. Press Ctrl+C to stop.")

    serve(CourseFolder.here(), port, browser, announce)


@commands.command()
def feedback(homework: Homework) -> None:
    """Write each student a page with their score, explanations and work.

    Example: course feedback hw2
    """
    from course.instructor.config.folder import CourseFolder
    from course.instructor.report.feedback import write_feedback
    from course.instructor.report.pages import counted

    folder = CourseFolder.here()
    pages = write_feedback(folder, folder.assignment(homework))
    console.print(f"Wrote {counted(len(pages), 'feedback page')}, such as {pages[0]}")


@commands.command()
def report(homework: Homework) -> None:
    """Write a page on the class: scores, hard questions and what to teach again.

    Example: course report hw2
    """
    from course.instructor.config.folder import CourseFolder
    from course.instructor.report.overview import write_report

    folder = CourseFolder.here()
    console.print(f"Wrote {write_report(folder, folder.assignment(homework))}")
