"""The result of judging one question."""

from dataclasses import dataclass
from enum import StrEnum

# How the variant starts of an answer that matches nothing in the key. The names of the variables
# that are at fault may follow, so that a later question can tell whether it uses one.
UNRECOGNISED = "unrecognised"
# How the variant of a free choice starts.
CHOICE = "choice"
# What a card may say in place of a status.
RECORDED, UNCHECKED, WAIVED = "recorded", "unchecked", "not graded"


class Status(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    NOT_ATTEMPTED = "not attempted"
    FAULT = "grader fault"


class Waiver(StrEnum):
    """What students are told of a question that `course.toml` takes out of the grading."""

    FULL_MARKS = "Everyone gets this question's points, whatever their answer."
    DROPPED = "This question has been dropped, and does not count."


@dataclass(frozen=True)
class Verdict:
    status: Status
    points: float = 0
    # Speaks only of the student's own answer, never of an expected value.
    message: str = ""
    # The known mistake or free choice that the answer matches, by its id; empty for the solution.
    variant: str = UNRECOGNISED
    # For a known mistake: the lecture section that teaches the point.
    section: str = ""
    # Equal for wrong answers that behave alike and match no known mistake.
    signature: str = ""
    # The earlier question whose mistake may be all that is wrong with this answer.
    waits_for: str = ""
    # Whether it holds a model whose classes are coded otherwise than the solution's.
    is_recoded: bool = False

    @property
    def is_recognised(self) -> bool:
        return not self.variant.startswith(UNRECOGNISED)

    @property
    def is_known_mistake(self) -> bool:
        return self.status == Status.WRONG and self.is_recognised
