"""A runaway cell fails alone, and the cells after it see the state that the others left."""

import os
import subprocess
import sys

import psutil
import pytest
from sandbox.helpers import check, endings, is_running, job, needs_confinement, run, text

from course.instructor.config.limits import Limits
from course.instructor.sandbox.pool import Sandbox

pytestmark = needs_confinement

LIMITS = Limits(
    cell_seconds=1,
    notebook_seconds=2.5,
    memory_mb=150,
    output_mb=0.1,
    notebook_mb=1,
    files=50,
    disk_mb=5,
    processes=8,
)
BEFORE = "import ctypes, mmap, os, random, signal, tempfile, threading, time\nx = random.random()"
RUNAWAYS = {
    "loop": ("while True: pass", "time limit of 1 seconds"),
    "sleep": ("time.sleep(999)", "time limit"),
    "shell sleep": ("!sleep 999", "time limit"),
    "swallowed interrupt": ("while True:\n try: time.sleep(9)\n except BaseException: 0", "time"),
    "caught interrupt": ("try: time.sleep(999)\nexcept KeyboardInterrupt: pass", "time limit"),
    "frozen": ("os.kill(os.getpid(), signal.SIGSTOP)", "time limit"),
    "endless print": ("while True: print('x' * 1000)", "time limit"),
    "hard exit": ("os._exit(0)", "ended or crashed"),
    "exit with an heir": ("time.sleep(999) if not os.fork() else os._exit(0)", "ended or crashed"),
    "segfault": ("ctypes.string_at(0)", "ended or crashed"),
    "closed descriptors": ("os.closerange(0, 999)", "ended or crashed"),
    "huge allocation": ("bytearray(10**11)", "150 MB of memory"),
    "growing list": ("hog = []\nwhile True: hog.append(b'x' * 10**6)", "150 MB of memory"),
    "shared memory": ("m = mmap.mmap(-1, 10**9)\nfor _ in range(300): m.write(b'x' * 10**6)", "MB"),
    "memory of children": (
        "for _ in range(4):\n if not os.fork(): hog = b'x' * 10**8; break\ntime.sleep(999)",
        "150 MB of memory",
    ),
    "many files": ("for n in range(60): open(str(n), 'w').close()", "50 files"),
    "deep folders": ("for _ in range(1500): os.mkdir('d'); os.chdir('d')", "50 files"),
    "large file": ("open('big', 'wb').write(b'x' * 10**7)", "5 MB of files"),
    "large files": ("for n in 'abc': open(n, 'wb').write(b'x' * 3 * 10**6)", "5 MB of files"),
    "many processes": ("for _ in range(200):\n if not os.fork(): time.sleep(999)", "8 processes"),
    "branching processes": ("for _ in range(7): os.fork()\ntime.sleep(999)", "8 processes"),
    "shell processes": ("!for n in $(seq 200); do setsid sleep 999 & done; wait", "8 processes"),
    "many threads": (
        "threading.stack_size(1 << 16)\n"
        "for _ in range(200): threading.Thread(target=time.sleep, args=[999]).start()",
        "64 threads",
    ),
}


@pytest.fixture(scope="module")
def strict():
    with Sandbox(LIMITS, workers=4) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def runaways(strict):
    log = "print(x, file=open('log', 'a'), flush=True)\nprint(x)"
    after = check("print(open('log').read()); assert float(open('log').read()) == x")
    jobs = [job(BEFORE, log, code, after, name=name) for name, (code, _) in RUNAWAYS.items()]
    return {result.name: result for result in strict.run(jobs)}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_cell_fails_alone(runaways, name):
    _, before, runaway, after = runaways[name].cells
    assert runaway.ending in ("stopped", "raised")
    assert RUNAWAYS[name][1] in runaway.reason
    assert after.ending == "finished"
    assert text(after) == text(before)


def test_a_hung_cell_is_not_run_again(strict):
    hang = "signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass"
    result = run(strict, BEFORE, hang, "os._exit(0)", "os._exit(0)", "x")
    assert endings(result) == ["finished", "stopped", "stopped", "stopped", "finished"]
    assert result.cpu_seconds < 2.5


def test_the_notebooks_time_runs_out(strict):
    result = run(strict, *["import time; time.sleep(999)"] * 4)
    assert endings(result) == ["stopped", "stopped", "stopped", "not run"]
    assert "time limit of 2.5 seconds" in result.cells[-1].reason


def test_deleted_files_count_while_open():
    hold = "held = [tempfile.TemporaryFile() for _ in 'abc']\n"
    hold += "for file in held: file.write(b'x' * 3 * 10**6)\ntime.sleep(999)"
    with Sandbox(Limits(disk_mb=5), workers=1) as sandbox:
        assert "5 MB of files" in run(sandbox, BEFORE, hold).cells[1].reason


def test_waiting_for_a_busy_core_is_not_charged(strict):
    core = min(os.sched_getaffinity(0))
    pin = f"import os, time; os.sched_setaffinity(0, [{core}])\n"
    work = "began, used = time.time(), time.process_time()\n"
    work += "while time.process_time() < used + 0.4: pass\nprint(time.time() - began)"
    spin = [sys.executable, "-c", f"{pin}print(flush=True)\nwhile True: pass"]
    rivals = [
        subprocess.Popen(spin, stdout=subprocess.PIPE, start_new_session=True) for _ in "abcd"
    ]
    try:
        for rival in rivals:
            rival.stdout.readline()
        cell = run(strict, pin, work).cells[1]
    finally:
        for rival in rivals:
            rival.kill()
            rival.communicate()
    assert cell.ending == "finished"
    assert float(text(cell)) > LIMITS.cell_seconds


@pytest.mark.parametrize(
    "flood",
    [
        "print('é' * 20_000_000)",
        "'x' * 10**6",
        "import os; os.write(1, b'x' * 10**6)",
        "for n in range(200): display('x' * 1000)",
    ],
)
def test_output_is_cut_without_failing_the_cell(strict, flood):
    (cell,) = run(strict, flood).cells
    assert cell.ending == "finished"
    assert len(text(cell).encode()) < 110_000
    assert "was cut" in text(cell)


def test_a_notebooks_outputs_have_a_limit_too(strict):
    result = run(strict, *["print('x' * 90_000)"] * 30, check("5"))
    assert sum(len(text(cell)) for cell in result.cells) < 1_100_000
    assert result.cells[-1].value == 5


def test_background_processes_end_with_the_submission(strict):
    start = (
        "import subprocess\nprint(subprocess.Popen(['sleep', '999'], start_new_session=True).pid)"
    )
    pid = int(text(run(strict, start).cells[0]))
    assert not psutil.pid_exists(pid) or not is_running(psutil.Process(pid))
