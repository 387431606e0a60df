import os
from pathlib import Path

import pytest

from course import datasets

# Each core has a worker already, and a library's idle threads would spin on the other's.
for library in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
_SHORTCUTS = str(Path(__file__).with_name("shortcuts"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.getenv("PYTHONPATH"), _SHORTCUTS]))
# These folders' tests come last, so that no worker waits while another finishes a slow one.
_QUICK = ("checks", "data", "marking", "marks", "reports", "similar")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that share a costly fixture on one worker, so that it is built once."""
    items.sort(key=lambda item: item.path.parent.name in _QUICK)
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            shared = item.path.parent.name in ("sandbox", "publish")
            item.add_marker(
                pytest.mark.xdist_group(item.path.parent.name if shared else item.path.stem)
            )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture
def runnable_course(tmp_path):
    """A folder in which any notebook finds its data: the real sets, or else the simulations."""
    if not all(map(datasets.is_present, datasets.NAMES)):
        datasets.simulate(tmp_path)
    return tmp_path
