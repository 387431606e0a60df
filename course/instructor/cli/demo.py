"""The command that shows the whole job on a simulated class."""

from pathlib import Path
from typing import Annotated

import typer

from course.console import console
from course.errors import CourseError
from course.instructor.cli.grade import grade_with_progress, print_results

commands = typer.Typer()


@commands.command()
def demo(
    homework: Annotated[str, typer.Argument(metavar="[HW]")] = "hw5",
    students: Annotated[int, typer.Option(min=1, max=10_000, help="The class's size.")] = 30,
    directory: Annotated[
        Path, typer.Option("--dir", metavar="DIR", help="A new folder, or an earlier demo's.")
    ] = Path("demo"),
    seed: Annotated[int, typer.Option(help="Chooses each student's answers.")] = 0,
) -> None:
    """Simulate a class, grade it, and compare each score with the one that was planted.

    Example: course demo hw2 --students 200 --dir trial
    """
    from course import datasets
    from course.instructor.demo.stage import stage_demo
    from course.instructor.report.feedback import write_feedback
    from course.instructor.report.overview import write_report
    from course.instructor.sandbox.pool import can_confine

    staged = stage_demo(homework, students, seed, directory)
    folder, name = staged.folder, staged.assignment.name
    console.print(f"Releasing {name} and grading {students} simulated students in {folder.root}")
    if datasets.is_simulated(folder.root):
        console.print("The data is simulated too. `course data` gets the real data.")
    # Only the course's own code runs here, so the demo works where there is no confinement.
    results = grade_with_progress(folder, name, confined=can_confine())
    print_results(results)
    if misgraded := staged.misgraded(results):
        raise CourseError("These scores differ from the planted ones:\n" + "\n".join(misgraded))
    console.print(f"\nAll {students} scores equal the planted ones.")
    pages = write_feedback(folder, name)
    console.print(f"Class report:    {write_report(folder, name)}")
    console.print(f"A feedback page: {pages[-1]}")
    console.print(
        f"{folder.root} is an ordinary course folder: try `course mark` or `course export` there."
    )
