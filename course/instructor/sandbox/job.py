"""What goes into the sandbox, and what comes out."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Code:
    source: str
    # A test is compiled and run beyond the reach of what earlier cells did to the shell.
    is_test: bool = False
    # A set-up cell is the course's own, and the variables that it binds are the given ones.
    is_setup: bool = False
    # Before this cell runs, the given variables and any that a reset removed are put back.
    restores: bool = False
    # Its check shows the student's card, from the fingerprint, and hands over no observation.
    shows_card: bool = False


@dataclass(frozen=True)
class Sequel:
    """Cells to run once the notebook has ended, from the state that one of its cells left.

    Only then are these texts written beside the notebook, so its own run cannot show them.
    """

    after: int
    cells: list[Code]
    files: dict[str, str]


@dataclass(frozen=True)
class Job:
    """One notebook's code cells, and the files to copy beside it, by relative name."""

    name: str
    cells: list[Code]
    files: dict[str, Path] = field(default_factory=dict)
    # Whether all of its code is the author's, so that what it reports can be believed.
    is_authors: bool = False
    sequel: Sequel | None = None


class Ending(StrEnum):
    FINISHED = "finished"  # with proof that the cell ran to its end
    RAISED = "raised"
    STOPPED = "stopped"  # it hung, passed a limit, or ended its process
    NOT_RUN = "not run"  # the notebook's time was used up


@dataclass
class CellRun:
    ending: Ending
    # Valid nbformat outputs, as plain dicts.
    outputs: list[dict[str, Any]] = field(default_factory=list)
    # The exception's class name when the cell raised.
    error: str = ""
    # Why it did not finish, in a sentence for the student.
    reason: str = ""
    # A test's last expression, when that is a boolean or a number (nan and infinities included).
    value: bool | float | None = None
    # What the cell's `checks.grade` call observed. JSON from the student's process: untrusted.
    observed: Any = None
    # What confinement denied to a cell that did not finish, such as "the network".
    denied: str = ""
    # Why a plain test's passing may be forged, such as "`np.isclose` was replaced".
    suspicion: str = ""
    # The given variables that a student's cell rebound, deleted or changed in place.
    spoiled: list[str] = field(default_factory=list)


@dataclass
class Run:
    name: str
    cells: list[CellRun]
    # Harmless events worth a line, such as an ignored `%pip install`.
    notes: list[str] = field(default_factory=list)
    # Set when the sandbox itself failed, which is never the student's fault.
    fault: str = ""
    cpu_seconds: float = 0
    # The data sets that the notebook asked for, whether or not it got them.
    data: list[str] = field(default_factory=list)
    # How the sequel's cells ran. Empty if that state could not be kept.
    sequel: list[CellRun] = field(default_factory=list)
