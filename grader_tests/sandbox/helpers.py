"""Short ways to write jobs and to read their runs."""

import time
from textwrap import dedent

import psutil
import pytest

from course.instructor.sandbox.job import Code, Job
from course.instructor.sandbox.pool import can_confine

needs_confinement = pytest.mark.skipif(not can_confine(), reason="needs Landlock and seccomp")


def check(source):
    return Code(dedent(source), is_test=True)


def set_up(source):
    return Code(dedent(source), is_setup=True)


def job(*cells, name="job", files=None):
    cells = [Code(dedent(each)) if isinstance(each, str) else each for each in cells]
    return Job(name, cells, files or {})


def run(box, *cells, files=None):
    (result,) = box.run([job(*cells, files=files)])
    assert not result.fault
    return result


def text(cell):
    """All that a cell printed or showed, as plain text."""
    parts = (
        each.get("text") or each.get("data", {}).get("text/plain", "") for each in cell.outputs
    )
    return "".join(parts).strip()


def endings(result):
    return [cell.ending for cell in result.cells]


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result
