"""A table of grades on its way to a file."""

import csv
import io
from dataclasses import dataclass, field

Cell = str | float | None


@dataclass
class Sheet:
    rows: list[list[Cell]]
    # What the instructor should know before using it.
    notes: list[str] = field(default_factory=list)

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        csv.writer(text).writerows(map(_written, row) for row in self.rows)
        return text.getvalue().encode()


def _written(cell: Cell) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str):
        # A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return f"{cell:.4f}".rstrip("0").rstrip(".")
