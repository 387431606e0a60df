"""How a page names a question's result: by a sign and words, which colour only repeats."""

from typing import NamedTuple

from course.checks.verdict import Status
from course.instructor.gradebook.records import QuestionResult


class Outcome(NamedTuple):
    look: str
    sign: str
    words: str


def outcome(question: QuestionResult) -> Outcome:
    """The points decide, since a marker may overrule the automatic check."""
    if question.points is None:
        return Outcome("waiting", "…", "Not marked yet")
    if question.points >= question.max_points > 0 or (
        not question.max_points and question.status in (Status.RIGHT, None)
    ):
        return Outcome("right", "✓", "Full marks")
    if question.points > 0:
        return Outcome("waiting", "◐", "Part marks")
    if question.status == Status.FAULT:
        return Outcome("waiting", "!", "Grader’s fault")
    if question.status == Status.NOT_ATTEMPTED:
        return Outcome("idle", "○", "Not attempted")
    return Outcome("wrong", "✗", "No marks")
