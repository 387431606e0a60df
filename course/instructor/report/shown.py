"""An autograded notebook, cut down to what its student may see."""

import json
from dataclasses import replace
from typing import Any

from course.instructor.assignment import gate
from course.instructor.assignment.private import letters
from course.instructor.assignment.source import Assignment
from course.instructor.html.inert import BITMAPS, make_inert
from course.notebook.cells import Cell, Notebook, from_json
from course.notebook.matching import match_cells
from course.notebook.outline import Role, SourceCell

_WITHHELD = {
    "output_type": "stream",
    "name": "stdout",
    "text": "[Left out: this output quotes a hidden check.]",
}
# Anything shorter, such as `else:`, gives nothing away and turns up by chance.
_SHORTEST_SECRET = 7


def shown_cells(
    assignment: Assignment, stem: str, autograded: Notebook
) -> list[tuple[Cell, SourceCell | None]]:
    """Each cell, with the source's cell that it stands for."""
    # nbgrader's own autograde may have written this notebook.
    make_inert(notebook := autograded.to_json())
    cells, regions = from_json(notebook).cells, assignment.regions
    places = match_cells(assignment.source_outlines[stem], cells)
    originals = {place: original for original, place in places.items()}
    texts = [regions.split(cell.source) for cell in cells]
    known = letters("\n".join(visible for visible, _ in texts))
    lines = {letters(line) for _, hidden in texts for line in hidden.split("\n")}
    secrets = [line for line in lines if len(line) >= _SHORTEST_SECRET and line not in known]

    shown = []
    for place, (cell, (visible, hidden)) in enumerate(zip(cells, texts, strict=True)):
        original = originals.get(place)
        if original and original.is_fixed:
            gate.check_text(cell, visible, regions)
            cell.attachments = gate.shown_attachments(cell, visible)
        # Even a print in the student's own function would give away what a test passed to it.
        is_test = bool(hidden or (original and original.role is Role.TEST))
        outputs = [] if is_test else [_screened(each, secrets) for each in cell.outputs]
        shown.append((replace(cell, source=visible, outputs=outputs), original))
    return shown


def _screened(output: dict[str, Any], secrets: list[bytes]) -> dict[str, Any]:
    def quotes() -> bool:
        texts = [output.get("text", ""), output.get("evalue", ""), *output.get("traceback", ())]
        texts += [data for kind, data in output.get("data", {}).items() if kind not in BITMAPS]
        plain = (x if isinstance(x, str) else json.dumps(x, ensure_ascii=False) for x in texts)
        content = b"".join(map(letters, plain)) if secrets else b""
        return any(line in content for line in secrets)

    if output["output_type"] == "error" and quotes():
        output["traceback"] = []
    return _WITHHELD if quotes() else output
