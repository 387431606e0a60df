"""The settings that a sandbox's processes share. They hold no notebook's text."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from course.instructor.config.limits import Limits


@dataclass(frozen=True)
class Plan:
    # A temporary folder that holds everything the sandbox writes.
    runtime: str
    grader_pid: int
    grader_home: str
    limits: Limits
    imports: list[str]
    data: dict[str, str]
    # Data sets that a notebook may ask for, but that are not worth parsing in advance.
    spare_data: dict[str, str]
    secret: list[str]
    confined: bool
    font_cache: str

    def save(self) -> None:
        Path(self.runtime, "plan.json").write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, runtime: str) -> Self:
        fields = json.loads(Path(runtime, "plan.json").read_bytes())
        return cls(**fields | {"limits": Limits(**fields["limits"])})
