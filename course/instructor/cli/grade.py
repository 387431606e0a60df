"""The grade command."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from course.console import console

if TYPE_CHECKING:
    from course.instructor.config.folder import CourseFolder
    from course.instructor.gradebook.records import StudentResult

commands = typer.Typer()


@commands.command()
def grade(
    homework: Annotated[str, typer.Argument(metavar="HW", help="A name, or a unique prefix.")],
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged work too.")] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Notebooks at a time. Default: one per core.")
    ] = None,
    unconfined: Annotated[
        bool,
        typer.Option("--unconfined", help="Let students' code do whatever your account can."),
    ] = False,
) -> None:
    """Grade the submissions that are new or changed. Marks and comments are kept.

    Example: course grade hw2
    """
    from course.instructor.config.folder import CourseFolder

    folder = CourseFolder.here()
    name = folder.assignment(homework)
    print_results(grade_with_progress(folder, name, force, jobs, confined=not unconfined))


def grade_with_progress(
    folder: "CourseFolder",
    name: str,
    force: bool = False,
    workers: int | None = None,
    confined: bool = True,
) -> list["StudentResult"]:
    from time import monotonic

    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    from course.instructor.grade import grade_class

    start = monotonic()
    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    hidden = not console.is_terminal
    with Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(name, total=None, visible=not hidden)
        results = grade_class(
            folder,
            name,
            force,
            workers,
            confined,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    count = int(bar.tasks[0].completed)
    if count:
        noun = "submission" if count == 1 else "submissions"
        console.print(f"Graded {count} {noun} of {name} in {monotonic() - start:.1f} s.")
    elif any(result.standing != "missing" for result in results):
        console.print(f"Nothing in {name} is new or changed.")
    else:
        console.print(f"Nobody has handed in {name}. Run `course collect {name}` first.")
    return results


def print_results(results: list["StudentResult"]) -> None:
    """A table of scores, then the notes, then whatever needs the instructor."""
    if not results:
        return
    rows = [("Student", "Score", "Standing")]
    for result in results:
        score = "-" if result.score is None else f"{result.score:g} / {result.max_score:g}"
        late = f", {result.penalty:g} off for lateness" if result.penalty else ""
        name = "" if result.name == result.student else f" ({result.name})"
        rows.append((result.student + name, score, result.standing + late))
    left, right = (max(len(row[column]) for row in rows) for column in (0, 1))
    _print_lines("", [f"{who:<{left}}  {score:>{right}}  {how}" for who, score, how in rows])
    counts = Counter(result.standing for result in results)
    console.print("\n" + ", ".join(f"{standing}: {n}" for standing, n in counts.most_common()))
    _print_lines("Notes", [f"  {each.student}: {note}" for each in results for note in each.notes])
    flags = [f"  {each.student}: {flag}" for each in results for flag in each.flags]
    _print_lines("Needs attention", flags)
    if flags:
        console.print("Mend the cause and grade again, or unflag it in formgrader (Ctrl-Shift-F).")
    if any(question.points is None for each in results for question in each.questions):
        console.print("\nSome answers wait for a marker, and count as 0 until then.")


def _print_lines(title: str, lines: list[str]) -> None:
    """A file's name or an error's text may hold a terminal's control codes."""
    if lines:
        console.print(f"\n{title}" if title else "", style="bold")
        plain = ("".join(char if char.isprintable() else " " for char in line) for line in lines)
        console.print("\n".join(plain))
