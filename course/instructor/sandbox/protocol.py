"""What a warden and a kernel agree on.

The kernel greets with a line of JSON. Then the warden sends a line of JSON for each cell, and the
kernel replies with three: how the cell ended, what a check observed, and the outputs.
"""

from dataclasses import dataclass
from pathlib import Path

from course.instructor.config.limits import MB, Limits

OBSERVED_BYTES = 16 * MB
CUT_NOTICE = "\n[The rest of this cell's output was cut: it is over the size limit.]\n"


def output_bytes(limits: Limits) -> int:
    return int(limits.output_mb * MB)


@dataclass(frozen=True)
class Scratch:
    """The only folder that a kernel may write to."""

    root: Path

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def install_mark(self) -> Path:
        """Exists once the notebook has tried to install a package."""
        return self.root / "install"

    @property
    def streams(self) -> dict[str, Path]:
        """Where descriptors 1 and 2 lead."""
        return {name: self.root / name for name in ("stdout", "stderr")}
