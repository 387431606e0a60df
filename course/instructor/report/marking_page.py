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
                cell.source = self._with_boxed_rubric(cell.source)
            for output in cell.get("outputs", ()):
                _draw(output.get("data", {}))
        escaped = {name: str(escape(resources[name] or "")) for name in _ROSTER_TEXT}
        return super().from_notebook_node(from_dict(nb), resources | escaped, **options)

    def _with_boxed_rubric(self, source: str) -> str:
        task, rubric = self._regions.split(source)
        box = '<section class="alert alert-warning">\n\n**Mark scheme** (students do not see it)'
        return f"{task}\n\n{box}\n\n{rubric}\n\n</section>" if rubric else source


def _draw(data: dict[str, Any]) -> None:
    if FIGURE in data:
        data["text/html"] = str(figure(data.pop(FIGURE)))
    elif "text/latex" in data and "text/html" not in data:
        data["text/html"] = str(markup.formula(data["text/latex"]))
