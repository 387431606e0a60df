"""An answer key: what the checks saw of the solution, and of each known mistake.

The private key holds measures. A fingerprint is the same thing for students: the visible checks
only, with digests in place of measures.
"""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from course.checks.measure import Tolerance

KEYS_FOLDER = ".keys"


@dataclass(frozen=True)
class CheckKey:
    subject: str
    rel: float = Tolerance.rel
    abs: float = Tolerance.abs
    says: str = ""
    secret: bool = False
    hidden: bool = False

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.rel, self.abs)


@dataclass(frozen=True)
class Case:
    """One recorded answer to a question: the solution, a free choice or a known mistake."""

    # Facets by check id.
    seen: dict[str, Any]
    points: float
    # Empty for the solution.
    variant: str = ""
    # The variants of earlier questions that this answer carries on.
    given: dict[str, str] = field(default_factory=dict)
    # A known mistake's sentence; right answers have none.
    says: str = ""
    section: str = ""


@dataclass(frozen=True)
class QuestionKey:
    points: float
    checks: dict[str, CheckKey]
    # The solution comes first.
    cases: list[Case]
    hints: list[str] = field(default_factory=list)
    sealed: bool = False


@dataclass(frozen=True)
class Key:
    questions: dict[str, QuestionKey]
    # The hash of each data set that it was recorded on.
    data: dict[str, str] = field(default_factory=dict)
    # Of the source, data and libraries. A fingerprint has none.
    digest: str = ""
    # For `course check`: each notebook as it was handed out, and the corrections since.
    handout: dict[str, Any] = field(default_factory=dict)
    errata: list[str] = field(default_factory=list)
    # What the card says of each question that is no longer graded.
    waivers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        stored = json.loads(path.read_bytes())
        for name, question in stored["questions"].items():
            question["checks"] = {id: CheckKey(**each) for id, each in question["checks"].items()}
            question["cases"] = [Case(**each) for each in question["cases"]]
            stored["questions"][name] = QuestionKey(**question)
        return cls(**{each.name: stored[each.name] for each in fields(cls) if each.name in stored})

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1, ensure_ascii=False).encode() + b"\n"
