"""What each question is called in its notebook."""

import json
import re
from pathlib import Path

from course.instructor.report.inert import joined

_HEADING = re.compile(
    r"^#{2,6} +(?:Question \w+[:.] *)?(.+?)(?: *\(\S+ points?\))? *$", re.MULTILINE
)


def question_titles(notebooks: list[Path]) -> dict[tuple[str, str], str]:
    """By notebook and id: the last heading before a question, less its number and points."""
    titles = {}
    for path in notebooks:
        title = ""
        for cell in json.loads(path.read_bytes())["cells"]:
            role = cell["metadata"].get("nbgrader", {})
            if cell["cell_type"] == "markdown" and not role.get("solution"):
                headings = _HEADING.findall(joined(cell["source"]))
                title = headings[-1] if headings else title
            if "points" in role:
                titles[path.stem, role["grade_id"]], title = title, ""
    return titles
