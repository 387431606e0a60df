"""`course grade` against unconfigured `nbgrader autograde`."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.classes import Class, make_class
from benchmarks.timing import CORES, Timed, seconds, show
from course.instructor.assignment.source import read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.results import read_results

CLASS_SIZE = 200
SAMPLE = int(os.environ.get("SAMPLE", 20))


@dataclass(frozen=True)
class Scaled:
    """An nbgrader command's time, as its start-up and its cost for each submission."""

    start_up: float
    each: float

    def of(self, size: float) -> float:
        return self.start_up + size * self.each


def time_nbgrader(sample: Class, command: str) -> Scaled:
    # Listing the assignments costs the same imports, and grades nothing.
    start_up = seconds(sample.root, "nbgrader", "db", "assignment", "list")
    whole = seconds(sample.root, "nbgrader", command, sample.name)
    return Scaled(start_up, (whole - start_up) / len(sample.students))


def compare(ungraded: Class, target: str) -> tuple[Class, float, Scaled]:
    """Grade a class both ways. Returns our graded copy and the two times."""
    ours, theirs = ungraded.copy(), ungraded.copy(ungraded.sample(SAMPLE), configured=False)
    our_time = seconds(ours.root, "course", "grade", ours.name)
    nbgrader = time_nbgrader(theirs, "autograde")
    _check_scores(ours, theirs)
    their_time = nbgrader.of(CLASS_SIZE)
    figure = f"{our_time:.1f} s against {their_time:.0f} s: {their_time / our_time:.1f}×"
    show(f"{CLASS_SIZE} of {ours.name}", figure, target)
    floor = _floor(ungraded)
    figure = f"{floor:.1f} s, so {our_time / floor:.2f}× it; at best {their_time / floor:.1f}×"
    show(f"The floor of {ours.name}", figure, "≤ 1.3×")
    return ours, our_time, nbgrader


def paintings(scratch: Path) -> None:
    ungraded = make_class("hw2", CLASS_SIZE, scratch)
    graded, our_time, nbgrader = compare(ungraded, "≥ 25×")
    grade = ("course", "grade", graded.name)

    sample = ungraded.sample(SAMPLE)
    halves = [ungraded.copy(sample[half::2], configured=False) for half in (0, 1)]
    both = [Timed(half.root, "nbgrader", "autograde", half.name) for half in halves]
    each = (max(half.seconds() for half in both) - nbgrader.start_up) / SAMPLE
    split = Scaled(nbgrader.start_up, each).of(CLASS_SIZE)
    show("nbgrader split over both cores", f"{split:.0f} s: {split / our_time:.1f}×")

    for size, target in ((30, "≥ 10×"), (60, "≥ 10×")):
        small, theirs = (
            seconds(ungraded.copy(ungraded.sample(size)).root, *grade),
            nbgrader.of(size),
        )
        show(
            f"A class of {size}",
            f"{small:.1f} s against {theirs:.0f} s: {theirs / small:.1f}×",
            target,
        )

    one_core = seconds(ungraded.copy().root, *grade, cores=CORES[:1])
    show("Two cores against one", f"{one_core:.1f} s on one: {one_core / our_time:.2f}×", "≥ 1.7×")
    unconfined = seconds(ungraded.copy().root, *grade, "--unconfined")
    show("Confinement", f"{unconfined:.1f} s without: {our_time / unconfined - 1:+.1%}", "≤ 10%")

    for what in ("Nothing changed", "One resubmission"):
        again = seconds(graded.root, *grade)
        show(what, f"{again:.1f} s: {again / nbgrader.each:.2f}× one nbgrader submission", "≤ 1.5×")
        (path,) = (graded.root / "submitted" / sample[-1]).rglob("*.ipynb")
        path.write_bytes(path.read_bytes().replace(b"# Answered", b"# Answered again"))

    ours = seconds(graded.root, "course", "feedback", graded.name)
    theirs_graded = graded.copy(sample, configured=False)
    for path in (theirs_graded.root / "autograded").glob("sim*"):
        if path.name not in sample:
            path.rename(theirs_graded.root / path.name)
    (theirs_graded.root / "feedback").rename(theirs_graded.root / "our-feedback")
    theirs = time_nbgrader(theirs_graded, "generate_feedback").of(CLASS_SIZE)
    show("Feedback on 200", f"{ours:.1f} s against {theirs:.0f} s: {theirs / ours:.1f}×", "≥ 5×")


def large_class(scratch: Path) -> None:
    measured = []
    for size in (CLASS_SIZE, 10 * CLASS_SIZE):
        ungraded = make_class("hw2", size, scratch)
        run = Timed(ungraded.root, "course", "grade", ungraded.name)
        measured.append((run.seconds(watch_memory=True), run.peak_mb))
        for command in (("feedback", "hw2"), ("report", "hw2"), ("export",)):
            show(
                f"`course {command[0]}` on {size}",
                f"{seconds(ungraded.root, 'course', *command):.1f} s",
            )
    (time, memory), (large_time, large_memory) = measured
    show("2,000 against 200, time", f"{large_time:.0f} s: {large_time / time:.1f}×", "≤ 10.5×")
    figure = f"{large_memory:.0f} MB against {memory:.0f} MB: {large_memory / memory:.2f}×"
    show("2,000 against 200, peak memory", figure, "≤ 1.2×")


def _check_scores(ours: Class, theirs: Class) -> None:
    """Stop unless both graders give every question the same points."""
    our_scores, their_scores = ours.scores(), theirs.scores()
    messages = {
        (result.student, question.id): question.message
        for result in read_results(CourseFolder(ours.root), ours.name)
        for question in result.questions
    }
    if len({student for student, _ in their_scores}) != SAMPLE:
        raise SystemExit(f"nbgrader did not grade all {SAMPLE} of {ours.name}.")
    for place, points in their_scores.items():
        if our_scores[place] != points:
            raise SystemExit(
                f"{place}: nbgrader gives {points}, `course` {our_scores[place]}. {messages[place]}"
            )


def _floor(ungraded: Class) -> float:
    assignment = read_assignment(CourseFolder(ungraded.root), ungraded.name)
    outline = assignment.outlines[ungraded.name]
    solutions = assignment.solutions[ungraded.name]

    def cells(answers: dict[str, str]) -> list[str]:
        code = (cell.master for cell in outline.cells if cell.kind == "code")
        return [answers.get(cell.id, cell.source) for cell in code]

    notebooks = [cells(solutions)]
    for student in ungraded.sample(SAMPLE):
        (path,) = (ungraded.root / "submitted" / student).rglob("*.ipynb")
        theirs = json.loads(path.read_bytes())["cells"]
        notebooks.append(cells({c["id"]: c["source"] for c in theirs if c["id"] in solutions}))
    listing = ungraded.root / "floor.json"
    listing.write_text(json.dumps(notebooks))
    run = Timed(ungraded.root, sys.executable, Path(__file__).with_name("floor.py"), listing)
    run.seconds()
    warm_up, each = map(float, run.output.split()[-2:])
    return warm_up + CLASS_SIZE * each / len(CORES)
