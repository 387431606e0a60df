"""Reads `course.toml`, the course's limits and deadlines."""

from dataclasses import dataclass, field
from pathlib import Path

from course.instructor.sandbox.job import Limits


@dataclass(frozen=True)
class Settings:
    limits: Limits = field(default_factory=Limits)


def read_settings(root: Path) -> Settings:
    return Settings()
