"""The commands that say how an assignment stands, and settle what is in doubt."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from course.console import console, counted, section
from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.flags import Cause, advice
from course.instructor.gradebook.students import refuse_unenrolled

if TYPE_CHECKING:
    from course.instructor.gradebook.records import StudentResult

commands = typer.Typer()
Homework = Annotated[str, typer.Argument(metavar="HW", help="An assignment, or a prefix of it.")]
_MOST_LINES = 8


@commands.command()
def status(
    homework: Annotated[
        str | None, typer.Argument(metavar="[HW]", help="The default is every assignment.")
    ] = None,
    everyone: Annotated[
        bool, typer.Option("--all", help="List every student, with all notes and flags.")
    ] = False,
) -> None:
    """Show how each assignment stands, its flags by cause, and the next step.

    Example: course status hw2
    """
    from course.instructor.assignment.source import LECTURES
    from course.instructor.gradebook.results import graded_assignments, read_results
    from course.instructor.submitted import submitters

    folder = CourseFolder.here()
    graded = graded_assignments(folder)
    names = [folder.assignment(homework)] if homework else sorted({*folder.assignments(), *graded})
    for name in (each for each in names if each != LECTURES):
        if name in graded:
            results = read_results(folder, name)
            if everyone:
                _print_everyone(results)
            print_summary(name, results, everyone)
            console.print()
        elif handed_in := submitters(folder, name):
            console.print(f"{name}: {len(handed_in)} not graded. Next: course grade {name}")
        elif folder.path("release", name).is_dir():
            console.print(f"{name}: released, nothing collected. Next: course collect {name}")
        else:
            console.print(f"{name}: not released. Next: course release {name}")


@commands.command()
def settle(
    homework: Homework,
    cause: Annotated[Cause, typer.Argument(case_sensitive=False, help="As `course status` lists.")],
    students: Annotated[
        list[str] | None,
        typer.Option(
            "--student", metavar="ID", help="Only this student, and their team. May be repeated."
        ),
    ] = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep the earlier score, attempt or mark instead.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back these decisions.")] = False,
) -> None:
    """Settle every flag of one cause. `course status` says what that means for each.

    Example: course settle hw2 regrade
    """
    from course.instructor import corrections
    from course.instructor.gradebook.results import read_results

    folder = CourseFolder.here()
    name = folder.assignment(homework)
    results = read_results(folder, name)
    before = {result.student: result.score for result in results}
    refuse_unenrolled(students or (), list(before))
    if students and cause is not Cause.REGRADE:
        teams = {each.team for each in results if each.student in students} - {""}
        students = [x.student for x in results if x.student in students or x.team in teams]
    if undo:
        corrections.unsettle(folder, name, cause, students or [])
    else:
        settled = corrections.settle(folder, name, cause, students or [], keep)
        console.print(f"Settled '{cause}' for {counted(len(settled), 'student')}.")
    results = read_results(folder, name)
    for result in results:
        result.was, result.why = before.get(result.student), "your decision"
    print_summary(name, results)


@commands.command()
def attempts(
    homework: Homework,
    student: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="The default is all who have several.")
    ] = None,
    choose: Annotated[
        int | None, typer.Option(metavar="N", help="Grade this one, whatever comes later.")
    ] = None,
    last: Annotated[bool, typer.Option("--last", help="Grade the one handed in last.")] = False,
    withdraw: Annotated[
        int | None, typer.Option(metavar="N", help="Never grade this one. --choose takes it back.")
    ] = None,
) -> None:
    """List a student's attempts, choose the one to grade, or withdraw one.

    Example: course attempts hw2 00123 --choose 1
    """
    from course.instructor.assignment.source import read_assignment
    from course.instructor.collect.attempts import Attempts
    from course.instructor.submitted import submitters

    folder = CourseFolder.here()
    name = folder.assignment(homework)
    changes = (choose is not None) + last + (withdraw is not None)
    if changes > bool(student):
        raise CourseError("Name one student, and give one of --choose, --last and --withdraw.")
    with folder.locked():
        kept = Attempts(read_assignment(folder, name))
        if student and student not in submitters(folder, name) and not kept.has_history(student):
            raise CourseError(f"'{student}' has no attempt at {name}. `course status` has the ids.")
        if student and withdraw is not None:
            kept.withdraw(student, withdraw)
        elif student and changes:
            kept.choose(student, choose)
        histories = {each: kept.load(each) for each in [student] if each} or {
            each: history
            for each in submitters(folder, name)
            if len((history := kept.load(each)).attempts) > 1
        }
    for id, history in histories.items():
        lines = []
        for attempt in history.attempts:
            window, number = kept.schedule.window(attempt), attempt.number
            states = {
                "counts": number == history.current,
                "your choice": number == history.chosen,
                "withdrawn": attempt.withdrawn and not attempt.is_others,
                "another team's": attempt.is_others,
            }
            facts = [
                f"came in {kept.schedule.describe(window)}",
                f"from {attempt.receipts[-1].origin}",
            ]
            if (senders := sorted({each.sender for each in attempt.receipts})) != [id]:
                facts.append(f"by {' and '.join(senders)}")
            lines.append(f"{number}: {', '.join(facts + [x for x in states if states[x]])}")
        section(f"Attempts of {id}", lines)
    if not histories:
        console.print(f"Nobody has more than one attempt at {name}.")
    if changes:
        console.print(f"\nNext: course grade {name}")


@commands.command()
def rename(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The whole of its earlier name.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its name in source/ now.")],
) -> None:
    """Carry work, grades and marks over to an assignment whose folder you have renamed.

    Example: course rename hw5-tips hw3-tips
    """
    from course.instructor import corrections

    folder = CourseFolder.here()
    corrections.rename(folder, old.rstrip("/"), name := folder.assignment(new))
    console.print(f"All of {old} is now {name}'s. Next: course grade {name}")


def print_summary(name: str, results: list["StudentResult"], in_full: bool = False) -> None:
    """The counts, the scores that have changed, the flags by cause, and the next step."""
    changed, results = changes(results), [each for each in results if not each.has_left]
    counts = Counter(result.standing for result in results)
    tally = ", ".join(f"{number} {standing}" for standing, number in counts.most_common())
    console.print(f"{name}: {tally or 'no students'}.", style="bold")
    section("Changed", changed)

    flagged: dict[Cause, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        for flag in result.flags:
            flagged[flag.cause][flag.text].append(result.student)
    for cause, texts in flagged.items():
        lines = [f"{_some(ids, in_full)}: {text}" for text, ids in texts.items()]
        if len(lines) > _MOST_LINES + 1 and not in_full:
            lines[_MOST_LINES:] = [
                f"`course status {name} --all` has {len(lines) - _MOST_LINES} more."
            ]
        students = {id for ids in texts.values() for id in ids}
        section(f"Flagged: {cause}", lines, advice(cause, name), len(students))
    if (noted := sum(bool(result.notes) for result in results)) and not in_full:
        whose = counted(noted, "submission")
        console.print(f"\n`course status {name} --all` has the notes on {whose}.")

    steps = {
        "not graded": f"course grade {name}",
        "flagged": "settle the flags above",
        "needs marking": "course mark",
        "graded": f"course feedback {name}, then course export {name}",
    }
    step = next((steps[each] for each in steps if each in counts), f"course collect {name}")
    console.print(f"\nNext: {step}")


def changes(results: list["StudentResult"]) -> list[str]:
    return [
        f"{each.student}: {each.was:g} to {'none' if each.score is None else f'{each.score:g}'}, "
        f"after {each.why}"
        for each in results
        if each.was not in (None, each.score)
    ]


def _some(ids: list[str], in_full: bool) -> str:
    return (
        ", ".join(ids)
        if in_full or len(ids) <= 4
        else f"{', '.join(ids[:3])} and {len(ids) - 3} more"
    )


def _print_everyone(results: list["StudentResult"]) -> None:
    rows = []
    for result in results:
        score = "-" if result.score is None else f"{result.score:g} / {result.max_score:g}"
        late = f", {result.penalty:g} off for lateness" if result.penalty else ""
        name = "" if result.name == result.student else f" ({result.name})"
        team = f", with {result.team}" if result.team else ""
        left = ", has left" if result.has_left else ""
        rows.append((result.student + name, score, result.standing + late + team + left))
    first, second = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    section("Students", [f"{who:<{first}}  {score:>{second}}  {how}" for who, score, how in rows])
    section("Notes", [f"{each.student}: {note}" for each in results for note in each.notes])
    console.print()
