"""`course verify`: grades every answer that an author wrote down, apart from the class."""

import math
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from course.checks.judge import judge
from course.checks.key import Key
from course.errors import CourseError
from course.instructor.assignment.questions import Answer
from course.instructor.assignment.source import LECTURES, Assignment, read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.demo.students import BLANK, SimulatedStudent, hand_in
from course.instructor.grade.submission import grade_submission
from course.instructor.gradebook.records import Grading, QuestionResult
from course.instructor.release.fingerprint import fingerprint
from course.instructor.release.keys import current_key
from course.instructor.release.running import open_sandbox
from course.instructor.sandbox.pool import Sandbox, can_confine
from course.instructor.submitted import take_inventory
from course.notebook import FINGERPRINT_FILE
from course.verdict import Status


@dataclass
class Verification:
    name: str
    # How many different answers were graded.
    answers: int = 0
    # Each answer that got other points than intended, or another message, and each flag raised.
    points: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    # Each recorded answer about which the students' card would be wrong.
    cards: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys([*self.points, *self.messages, *self.flags, *self.cards]))

    @property
    def summary(self) -> str:
        if not self.answers:
            return "nothing to verify, since no question uses `course.checks`."
        if self.problems:
            return f"of {self.answers} answers, these are not graded as intended:"
        return f"all {self.answers} answers are graded as intended."


def verify_all(folder: CourseFolder, names: list[str]) -> Iterator[Verification]:
    names = names or [name for name in folder.assignments() if name != LECTURES]
    assignments = [read_assignment(folder, name) for name in names]
    if not assignments:
        raise CourseError("There is nothing to verify. Start a homework with `course new NAME`.")
    # Only the author's own code runs here, so this works where there is no confinement too.
    with open_sandbox(assignments, confined=can_confine()) as sandbox:
        for assignment in assignments:
            yield _verify(assignment, sandbox)


def _verify(assignment: Assignment, sandbox: Sandbox) -> Verification:
    found = Verification(assignment.name)
    if not assignment.questions:
        return found
    # The gate refuses here what it would refuse at release.
    assignment.handout  # noqa: B018
    with assignment.folder.locked():
        key = current_key(assignment, sandbox)
    students = _students(assignment)

    def grade(student: SimulatedStudent) -> Grading:
        with tempfile.TemporaryDirectory() as scratch:
            hand_in(assignment, student, Path(scratch))
            inventory = take_inventory(Path(scratch), sandbox.limits)
            return grade_submission(assignment, key, inventory, sandbox).grading

    tried = set()
    with ThreadPoolExecutor(2 * sandbox.workers) as threads:
        for student, grading in zip(students, threads.map(grade, students), strict=True):
            found.flags += [flag.text for flag in grading.flags]
            results = {each.result.id: each.result for each in grading.answers}
            for question in assignment.questions:
                if question.id not in assignment.waivers:
                    answer = student.answer(question)
                    earlier = [(x, student.answers.get(x)) for x in question.ancestors]
                    where = f"{question.id}, {answer.id or 'the solution'}"
                    where += "".join(f" after {each.id} of {x}" for x, each in earlier if each)
                    _compare(where, answer, results[question.id], found)
                    tried.add((question.id, answer.id))
    found.answers, found.cards = len(tried), list(_untrue_cards(assignment, key))
    return found


def _students(assignment: Assignment) -> list[SimulatedStudent]:
    """The solution, and enough students to give every answer, each at most one to a chain."""
    sheets: list[dict[str, Answer]] = []
    for question in assignment.questions:
        for answer in (*question.right, *question.choices, *question.mistakes, BLANK):
            free = (each for each in sheets if not each.keys() & {*question.ancestors, question.id})
            if (sheet := next(free, None)) is None:
                sheets.append(sheet := {})
            sheet[question.id] = answer
    return [SimulatedStudent(f"sheet{number}", each) for number, each in enumerate([{}, *sheets])]


def _compare(where: str, answer: Answer, got: QuestionResult, found: Verification) -> None:
    if got.points is None or not math.isclose(got.points, answer.points):
        earned = "no score" if got.points is None else f"{got.points:g}"
        found.points.append(
            f"{where}: should earn {answer.points:g}, and gets {earned}. {got.message}"
        )
    elif answer.says and (got.status, got.message) != (Status.WRONG, answer.says):
        found.messages.append(f"{where}: does not get its own sentence, but: {got.message}")
    elif answer is BLANK and got.status != Status.NOT_ATTEMPTED:
        found.messages.append(f"{where}: is {got.status}, but should be not attempted.")


def _untrue_cards(assignment: Assignment, key: Key) -> Iterator[str]:
    """The visible checks must accept each right answer, and never misname a mistake."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, FINGERPRINT_FILE)
        path.write_bytes(fingerprint(assignment, key).to_bytes())
        visible = Key.read(path).questions
    for name, sealed in visible.items():
        for case in key.questions[name].cases:
            observed = {check: {"facets": facets} for check, facets in case.seen.items()}
            verdict = judge(
                sealed, observed, {} if case.given else dict.fromkeys(key.questions, "")
            )
            where = f"{name}, {case.variant or 'the solution'}"
            if not case.says and verdict.status != Status.RIGHT:
                yield f"{where}: the card refuses it. {verdict.message}"
            is_named = case.says and verdict.is_known_mistake and not case.given
            if is_named and verdict.message != case.says:
                yield f"{where}: the card takes it for another mistake. {verdict.message}"
