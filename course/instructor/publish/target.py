"""Where a folder meant for students must not be put."""

from pathlib import Path

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder


def refuse_inside_course(folder: CourseFolder, target: Path) -> None:
    """What lies in one of nbgrader's steps would be released, collected or graded."""
    for step in ("source", "release", "submitted", "autograded", "feedback"):
        if target.resolve().is_relative_to(folder.step(step).resolve()):
            raise CourseError(f"{target} is inside the course's {step}/. Name a folder outside it.")
