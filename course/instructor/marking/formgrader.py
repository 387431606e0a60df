"""A Jupyter server with nbgrader's formgrader on it, and its page for one submission."""

import asyncio
import contextlib
import json
import os
import secrets
import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from jinja2 import pass_context
from jinja2.runtime import Context
from jupyter_server.serverapp import ServerApp
from markupsafe import escape
from nbconvert import HTMLExporter
from nbformat import NotebookNode, from_dict
from nbgrader.server_extensions.formgrader import load_jupyter_server_extension as load_formgrader
from nbgrader.server_extensions.formgrader.base import BaseApiHandler
from nbgrader.server_extensions.formgrader.handlers import template_path
from tornado import web

from course.errors import CourseError
from course.instructor.assignment.source import read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.results import graded_assignments
from course.instructor.html import markup
from course.instructor.html.inert import FIGURE, make_inert
from course.instructor.html.outputs import PLOTLY, STATIC, figure
from course.instructor.html.pages import TEMPLATES
from course.notebook.cells import from_json
from course.notebook.matching import match_cells

# nbgrader's template writes these into the page as they are.
_ROSTER_TEXT = ("student", "first_name", "last_name", "notebook_path")


class MarkingPage(HTMLExporter):
    def __init__(self, folder: CourseFolder) -> None:
        super().__init__(
            template_name="marking",
            extra_template_basedirs=[str(TEMPLATES), template_path],
            extra_template_paths=[template_path],
        )
        self._folder = folder

    @pass_context
    def markdown2html(self, context: Context, source: str) -> str:
        return str(markup.prose(source, context.get("cell", {}).get("attachments")))

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: dict[str, Any], **options: Any
    ) -> tuple[str, dict[str, Any]]:
        # nbgrader's own autograde may have written this notebook.
        make_inert(nb)
        assignment = read_assignment(self._folder, resources["assignment_id"])
        outline = assignment.source_outlines.get(resources["notebook_id"])
        places = match_cells(outline, from_json(nb).cells) if outline else {}
        answers = {places.get(cell) for cell in outline.task_answers} if outline else set()
        for place, cell in enumerate(nb.cells):
            task, rubric = assignment.regions.split(cell.source)
            if cell.cell_type == "markdown" and place in answers:
                cell.source = _box("info", "**Student's answer**", cell.source)
            elif cell.cell_type == "markdown" and rubric:
                title = "**Mark scheme** (students do not see it)"
                cell.source = task + _box("warning", title, rubric)
            for output in cell.get("outputs", ()):
                _draw(output.get("data", {}))
        escaped = {name: str(escape(resources[name] or "")) for name in _ROSTER_TEXT}
        return super().from_notebook_node(from_dict(nb), resources | escaped, **options)


def _box(look: str, title: str, markdown: str) -> str:
    return f'\n\n<section class="alert alert-{look}">\n\n{title}\n\n{markdown}\n\n</section>'


def _draw(data: dict[str, Any]) -> None:
    if FIGURE in data:
        data["text/html"] = str(figure(data.pop(FIGURE)))
    elif "text/latex" in data and "text/html" not in data:
        data["text/html"] = str(markup.formula(data["text/latex"]))


# nbgrader's own code behind these buttons would run a plain course's students unconfined, put
# hidden tests in feedback, and release without recording a key.
_BUTTONS = {
    r"submission/([^/]+)/[^/]+/autograde": "grade",
    r"assignment/([^/]+)(?:/[^/]+)?/generate_feedback": "feedback",
    r"assignment/([^/]+)/assign": "release",
}
_COURSE = (sys.executable, "-P", "-c", "from course.instructor.cli import main; main()")


class Button(BaseApiHandler):
    """Runs a `course` command, and answers as formgrader's page expects."""

    def initialize(self, command: str) -> None:
        self.command = command

    @web.authenticated
    async def post(self, assignment: str) -> None:
        process = await asyncio.create_subprocess_exec(
            *(*_COURSE, self.command, "--", assignment),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        log, _ = await process.communicate()
        self.write(json.dumps({"success": process.returncode == 0, "log": log.decode()}))


def serve(
    folder: CourseFolder, port: int, open_browser: bool, announce: Callable[[str], None]
) -> None:
    """Run until interrupted. `announce` gets the address, with its token."""
    if not graded_assignments(folder):
        raise CourseError("There is nothing to mark yet. Run `course grade HW` first.")
    # Arguments outrank the user's Jupyter settings, which may turn the token off or listen widely.
    token = secrets.token_hex(24)
    arguments = [
        "--ServerApp.ip=127.0.0.1",
        f"--ServerApp.port={port}",
        f"--IdentityProvider.token={token}",
        "--ServerApp.base_url=/",
        "--ServerApp.allow_remote_access=False",
        "--ServerApp.allow_root=True",
        f"--ServerApp.root_dir={folder.root}",
        "--ServerApp.default_url=/formgrader/gradebook",
        f"--ServerApp.open_browser={open_browser}",
        "--ServerApp.answer_yes=True",
        "--ServerApp.log_level=ERROR",
    ]
    # nbgrader reads its settings from the working folder.
    with contextlib.chdir(folder.root):
        server = ServerApp.instance()
        server.initialize(arguments, find_extensions=False)
        # Formgrader says this at every click where nbgrader's exchange is not in use.
        server.log.addFilter(lambda record: "Unwritable directory" not in record.getMessage())
        # The first route that fits is taken, so ours are added before formgrader's.
        server.web_app.add_handlers(".*$", _routes())
        load_formgrader(server)
        # An address cannot hold every folder's name, so the gradebook is named from here.
        gradebook = quote(os.path.relpath(folder.database), safe="/ ")
        server.web_app.settings["nbgrader_formgrader"].coursedir.db_url = f"sqlite:///{gradebook}"
        server.web_app.settings["nbgrader_exporter"] = MarkingPage(folder)
        announce(f"{server.connection_url}formgrader/gradebook?token={token}")
        server.start()


def _routes() -> list[tuple[str, type[web.RequestHandler], dict[str, str]]]:
    return [
        *((f"/formgrader/api/{url}", Button, {"command": name}) for url, name in _BUTTONS.items()),
        (r"/course/static/(.*)", web.StaticFileHandler, {"path": str(STATIC)}),
        (r"/course/plotly/(plotly\.min\.js)", web.StaticFileHandler, {"path": str(PLOTLY.parent)}),
    ]
