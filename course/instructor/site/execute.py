"""Runs a released lecture in a real kernel, in a folder of its own."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from course.datasets.lookup import SIMULATED_FOLDER, simulated_folder
from course.errors import CourseError
from course.instructor.release.assignment import Assignment

CELL_SECONDS = 600


def execute(lectures: Assignment, name: str, root: Path) -> None:
    """Fill in the outputs of one of the released notebooks."""
    with tempfile.TemporaryDirectory() as scratch:
        for relative, file in lectures.files.items():
            Path(scratch, relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, Path(scratch, relative))
        if simulated := simulated_folder(root):
            shutil.copytree(simulated, Path(scratch, SIMULATED_FOLDER))
        client = NotebookClient(
            lectures.released[name], timeout=CELL_SECONDS, kernel_name="python3"
        )
        environment = os.environ | {"PLOTLY_RENDERER": "plotly_mimetype"}
        try:
            client.execute(cwd=scratch, env=environment, stderr=subprocess.DEVNULL)
        except CellExecutionError as error:
            cause = f"{error.ename}: {error.evalue}"
        except (CellTimeoutError, DeadKernelError):
            cause = f"a cell ended its kernel or ran for over {CELL_SECONDS} seconds"
        else:
            return
    raise CourseError(f"The lecture {name} does not run, so no site was written. {cause}")
