"""Starting and ending a sandbox."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from sandbox.helpers import eventually, is_running, job, needs_confinement, run, text

from course import datasets
from course.errors import CourseError
from course.instructor.sandbox import pool


def start_grader(temporary, **settings):
    grader = psutil.Popen(
        [sys.executable, Path(__file__).with_name("grader_process.py")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(temporary)},
    )
    with grader.stdin:
        grader.stdin.write(json.dumps({"confined": pool.can_confine()} | settings).encode())
    return grader


@pytest.mark.parametrize(
    "death, settings",
    [
        (signal.SIGKILL, {}),
        (signal.SIGINT, {}),
        (signal.SIGKILL, {"without_fork": True, "confined": False}),
    ],
)
def test_nothing_outlives_the_grader(tmp_path, death, settings):
    grader = start_grader(tmp_path, cells=["!trap '' INT; touch began; sleep 999"], **settings)
    assert eventually(lambda: list(tmp_path.glob("*/wardens/*/*/work/began")))
    processes = grader.children(recursive=True)
    assert len(processes) >= 3
    grader.send_signal(death)
    grader.wait()
    grader.stdout.close()
    assert eventually(lambda: not any(map(is_running, processes)))
    assert list(tmp_path.iterdir()) == []


def test_nothing_outlives_a_grader_killed_while_warming_up(tmp_path):
    grader = start_grader(tmp_path, cells=["1"], imports=["sklearn.linear_model"])
    assert eventually(lambda: len(grader.children()) == 2)
    processes = grader.children()
    grader.kill()
    grader.wait()
    grader.stdout.close()
    assert eventually(lambda: not any(map(is_running, processes)))
    assert list(tmp_path.iterdir()) == []


def test_a_folder_left_by_a_power_cut_is_removed_but_not_one_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    left = tmp_path / "course-sandbox-left"
    with pool.Sandbox(workers=1, confined=False):
        (in_use,) = tmp_path.iterdir()
        left.mkdir()
        for folder in (left, in_use):
            (folder / "plan.json").touch()
            os.utime(folder / "plan.json", (0, 0))
        pool.Sandbox(workers=1, confined=False).close()
        assert list(tmp_path.iterdir()) == [in_use]


@pytest.mark.parametrize("without_fork", [False, True])
def test_unconfined_runs_recover_too(tmp_path, without_fork):
    cells = ["import os; x = 1", "os._exit(0)", f"print(x, len(open({__file__!r}).read()) > 0)"]
    with start_grader(tmp_path, cells=cells, confined=False, without_fork=without_fork) as grader:
        result = json.load(grader.stdout)
    assert [each["ending"] for each in result["cells"]] == ["finished", "stopped", "finished"]
    assert result["cells"][2]["outputs"][0]["text"] == "1 True\n"
    assert list(tmp_path.iterdir()) == []


def test_without_confinement_the_ways_forward_are_named(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    with pytest.raises(CourseError, match="WSL 2.*Linux container.*--unconfined"):
        pool.Sandbox()


def test_jobs_are_pulled_lazily(box):
    jobs = (job("1") for _ in range(1000))
    assert text(next(box.run(jobs)).cells[0]) == "1"
    assert len(list(jobs)) > 980
    assert text(run(box, "2").cells[0]) == "2"


@needs_confinement
def test_a_secret_that_turns_out_readable_stops_the_run(tmp_path, monkeypatch):
    (library := tmp_path / "library").mkdir()
    (library / "key").touch()
    monkeypatch.setenv("PYTHONPATH", str(library))
    with pool.Sandbox(workers=1, secret=[tmp_path / "keys"]) as box:
        run(box, "1")
        (tmp_path / "keys").symlink_to(library)
        with pytest.raises(CourseError, match="could read .*key"):
            run(box, "1")


@needs_confinement
def test_only_public_modules_are_warmed(tmp_path, monkeypatch):
    (homework := tmp_path / "source" / "hw").mkdir(parents=True)
    (notebook := homework / "hw.ipynb").touch()
    (homework / "solution.py").write_text("answer = 1")
    monkeypatch.setenv("PYTHONPATH", str(homework))
    settings = {
        "imports": ["wave", "solution", "xml.dom.minidom"],
        "data": {"cars": datasets.locate("cars", tmp_path)},
        "spare_data": {"tips": datasets.locate("tips", tmp_path)},
        "secret": [tmp_path, homework.parent],
    }
    warmed = (
        "import sys\n[m in sys.modules for m in ('wave', 'xml.dom.minidom', 'sched', 'solution')]"
    )
    load = "from course import datasets\ndatasets.load('cars').empty, datasets.load('tips').empty"
    with pool.Sandbox(workers=1, **settings) as box:
        cells = run(box, warmed, load, "import solution", f"open({str(notebook)!r})").cells
    assert list(map(text, cells[:2])) == ["[True, True, False, False]", "(False, False)"]
    assert cells[2].error in ("ModuleNotFoundError", "PermissionError")
    assert cells[3].error == "PermissionError"


def test_closing_ends_every_call_that_is_running_waiting_or_still_to_come(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    endless = job("!touch began; sleep 999", "#" * 10**6)
    with ThreadPoolExecutor(4) as threads:
        with pool.Sandbox(workers=1, confined=pool.can_confine()) as box:
            calls = [threads.submit(box.run_one, endless) for _ in range(4)]
            assert eventually(lambda: list(tmp_path.glob("*/wardens/*/*/work/began")))
        for call in [*calls, threads.submit(box.run_one, endless)]:
            with pytest.raises(CourseError, match="was closed"):
                call.result()
    box.close()


def test_the_data_asked_for_is_reported_whatever_follows(box):
    load = "import os\nfrom course import datasets\ndatasets.load('cars')"
    missing = "datasets.lookup.locate = lambda *_: 1 / 0\ndatasets.load('wine')"
    invented = "from course.state import state\nstate.used_data['../x'] = ''"
    result = run(box, load, invented, missing, "try: datasets.path('tips')\nfinally: os._exit(0)")
    assert result.data == ["cars", "tips", "wine"]
    assert run(box, "1").data == []
