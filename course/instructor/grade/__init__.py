"""Grades a class: find, read, rebuild, run confined, score, store."""

from course.instructor.grade.classroom import grade_class

__all__ = ["grade_class"]
