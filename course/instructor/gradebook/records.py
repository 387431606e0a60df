"""A class's results, as feedback, the class report and exports read them."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from course.checks.verdict import Status


class Standing(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs marking"  # a written answer waits for a marker, or for another look
    FLAGGED = "flagged"  # there is a score, and a cause for the instructor to look at it
    UNREADABLE = "unreadable"
    NOT_GRADED = "not graded"  # handed in, and `course grade` has not seen it
    MISSING = "missing"


@dataclass
class QuestionResult:
    notebook: str
    id: str
    max_points: float
    # The marker's points if there are any, plus extra credit. None while it waits for a marker.
    points: float | None
    written: bool = False
    # What the automatic check found. None for a written answer that was attempted.
    status: Status | None = None
    # Safe to show the student: it holds no hidden test and no expected value.
    message: str = ""
    # The known mistake that the answer matches, and the lecture section that teaches the point.
    mistake: str = ""
    section: str = ""
    # Equal for wrong answers that behave alike and match no known mistake; otherwise empty.
    signature: str = ""
    # The student's own code or text for this question.
    answer: str = ""
    comment: str = ""


@dataclass
class StudentResult:
    student: str
    name: str
    assignment: str
    standing: Standing
    max_score: float
    # After the late penalty. None where there is no result, which is not a score of 0.
    score: float | None = None
    penalty: float = 0
    submitted: datetime | None = None
    questions: list[QuestionResult] = field(default_factory=list)
    # For the instructor to act on.
    flags: list[str] = field(default_factory=list)
    # What was repaired or ignored without harm. Safe to show the student.
    notes: list[str] = field(default_factory=list)
