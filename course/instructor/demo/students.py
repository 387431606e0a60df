"""Simulated students: which answer each gives to each question, and the notebook that results."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from course.instructor.assignment.questions import Answer, CheckedQuestion
from course.instructor.assignment.source import Assignment
from course.instructor.files import write_whole

BLANK = Answer("blank", "", 0)


@dataclass(frozen=True)
class SimulatedStudent:
    id: str
    # By question. One that is left out gets the solution.
    answers: dict[str, Answer] = field(default_factory=dict)
    # Whether the written questions are answered, which leaves them to a marker.
    writes: bool = False

    def answer(self, question: CheckedQuestion) -> Answer:
        """Nothing can be built on a blank, so a blank runs down its chain."""
        if any(self.answers.get(name) is BLANK for name in question.ancestors):
            return BLANK
        return self.answers.get(question.id, question.solution)

    def planted_score(self, assignment: Assignment) -> float:
        return sum(self.answer(question).points for question in assignment.questions)


def simulate_class(assignment: Assignment, size: int, seed: int) -> Iterator[SimulatedStudent]:
    """The solution, the untouched notebook, then students who mostly answer rightly."""
    rng = random.Random(seed)
    questions = assignment.questions
    difficulty = {question.id: rng.uniform(0.3, 1.7) for question in questions}
    ids = [f"sim{number:0{max(3, len(str(size)))}}" for number in range(1, size + 1)]
    yield from map(SimulatedStudent, ids, [{}, dict.fromkeys(difficulty, BLANK)], [True, False])
    for id in ids[2:]:
        slips = rng.betavariate(1.5, 6)
        answers: dict[str, Answer] = {}
        for question in questions:
            # One departure from the solution in each chain, since that is what the key records.
            if not any(name in answers for name in question.ancestors):
                answer = _draw(question, slips * difficulty[question.id], rng)
                answers |= {question.id: answer} if answer.id else {}
        yield SimulatedStudent(id, answers, writes=rng.random() > slips)


def hand_in(assignment: Assignment, student: SimulatedStudent, target: Path | None = None) -> None:
    """Fill in the released notebooks and put them in submitted/, or else in the target."""
    target = target or assignment.folder.path("submitted", assignment.name, student.id)
    for name, released in assignment.handout.notebooks.items():
        answers = {
            question.answer_cell: student.answer(question).code
            for question in assignment.questions
            if question.notebook == name
        }
        written = {cell.id for cell in assignment.outlines[name].task_answers if student.writes}
        cells = []
        for cell in released.cells:
            if text := answers.get(cell.name):
                cell = replace(cell, source=f"# Answered by {student.id}\n{text}")
            elif cell.id in written and cell.kind == "markdown":
                cell = replace(
                    cell, source=f"The written answer of simulated student {student.id}."
                )
            cells.append(cell)
        path = target / f"{name}.ipynb"
        write_whole(path, json.dumps(replace(released, cells=cells).to_json(), indent=1).encode())


def _draw(question: CheckedQuestion, slips: float, rng: random.Random) -> Answer:
    if rng.random() >= slips:
        others = [*question.right, *question.choices]
        return rng.choice(others) if others and rng.random() < 0.4 else question.solution
    if not question.mistakes or rng.random() < 0.2:
        return BLANK
    # Authors list the likeliest mistake first.
    ranks = range(1, len(question.mistakes) + 1)
    return rng.choices(question.mistakes, [1 / rank for rank in ranks])[0]
