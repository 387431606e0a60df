"""The grades of one assignment that are ready for an LMS."""

from dataclasses import dataclass

from course.instructor.roster.student import Student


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
