"""A Jupyter server with nbgrader's formgrader on it, and nothing else."""

import asyncio
import contextlib
import json
import secrets
import sys
from collections.abc import Callable

from jupyter_server.serverapp import ServerApp
from nbgrader.server_extensions.formgrader import load_jupyter_server_extension as load_formgrader
from nbgrader.server_extensions.formgrader.base import BaseApiHandler
from tornado import web

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.results import graded_assignments
from course.instructor.report.figures import PLOTLY, STATIC
from course.instructor.report.marking_page import MarkingPage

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
        server.web_app.settings["nbgrader_exporter"] = MarkingPage(folder.config)
        announce(f"{server.connection_url}formgrader/gradebook?token={token}")
        server.start()


def _routes() -> list[tuple[str, type[web.RequestHandler], dict[str, str]]]:
    return [
        *((f"/formgrader/api/{url}", Button, {"command": name}) for url, name in _BUTTONS.items()),
        (r"/course/static/(.*)", web.StaticFileHandler, {"path": str(STATIC)}),
        (r"/course/plotly/(plotly\.min\.js)", web.StaticFileHandler, {"path": str(PLOTLY.parent)}),
    ]
