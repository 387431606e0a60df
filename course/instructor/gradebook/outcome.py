"""What grading one submission comes to."""

from dataclasses import dataclass, field
from datetime import datetime

from course.instructor.gradebook.records import QuestionResult


@dataclass
class Scored:
    """One question's automatic result."""

    result: QuestionResult
    # A digest of the student's work on it, which tells when a mark is due another look.
    work: str
    # The cells whose comments belong to it. None do if it is only the place to answer a task.
    cells: list[str]


@dataclass
class Outcome:
    student: str
    content: str
    # Empty when the submission could not be graded, which leaves any earlier scores alone.
    questions: list[Scored] = field(default_factory=list)
    # The untouched answer cells, by notebook and name.
    blanks: set[tuple[str, str]] = field(default_factory=set)
    timestamp: datetime | None = None
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    retry: bool = False
