"""The export command."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from course.errors import CourseError

commands = typer.Typer()


class Format(StrEnum):
    CSV = "csv"
    CANVAS = "canvas"
    MOODLE = "moodle"


@commands.command()
def export(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[HW]...", help="Default: all that are graded.")
    ] = None,
    format: Annotated[
        Format, typer.Option(case_sensitive=False, help="Who will read the file.")
    ] = Format.CSV,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: standard output.", dir_okay=False)
    ] = None,
    provisional: Annotated[
        bool,
        typer.Option("--provisional", help="Also send an LMS unmarked and flagged work's scores."),
    ] = False,
) -> None:
    """Write the grades for a spreadsheet, Canvas or Moodle.

    An LMS gets one file for each assignment, holding only the students whose grade is final.

    Example: course export hw2 --format canvas --output hw2.csv
    """
    from course.instructor.config.folder import CourseFolder
    from course.instructor.export.run import export_csv, export_for_lms
    from course.instructor.files import write_whole

    folder = CourseFolder.here()
    if format is Format.CSV:
        sheets = {"Grades": export_csv(folder, names or [])}
    else:
        sheets = export_for_lms(folder, names or [], format, provisional)
    if output is None and len(sheets) > 1:
        raise CourseError(
            f"{format.title()} gets a file for each assignment. Name one of {', '.join(sheets)}, "
            "or add --output grades.csv to write them all."
        )
    for name, sheet in sheets.items():
        if output is None:
            sys.stdout.buffer.write(sheet.to_bytes())
            sys.stdout.flush()
        else:
            file = output if len(sheets) == 1 else output.with_stem(f"{output.stem}-{name}")
            write_whole(file, sheet.to_bytes())
            print(f"{name}: wrote {file}", file=sys.stderr)
        for note in sheet.notes:
            print(f"  {note}", file=sys.stderr)
