"""Writes each student's feedback page, afresh every time."""

import json
from pathlib import Path

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.files import write_whole
from course.instructor.gradebook.records import Standing, StudentResult
from course.instructor.gradebook.results import read_results
from course.instructor.report.hidden import Regions
from course.instructor.report.pages import render_page
from course.instructor.report.parts import Part, visible_parts

# `nbgrader release_feedback` finds a page's submission by these.
_RECEIPTS = ("timestamp.txt", "submission_secret.txt")


def write_feedback(folder: CourseFolder, assignment_name: str) -> list[Path]:
    """One page for each student who has a result, or whose work could not be read."""
    regions = Regions(folder.config)
    page_name = f"{folder.notebooks(assignment_name)[0].stem}.html"
    pages = []
    with folder.locked():
        for result in read_results(folder, assignment_name):
            graded = folder.path("autograded", assignment_name, result.student)
            page = folder.path("feedback", assignment_name, result.student) / page_name
            for old in page.parent.glob("*.html"):
                old.unlink()
            if result.score is None and result.standing != Standing.UNREADABLE:
                continue
            write_whole(page, _page(result, _notebooks(result, graded, regions)))
            for name in _RECEIPTS:
                if (graded / name).is_file():
                    write_whole(page.with_name(name), (graded / name).read_bytes())
            pages.append(page)
    if not pages:
        raise CourseError(
            f"Nobody has a result for {assignment_name} yet. Run `course grade {assignment_name}`."
        )
    return pages


def _notebooks(result: StudentResult, graded: Path, regions: Regions) -> dict[str, list[Part]]:
    notebooks = {}
    for path in sorted(graded.glob("[!.]*.ipynb")):
        # Only a notebook of the assignment has questions; any other is a file beside it.
        if questions := {q.id: q for q in result.questions if q.notebook == path.stem}:
            try:
                notebook = json.loads(path.read_bytes())
            except ValueError as error:
                raise CourseError(
                    f"{path} is damaged. Run `course grade {result.assignment} --force`."
                ) from error
            notebooks[path.stem] = visible_parts(notebook, questions, regions)
    return notebooks


def _page(result: StudentResult, notebooks: dict[str, list[Part]]) -> bytes:
    return render_page(
        "feedback.html.j2",
        has_figures=any(part.has_figure for parts in notebooks.values() for part in parts),
        result=result,
        provisional=result.standing != Standing.GRADED,
        notebooks=notebooks,
    )
