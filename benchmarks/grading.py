"""`course grade` against unconfigured `nbgrader autograde`."""

import json
import os
import random
import sys
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev

from benchmarks.classes import SEED, Class, make_class
from benchmarks.timing import CORES, Timed, seconds, show
from course.instructor.assignment.questions import Answer
from course.instructor.assignment.source import read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.demo.students import SimulatedStudent, hand_in
from course.instructor.files import write_whole
from course.instructor.gradebook.results import read_results
from course.notebook.outline import Role

CLASS_SIZE = 200
SAMPLE = int(os.environ.get("SAMPLE", 8))
_FLOOR_BATCH, _FLOOR_ERROR = 40, 0.05
_TOO_FEW_ROWS = Answer(
    "unforeseen",
    "few = measured.head(2500)\n"
    "price_model = LinearRegression().fit(few[['Surface']], few['price'])\n"
    "price_slope = price_model.coef_[0]",
    0,
)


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
    floor, error, bare = _floor(ungraded)
    nbgrader = time_nbgrader(theirs, "autograde")
    _check_scores(ours, theirs)
    their_time = nbgrader.of(CLASS_SIZE)
    figure = f"{our_time:.1f} s against {their_time:.0f} s: {their_time / our_time:.1f}×"
    show(f"{CLASS_SIZE} of {ours.name}", figure, target)
    figure = f"{floor:.1f} s ± {error / floor:.0%}, so {our_time / floor:.2f}× it"
    best = f"at best {their_time / floor:.1f}×, or {their_time / bare:.1f}× without test cells"
    show(f"The floor of {ours.name}", f"{figure}; {best}", "≤ 1.15×")
    return ours, our_time, nbgrader


def paintings(scratch: Path) -> None:
    ungraded = make_class("hw2", CLASS_SIZE, scratch)
    graded, our_time, nbgrader = compare(ungraded, "≥ 50×")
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

    _unforeseen(ungraded)

    (path,) = (graded.root / "submitted" / sample[-1]).rglob("*.ipynb")
    tries = []
    for _ in range(3):
        path.write_bytes(path.read_bytes().replace(b"# Answered", b"# Answered again"))
        tries.append(seconds(graded.root, *grade))
    figure = f"{min(tries):.1f} s: {min(tries) / nbgrader.each:.2f}× one nbgrader submission"
    show("One resubmission", figure, "≤ 0.6×")

    ours = seconds(graded.root, "course", "feedback", graded.name)
    theirs_graded = graded.copy(sample, configured=False)
    for path in (theirs_graded.root / "autograded").glob("sim*"):
        if path.name not in sample:
            path.rename(theirs_graded.root / path.name)
    (theirs_graded.root / "feedback").rename(theirs_graded.root / "our-feedback")
    theirs = time_nbgrader(theirs_graded, "generate_feedback").of(CLASS_SIZE)
    show("Feedback on 200", f"{ours:.1f} s against {theirs:.0f} s: {theirs / ours:.1f}×", "≥ 5×")


def _unforeseen(ungraded: Class) -> None:
    """Half of a class fit the first model on too few rows, and carry on rightly."""
    times = []
    for wrong in ({}, {"q5": _TOO_FEW_ROWS}):
        copy = ungraded.copy(only=[])
        assignment = read_assignment(CourseFolder(copy.root), copy.name)
        for number, id in enumerate(ungraded.students):
            hand_in(assignment, SimulatedStudent(id, wrong if number % 2 else {}))
        times.append(seconds(copy.root, "course", "grade", copy.name))
    figure = f"{times[1]:.1f} s against {times[0]:.1f} s: {times[1] / times[0]:.2f}×"
    show("Half make an unforeseen early mistake, against all right", figure, "≤ 1.4×")


def _check_scores(ours: Class, theirs: Class) -> None:
    """Stop unless both give the same points. Only we can follow two mistakes at once through."""
    our_scores, their_scores = ours.scores(), theirs.scores()
    messages = {
        (result.student, question.id): question.message
        for result in read_results(CourseFolder(ours.root), ours.name)
        for question in result.questions
    }
    if len({student for student, _ in their_scores}) != SAMPLE:
        raise SystemExit(f"nbgrader did not grade all {SAMPLE} of {ours.name}.")
    for place, points in their_scores.items():
        is_carried = our_scores[place] > points and "put right" in messages[place]
        if our_scores[place] != points and not is_carried:
            raise SystemExit(
                f"{place}: nbgrader gives {points}, `course` {our_scores[place]}. {messages[place]}"
            )


def _floor(ungraded: Class) -> tuple[float, float, float]:
    """The floor, twice its standard error, and what it would be if test cells took no time."""
    assignment = read_assignment(CourseFolder(ungraded.root), ungraded.name)
    outline = assignment.outlines[ungraded.name]
    solutions = assignment.solutions[ungraded.name]

    def cells(answers: dict[str, str]) -> list[tuple[str, bool]]:
        code = (cell for cell in outline.cells if cell.kind == "code")
        return [(answers.get(x.id, x.master.source), x.role is Role.TEST) for x in code]

    def handed_in(student: str) -> list[tuple[str, bool]]:
        (path,) = (ungraded.root / "submitted" / student).rglob("*.ipynb")
        theirs = json.loads(path.read_bytes())["cells"]
        return cells({c["id"]: c["source"] for c in theirs if c["id"] in solutions})

    folder = ungraded.root / "floor"
    for name, path in assignment.run_files.items():
        write_whole(folder / name, path.read_bytes())
    students = random.Random(SEED).sample(ungraded.students, CLASS_SIZE)
    warm_ups, spent, scale = [], [], CLASS_SIZE / len(CORES)
    while True:
        batch = map(handed_in, students[len(spent) :][:_FLOOR_BATCH])
        write_whole(folder / "cells.json", json.dumps([cells(solutions), *batch]).encode())
        run = Timed(folder, sys.executable, Path(__file__).with_name("floor.py"), "cells.json")
        run.seconds()
        warm_up, more = json.loads(run.output.splitlines()[-1])
        warm_ups.append(warm_up)
        spent += more
        whole = [others + tests for others, tests in spent]
        floor = min(warm_ups) + scale * fmean(whole)
        error = 2 * scale * stdev(whole) * sqrt(1 / len(spent) - 1 / CLASS_SIZE)
        if error <= _FLOOR_ERROR * floor:
            return floor, error, min(warm_ups) + scale * fmean(others for others, _ in spent)
