"""Simulated students: which answer each gives to each question, and the notebook that results."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field

from nbgrader.utils import is_task

from course.instructor.config.folder import CourseFolder
from course.instructor.files import write_whole
from course.instructor.release.assignment import Answer, Assignment, Question

BLANK = Answer("blank", "", 0)


@dataclass(frozen=True)
class Student:
    id: str
    # By question. One that is left out gets the solution.
    answers: dict[str, Answer] = field(default_factory=dict)
    # Whether the written questions are answered, which leaves them to a marker.
    writes: bool = False

    def answer(self, question: Question) -> Answer:
        """Nothing can be built on a blank, so a blank runs down its chain."""
        if any(self.answers.get(name) is BLANK for name in question.ancestors):
            return BLANK
        return self.answers.get(question.id, question.solution)

    def planted_score(self, assignment: Assignment) -> float:
        return sum(self.answer(question).points for question in assignment.questions)


def simulate_class(assignment: Assignment, size: int, seed: int) -> Iterator[Student]:
    """The solution, the untouched notebook, then students who mostly answer rightly."""
    rng = random.Random(seed)
    questions = assignment.questions
    difficulty = {question.id: rng.uniform(0.3, 1.7) for question in questions}
    ids = [f"sim{number:0{max(3, len(str(size)))}}" for number in range(1, size + 1)]
    yield from map(Student, ids, [{}, dict.fromkeys(difficulty, BLANK)], [True, False])
    for id in ids[2:]:
        slips = rng.betavariate(1.5, 6)
        answers: dict[str, Answer] = {}
        for question in questions:
            # One departure from the solution in each chain, since that is what the key records.
            if not any(name in answers for name in question.ancestors):
                answer = _draw(question, slips * difficulty[question.id], rng)
                answers |= {question.id: answer} if answer.id else {}
        yield Student(id, answers, writes=rng.random() > slips)


def hand_in(folder: CourseFolder, assignment: Assignment, student: Student) -> None:
    """Fill in the released notebooks and put them in submitted/."""
    for name, released in assignment.released.items():
        answers = {
            question.answer_cell: student.answer(question).code
            for question in assignment.questions
            if question.notebook == name
        }
        cells = []
        for before, cell in zip([None, *released.cells], released.cells, strict=False):
            text = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"))
            if text:
                cell = {**cell, "source": f"# Answered by {student.id}\n{text}"}
            elif student.writes and before and is_task(before) and cell.cell_type == "markdown":
                cell = {**cell, "source": f"The written answer of simulated student {student.id}."}
            cells.append(cell)
        path = folder.path("submitted", assignment.name, student.id) / f"{name}.ipynb"
        write_whole(path, json.dumps({**released, "cells": cells}, indent=1).encode())


def _draw(question: Question, slips: float, rng: random.Random) -> Answer:
    if rng.random() >= slips:
        others = [*question.right, *question.choices]
        return rng.choice(others) if others and rng.random() < 0.4 else question.solution
    if not question.mistakes or rng.random() < 0.2:
        return BLANK
    # Authors list the likeliest mistake first.
    ranks = range(1, len(question.mistakes) + 1)
    return rng.choices(question.mistakes, [1 / rank for rank in ranks])[0]
