"""Writes each student's feedback page, afresh every time."""

from dataclasses import dataclass
from pathlib import Path

from course.errors import CourseError
from course.instructor.assignment.source import Assignment, read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.files import write_whole
from course.instructor.gradebook.flags import Cause
from course.instructor.gradebook.records import QuestionResult, Standing, StudentResult
from course.instructor.gradebook.results import read_results
from course.instructor.html.inert import FIGURE
from course.instructor.html.pages import render_page
from course.instructor.report.shown import shown_cells
from course.instructor.submitted import RECEIPTS
from course.notebook.cells import Cell, Unreadable, read_notebook
from course.notebook.outline import Role
from course.verdict import Status, Waiver


@dataclass
class Block:
    """On the page: a cell, or a question's result with the visible part of its test."""

    cell: Cell | None = None
    is_answer: bool = False
    question: QuestionResult | None = None


def write_feedback(folder: CourseFolder, name: str) -> list[Path]:
    """One page for each student who has a result, or whose work could not be read."""
    assignment = read_assignment(folder, name)
    pages = []
    with folder.locked():
        for result in read_results(folder, name):
            graded = folder.path("autograded", name, result.student)
            page = folder.path("feedback", name, result.student) / f"{min(assignment.sources)}.html"
            for old in page.parent.glob("*.html"):
                old.unlink()
            if result.score is None and result.standing != Standing.UNREADABLE:
                continue
            # Work that has been taken away may not have been this student's.
            if any(flag.cause is Cause.GONE for flag in result.flags):
                continue
            write_whole(page, _page(assignment, result, graded))
            for receipt in RECEIPTS:
                if (graded / receipt).is_file():
                    write_whole(page.with_name(receipt), (graded / receipt).read_bytes())
            pages.append(page)
    if not pages:
        raise CourseError(f"Nobody has a result for {name} yet. Run `course grade {name}`.")
    return pages


def _page(assignment: Assignment, result: StudentResult, graded: Path) -> bytes:
    stems = {question.notebook for question in result.questions}
    notebooks = {
        stem: _blocks(assignment, result, path)
        for stem in assignment.sources
        if stem in stems and (path := graded / f"{stem}.ipynb").is_file()
    }
    cells = (block.cell for blocks in notebooks.values() for block in blocks if block.cell)
    return render_page(
        "feedback.html.j2",
        has_figures=any(FIGURE in each.get("data", ()) for cell in cells for each in cell.outputs),
        result=result,
        provisional=result.standing != Standing.GRADED,
        notebooks=notebooks,
        badge=_badge,
        right=sum(_badge(question)[0] == "right" for question in result.questions),
    )


def _blocks(assignment: Assignment, result: StudentResult, path: Path) -> list[Block]:
    try:
        shown = shown_cells(assignment, path.stem, read_notebook(path.read_bytes()), result.student)
    except Unreadable as error:
        raise CourseError(
            f"{path} {error}. Run `course grade {assignment.name} --force`."
        ) from None
    results = {each.id: each for each in result.questions if each.notebook == path.stem}
    present = {original for _, original in shown}
    # A result stands in place of its test, or after the last cell of its written answer.
    ends = {
        [each.cell, *(cell for cell in each.answers if each.is_written and cell in present)][
            -1
        ]: results[each.id]
        for each in assignment.source_outlines[path.stem].questions
        if each.id in results
    }
    blocks = []
    for cell, original in shown:
        role, question = original and original.role, original and ends.get(original)
        if role is not Role.TEST:
            blocks.append(Block(cell, role is Role.ANSWER))
        if question:
            lost_points = role is Role.TEST and (question.points or 0) < question.max_points
            blocks.append(Block(cell if lost_points else None, question=question))
    return blocks


def _badge(question: QuestionResult) -> tuple[str, str, str]:
    """A look, a sign and words. The points decide, since a marker may overrule the check."""
    if question.points is None:
        return "waiting", "…", "Not marked yet"
    if question.message == Waiver.DROPPED:
        return "idle", "–", "Dropped"
    if question.points >= question.max_points > 0 or (
        not question.max_points and question.status in (Status.RIGHT, None)
    ):
        return "right", "✓", "Full marks"
    if question.points > 0:
        return "waiting", "◐", "Part marks"
    if question.status == Status.FAULT:
        return "waiting", "!", "Grader’s fault"
    if question.status == Status.NOT_ATTEMPTED:
        return "idle", "○", "Not attempted"
    return "wrong", "✗", "No marks"
