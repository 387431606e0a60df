"""Writes notebooks, the contents and the credits as MyST Markdown for Sphinx."""

import re
from itertools import count
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from course import datasets
from course.instructor.site.outputs import PLOTLY, output_html
from course.selfcheck.notebook import TEXT_STUBS

TITLE = "Regression"
_EMPTY_ANSWERS = TEXT_STUBS | {"# YOUR CODE HERE"}
_WELCOME = """\
A first course in regression, for people who know basic Python and pandas.

Each lecture is a Jupyter notebook, shown here with its results. The figures are live: hover, zoom
and move their sliders. The homework pages show the questions. To answer them and have them checked,
open the notebooks in the repository that your instructor gave you.
"""
_SIMULATED = """
```{warning}
This site was built on simulated data, so some results differ from the text.
```
"""


def write_notebook(project: Path, page: str, notebook: NotebookNode) -> None:
    blocks = []
    numbers = count()

    def raw(html: str) -> str:
        # From a file, because a figure's data is longer than any line that the parser accepts.
        file = project / f"{page}-{next(numbers)}.html"
        file.write_text(html, encoding="utf-8")
        return f"```{{raw}} html\n:file: {file.name}\n```"

    for cell in notebook.cells:
        if cell.source.strip() in _EMPTY_ANSWERS:
            continue
        if cell.cell_type == "markdown":
            blocks.append(_markdown(cell))
        elif cell.cell_type == "code" and (is_solution(cell) or not is_grade(cell)):
            blocks.append(_code(cell))
            blocks += [raw(output_html(output)) for output in cell.outputs]
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    if any(PLOTLY in output.get("data", {}) for output in outputs):
        scripts = ("plotly.min.js", "figures.js")
        blocks.append(raw("".join(f'<script src="_static/{each}"></script>' for each in scripts)))
    if not blocks or not blocks[0].startswith("# "):
        blocks.insert(0, f"# {page}")
    (project / f"{page}.md").write_text("\n\n".join(blocks), encoding="utf-8")


def write_front(project: Path, sections: dict[str, list[str]], is_simulated: bool) -> None:
    front = [f"# {TITLE}", _WELCOME + (_SIMULATED if is_simulated else "")]
    for caption, pages in (sections | {"About": ["data"]}).items():
        if pages:
            entries = "\n".join(pages)
            front.append(f"```{{toctree}}\n:caption: {caption}\n:maxdepth: 1\n\n{entries}\n```")
    (project / "index.md").write_text("\n\n".join(front), encoding="utf-8")
    (project / "data.md").write_text(f"# Data and credits\n\n{datasets.credits()}", "utf-8")


def _markdown(cell: NotebookNode) -> str:
    # Jupyter needs two backslashes before a dollar sign, and MyST one.
    text = cell.source.replace("\\\\$", "\\$")
    for name, bundle in cell.get("attachments", {}).items():
        kind, content = next(iter(bundle.items()))
        text = text.replace(f"attachment:{name}", f"data:{kind};base64,{content}")
    return text


def _code(cell: NotebookNode) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", cell.source))])
    code = f"{fence}ipython3\n{cell.source}\n{fence}"
    if cell.metadata.get("jupyter", {}).get("source_hidden"):
        return f'<details class="code"><summary>Show the code</summary>\n\n{code}\n\n</details>'
    return code
