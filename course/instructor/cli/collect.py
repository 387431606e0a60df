"""The roster and collect commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course.console import console, section
from course.errors import CourseError
from course.instructor.cli.status import changes
from course.instructor.config.folder import CourseFolder

if TYPE_CHECKING:
    from course.instructor.collect.collector import Collection

commands = typer.Typer()


@commands.command()
def roster(
    file: Annotated[
        Path, typer.Argument(help="A plain CSV, a Canvas gradebook export or a Moodle worksheet.")
    ],
    drop: Annotated[
        bool, typer.Option("--drop", help="Remove students who are not in FILE and have no work.")
    ] = False,
    assignment: Annotated[
        str, typer.Option("--for", metavar="HW", help="The assignment of a Moodle worksheet.")
    ] = "",
    encoding: Annotated[
        str | None, typer.Option(help="The file's encoding, if not Unicode or Windows-1252.")
    ] = None,
) -> None:
    """Import the class list, or update it.

    A plain list has the column id or email, and may have first_name, last_name and repository.

    Example: course roster class.csv
    """
    from course.instructor.roster.enrol import import_roster

    folder = CourseFolder.here()
    done = import_roster(folder, file, drop, assignment and folder.assignment(assignment), encoding)
    console.print(
        f"Read a {done.kind}: {len(done.added)} added, {len(done.updated)} updated, "
        f"{len(done.unchanged)} unchanged."
    )
    kept = "Not in the file, kept for their work" if drop else "Not in the file, kept (see --drop)"
    groups = {
        "Added": done.added,
        "Updated": done.updated,
        "Dropped": done.dropped,
        kept: done.kept,
    }
    for title, students in groups.items():
        section(title, (f"{each.id}  {each.name}  {each.email}".strip() for each in students))
    section("Notes", done.notes)


@commands.command()
def collect(
    name: Annotated[str, typer.Argument(metavar="HW", help="An assignment, or a prefix of one.")],
    path: Annotated[
        Path | None,
        typer.Argument(help="An LMS zip or a folder. Default: the roster's git repositories."),
    ] = None,
    student: Annotated[
        str | None, typer.Option(metavar="ID", help="Collect one student: all of PATH is theirs.")
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="When the work came in, if no LMS says."),
    ] = None,
) -> None:
    """Fill submitted/ from a Canvas, Moodle or Blackboard zip, a folder, or git repositories.

    The attempt handed in last is graded, and the others stay in attempts/.

    Example: course collect hw2 submissions.zip
    """
    from course.instructor.collect import collector
    from course.instructor.config.settings import parse_moment
    from course.instructor.gradebook.results import graded_assignments, read_results

    try:
        received = parse_moment(at) if at else None
    except ValueError as error:
        raise CourseError(f"--at {error}.") from None
    folder = CourseFolder.here()
    assignment = folder.assignment(name)
    done = collector.collect(folder, assignment, path, student, received)
    _show(assignment, done)
    if assignment in graded_assignments(folder):
        section("Changed", changes(read_results(folder, assignment)))
    if done.stored:
        console.print(f"\nNext: course grade {assignment}")
    elif done.unmatched or done.ambiguous or done.unreachable or done.refused:
        raise CourseError("Nothing was collected, for the causes above.")


def _show(assignment: str, done: "Collection") -> None:
    from course.instructor.lms.parcel import Channel

    new, changed, passed_over = 0, [], []
    for student, stored in done.stored.items():
        current, delivered = stored.current, stored.delivered
        if current and stored.before is None:
            new += 1
        elif current and stored.before != current.number:
            changed.append(
                f"{student}: now attempt {current.number}, {current.receipts[-1].origin}"
            )
        if delivered is not current:
            why = "is not your choice" if stored.is_chosen else "is not the last one handed in"
            why = "you withdrew" if delivered.withdrawn else why
            passed_over.append(f"{student}: this is attempt {delivered.number}, which {why}")
    console.print(
        f"Collected {assignment} ({done.channel}): {new} new, {len(changed)} resubmitted, "
        f"{len(done.stored) - new - len(changed)} unchanged."
    )
    section("Resubmitted", changed)
    choosing = f"To grade one of them: course attempts {assignment} ID --choose N"
    section("Kept, and not the one to grade", passed_over, choosing)
    section(
        "Late",
        (f"{key}: {late}" for key, late in done.late.items()),
        "Work that does just as an earlier attempt did keeps that attempt's time.",
    )
    how = {
        Channel.CANVAS: "Canvas does not say how late. List the times under [handed_in] in "
        "course.toml, or leave penalties to Canvas with left_to_lms = true under [late].",
        Channel.MOODLE: "For Moodle's own times, import its worksheet with `course roster` and "
        "collect again.",
    }
    section(
        "Perhaps late",
        (f"{key}: {when}" for key, when in done.maybe_late.items()),
        how.get(
            done.channel, 'To say when it came in, collect again with --at "YYYY-MM-DD HH:MM".'
        ),
    )
    section("Missing", (f"{key}: {why}" if why else key for key, why in done.missing.items()))
    by_hand = f"Update the roster, or take one with: course collect {assignment} FILE --student ID"
    groups = "For work by groups, import the assignment's worksheet and collect again.\n"
    section("Unmatched", done.unmatched, groups * (done.channel is Channel.MOODLE) + by_hand)
    section(
        "Ambiguous",
        (
            f"{key}: could be {' or '.join(ids)}" + ("" if ids[1:] else ", as could other work")
            for key, ids in done.ambiguous.items()
        ),
        by_hand,
    )
    section("Unreachable", (f"{key}: {why}" for key, why in done.unreachable.items()))
    section("Refused", done.refused)
