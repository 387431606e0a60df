"""The result of judging one question."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    NOT_ATTEMPTED = "not attempted"
    FAULT = "grader fault"


@dataclass(frozen=True)
class Verdict:
    status: Status
    points: float = 0
    # Speaks only of the student's own answer, never of an expected value.
    message: str = ""
    # The known mistake or the free choice that the answer matches, by its id in the key.
    variant: str = ""
    # For a known mistake: the lecture section that teaches the point.
    section: str = ""
    # Equal for wrong answers that behave alike and match no known mistake.
    signature: str = ""
