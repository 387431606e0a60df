"""One assignment's grades on their way to a file."""

import csv
import io
from dataclasses import dataclass, field

from course.instructor.gradebook.students import Student


@dataclass
class Grades:
    assignment: str
    max_score: float
    scores: list[tuple[Student, float]]

    def scaled(self, score: float, possible: float | None) -> float:
        """The score out of the points that the LMS gives the assignment, where those are known."""
        return round(score * (possible / self.max_score if possible and self.max_score else 1), 2)

    def scaling_note(self, possible: float | None) -> list[str]:
        if not possible or self.max_score in (0, possible):
            return []
        return [f"Scores are scaled from {self.max_score:g} points to the LMS's {possible:g}."]


@dataclass
class GradeFile:
    rows: list[list[str | float | None]]
    # What the instructor should know before using it.
    notes: list[str] = field(default_factory=list)

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        csv.writer(text).writerows(map(_written, row) for row in self.rows)
        return text.getvalue().encode()


def _written(cell: str | float | None) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str):
        # A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return f"{cell:.4f}".rstrip("0").rstrip(".")
