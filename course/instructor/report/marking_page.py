"""Draws one submission for a marker, on nbgrader's own template."""

from typing import Any

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import escape
from nbconvert import HTMLExporter
from nbformat import NotebookNode, from_dict
from nbgrader.server_extensions.formgrader.handlers import template_path
from traitlets.config import Config

from course.instructor.report import markup
from course.instructor.report.figures import figure
from course.instructor.report.hidden import Regions
from course.instructor.report.inert import FIGURE, make_inert
from course.instructor.report.pages import TEMPLATES

# nbgrader's template writes these into the page as they are.
_ROSTER_TEXT = ("student", "first_name", "last_name", "notebook_path")


class MarkingPage(HTMLExporter):
    def __init__(self, course_config: Config) -> None:
        super().__init__(
            template_name="marking",
            extra_template_basedirs=[str(TEMPLATES), template_path],
            extra_template_paths=[template_path],
        )
        self._regions = Regions(course_config)

    @pass_context
    def markdown2html(self, context: Context, source: str) -> str:
        return str(markup.prose(source, context.get("cell", {}).get("attachments")))

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: dict[str, Any], **options: Any
    ) -> tuple[str, dict[str, Any]]:
        # nbgrader's own autograde may have written this notebook.
        make_inert(nb)
        for cell in nb.cells:
            if cell.cell_type == "markdown":
                cell.source = self._boxed(cell)
            for output in cell.get("outputs", ()):
                _draw(output.get("data", {}))
        escaped = {name: str(escape(resources[name] or "")) for name in _ROSTER_TEXT}
        return super().from_notebook_node(from_dict(nb), resources | escaped, **options)

    def _boxed(self, cell: NotebookNode) -> str:
        """Set a rubric, and the answer to a task, apart from the text around them."""
        if cell.get("id", "").endswith("-answer") and "nbgrader" not in cell.metadata:
            return _box("info", "**Student's answer**", cell.source)
        task, rubric = self._regions.split(cell.source)
        title = "**Mark scheme** (students do not see it)"
        return task + _box("warning", title, rubric) if rubric else cell.source


def _box(look: str, title: str, markdown: str) -> str:
    return f'\n\n<section class="alert alert-{look}">\n\n{title}\n\n{markdown}\n\n</section>'


def _draw(data: dict[str, Any]) -> None:
    if FIGURE in data:
        data["text/html"] = str(figure(data.pop(FIGURE)))
    elif "text/latex" in data and "text/html" not in data:
        data["text/html"] = str(markup.formula(data["text/latex"]))
