"""Failures that are not the student's: what confinement denied, and kills from outside."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from sandbox.helpers import endings, eventually, job, needs_confinement, run

from course.instructor.sandbox.pool import Sandbox

pytestmark = needs_confinement

NETWORK, FILE, PROCESS = "the network", "a file outside its folder ({file})", "another process"
SET_UP = "import multiprocessing.managers as m, os, socket, subprocess, sys, urllib.request as u"
DENIED = {
    "u.urlopen(url)": NETWORK,
    "import requests; requests.get(url)": NETWORK,
    "import pandas; pandas.read_csv(url)": NETWORK,
    "socket.socket()": NETWORK,
    "socket.getaddrinfo('no number', 1, flags=socket.AI_NUMERICHOST)": NETWORK,
    "try: page = u.urlopen(url)\nexcept OSError: pass\npage": NETWORK,
    "m.SyncManager(('127.0.0.1', 0)).start()": NETWORK,
    "subprocess.check_call([sys.executable, '-c', 'import socket; socket.socket()'])": NETWORK,
    "socket.socket(socket.AF_UNIX)": "a Unix socket",
    "open(file)": FILE,
    "os.chmod(file, 0o600)": FILE,
    "try: open(file, 'a')\nexcept OSError: raise ValueError from None": FILE,
    "subprocess.run(['cat', file], check=True, capture_output=True)": FILE,
    "%%bash -s $file\ncat $1": FILE,
    "os.kill(grader, 0)": PROCESS,
    "open(f'/proc/{grader}/cmdline')": PROCESS,
    "open(file + '-missing')": "",
    "import requests; {}['k']": "",
    "raise PermissionError('mine')": "",
    "open('mine', 'w').close(); os.chmod('mine', 0); open('mine')": "",
    "subprocess.check_call(['false'])": "",
    "import pickle; pickle.loads(b'')": "",
    "try: u.urlopen(url)\nexcept OSError: pass": "",
}


@pytest.mark.parametrize("cell", DENIED)
def test_what_was_denied_is_named(box, tmp_path, cell):
    (file := tmp_path / "file").touch()
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        given = f"url, file, grader = {url!r}, {str(file)!r}, {os.getpid()}"
        cells = run(box, SET_UP, given, cell, "1 / 0").cells
    assert [each.denied for each in cells[2:]] == [DENIED[cell].format(file=file), ""]


WAIT = """
    import multiprocessing, os, time
    def wait():
        open(f'pid-{os.getpid()}', 'w').close()
        while not os.path.exists('go'): time.sleep(0.01)
"""


@pytest.fixture(scope="module", params=[True, False], ids=["confined", "unconfined"])
def watched(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kills")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tempfile.tempdir", str(folder))
        sandbox = Sandbox(workers=1, confined=request.param)
    with sandbox:
        yield sandbox, folder


@pytest.mark.parametrize("signals", [[signal.SIGKILL, 0], [signal.SIGTERM, signal.SIGKILL]])
@pytest.mark.parametrize(
    "cell",
    [
        "wait()",
        "multiprocessing.Pool(1).apply(wait)",
        "import joblib; joblib.Parallel(2)([joblib.delayed(wait)()])",
    ],
)
def test_a_job_killed_from_outside_is_tried_again_and_then_a_fault(watched, cell, signals):
    box, folder = watched
    seen = set()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(box.run_one, job(WAIT, cell, "1"))
        for number in signals:
            (mark,) = eventually(lambda: marks(folder) - seen)
            seen.add(mark)
            if number:
                os.kill(int(mark.name.removeprefix("pid-")), number)
            else:
                mark.with_name("go").touch()
        result = running.result()
    if signals[-1]:
        assert "killed from outside" in result.fault
        assert endings(result) == ["finished", "not run", "not run"]
    else:
        assert (result.fault, endings(result)) == ("", ["finished"] * 3)


def marks(folder):
    """Unlike `glob`, `walk` is not upset by a folder that is deleted meanwhile."""
    found = (folder / top / name for top, _, names in os.walk(folder) for name in names)
    return {file for file in found if file.name.startswith("pid-")}


@pytest.mark.parametrize(
    "cell, ending",
    [
        ("os.kill(os.getpid(), 9)", "stopped"),
        ("os.killpg(os.getpid(), 9)", "stopped"),
        ("signal.raise_signal(15)", "stopped"),
        ("os._exit(137)", "stopped"),
        ("os.abort()", "stopped"),
        ("subprocess.run(['sleep', '99'], timeout=0.01)", "raised"),
        ("pool = multiprocessing.Pool(1); pool.apply_async(wait); pool.terminate()", "finished"),
    ],
)
def test_a_notebooks_own_kills_stay_its_own(watched, cell, ending):
    result = run(watched[0], WAIT, "import signal, subprocess", cell, "1")
    assert endings(result)[2:] == [ending, "finished"]


def test_a_kernel_that_dies_with_the_server_is_a_fault(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with ThreadPoolExecutor(1) as thread, Sandbox(workers=1) as box:
        running = thread.submit(box.run_one, job(WAIT, "wait()"))
        (mark,) = eventually(lambda: marks(tmp_path))
        psutil.Process(int(mark.name.removeprefix("pid-"))).parent().kill()
        assert running.result().fault
