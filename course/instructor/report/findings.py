"""What an instructor should act on: misconceptions, unexplained answers and loose ends."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from course.checks.verdict import Status
from course.instructor.gradebook.records import QuestionResult, Standing, StudentResult
from course.instructor.report.analysis import FEWEST_TO_CORRELATE, Answers, Item
from course.instructor.report.pages import counted

_LOOSE_ENDS = {
    Standing.UNREADABLE: "handed in work that could not be read. Ask for another copy.",
    Standing.NOT_GRADED: "handed in work that is not graded yet. Run `course grade`.",
    Standing.NEEDS_MARKING: "handed in written answers that are still to mark. Run `course mark`.",
    Standing.MISSING: "handed in nothing.",
}


@dataclass(frozen=True)
class Group:
    """Students who went wrong on one question in the same way."""

    question: str
    students: list[str]
    example: QuestionResult


@dataclass(frozen=True)
class Concern:
    text: str
    students: list[str]


def misconceptions(questions: dict[str, Answers]) -> list[Group]:
    return _groups(questions, lambda answer: answer.mistake)


def unexplained(questions: dict[str, Answers]) -> list[Group]:
    groups = _groups(questions, lambda answer: "" if answer.mistake else answer.signature)
    return [group for group in groups if len(group.students) > 1]


def _groups(questions: dict[str, Answers], kind: Callable[[QuestionResult], str]) -> list[Group]:
    groups = []
    for label, answers in questions.items():
        alike = defaultdict(list)
        for student, answer in answers.items():
            # A mistake carried on correctly into a later question is counted where it was made.
            if answer.status == Status.WRONG and kind(answer):
                alike[kind(answer)].append(student)
        for students in alike.values():
            shortest = min((answers[student] for student in students), key=_reading_effort)
            groups.append(Group(label, students, shortest))
    return sorted(groups, key=lambda group: -len(group.students))


def _reading_effort(answer: QuestionResult) -> tuple[bool, int]:
    return not answer.answer.strip(), len(answer.answer)


def concerns(results: list[StudentResult], items: list[Item]) -> list[Concern]:
    found = [Concern(text, []) for item in items if (text := _doubt(item))]
    flagged = defaultdict(list)
    for result in results:
        for flag in result.flags:
            flagged[flag].append(result.student)
    found += [Concern(flag, students) for flag, students in flagged.items()]
    for standing, advice in _LOOSE_ENDS.items():
        if students := [result.student for result in results if _stands(result, standing)]:
            found.append(Concern(f"{counted(len(students), 'student')} {advice}", students))
    return found


def _stands(result: StudentResult, standing: Standing) -> bool:
    """Flagged work may wait for a marker as well."""
    unmarked = any(q.written and q.points is None for q in result.questions)
    return result.standing == standing or (unmarked and standing == Standing.NEEDS_MARKING)


def _doubt(item: Item) -> str:
    if item.earned == 0 and item.marked - item.not_attempted >= FEWEST_TO_CORRELATE / 2:
        return f"Nobody earned a point on {item.label}. Check its prompt and its test."
    if item.discrimination and item.discrimination.high < 0:
        return (
            f"Students who did better elsewhere did worse on {item.label}. "
            "Check its prompt and its test."
        )
    return ""
