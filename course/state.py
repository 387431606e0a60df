"""What the course's library knows of the one notebook that runs in this process."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class NotebookState:
    # Noted at the first import, since a student's code may change the working folder later.
    folder: Path = field(default_factory=Path.cwd)
    # The grader sets this. A check then only hands it what it observed, and never sees a key.
    observer: Callable[[Any], None] | None = None
    # Finishes those checks of the last question that waited for held-out rows.
    observe_waiting: Callable[[], dict[str, Any]] = dict
    # Which recorded answer each question checked so far has matched.
    variants: dict[str, str] = field(default_factory=dict)
    # The files that the grader chose for the data sets, whatever the working folder.
    pinned_data: dict[str, Path] = field(default_factory=dict)
    # Each data set asked for, with its SHA-256 once it has been found.
    used_data: dict[str, str] = field(default_factory=dict)


state = NotebookState()
