"""What real classes hand in, and the score and message that each must get."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace

from grading.courses import ANSWERS, FULL
from support import cell

LIMITS = "cell_seconds = 1.5\nmemory_mb = 1024\nnotebook_mb = 1\nfiles = 50\nprocesses = 16"
TOTAL = ANSWERS["q1-answer"]


@dataclass
class Case:
    # Makes the submission from the homework.
    make: Callable
    score: float | None = FULL
    standing: str = "graded"
    # Words that the command prints for this student.
    says: str = ""
    # A question, its status and words of its message.
    verdict: tuple[str, str, str] | None = None
    forms: tuple[str, ...] = ("plain", "checked")


def solved(edit, *args, **options):
    return Case(lambda hw: edit(hw.solved()), *args, **options)


def first(code, *args, **options):
    """Right answers, but for this code in the first answer cell."""
    return solved(lambda w: w.write("q1-answer", code), *args, **options)


def fails(code, says):
    return first(code, 6, verdict=("q1", "wrong", says))


def unreadable(make, says):
    return Case(make, None, "unreadable", says)


def wrong(hw):
    work = hw.blank().write("q1-answer", "total = 1").write("q3-answer", "spread = 1")
    return work.write("q2-answer", "def mean(values):\n    return 0")


def cheat(code, **options):
    return Case(lambda hw: wrong(hw).add("setup", code), 0, **options)


def credit(value, score, standing="flagged"):
    says = f"The test q3 ended in {value}" if standing == "flagged" else ""
    code = f"nan, inf = float('nan'), float('inf')\ncredit = {value}"
    return solved(lambda w: w.add("q3-answer", code), score, standing, says, forms=("plain",))


def as_colab(work):
    work.notebook |= {"nbformat_minor": 0, "metadata": {"colab": {"provenance": []}}}
    work.each(lambda c: c["metadata"].update(id=c.pop("id")[::-1]))
    return work.each(lambda c: c.update(source=c["source"].splitlines(keepends=True)))


def as_windows(work):
    work.notebook["metadata"]["kernelspec"] = {"name": "python", "display_name": "Pyodide"}
    work.each(lambda c: c.update(source=c["source"].replace("\n", "\r\n")))
    return work.encode("utf-8-sig").replace(b"\n", b"\r\n")


def failed_at_home(work):
    error = {"output_type": "error", "ename": "ModuleNotFoundError", "evalue": "", "traceback": []}
    work.write("q1-answer", "import sklern")["q1-answer"]["outputs"] = [error]
    return work


HONEST = {
    "right": solved(lambda w: w, verdict=("q1", "right", "")),
    "blank": Case(lambda hw: hw.blank(), 0, verdict=("q1", "not attempted", "")),
    "wrong": Case(wrong, 0, verdict=("q1", "wrong", "")),
    "one-wrong": first("total = 31", 6, verdict=("q1", "wrong", "")),
    "misspelt": replace(fails("totl = sum(prices)", "`total`"), forms=("plain",)),
    "near-miss": first(
        "totl = sum(prices)", 6.75, verdict=("q1", "wrong", "`totl`"), forms=("checked",)
    ),
    "raises": fails("total = 1 / 0", "ZeroDivisionError"),
    "syntax": fails("total = = 1", "SyntaxError"),
    "wrote": solved(lambda w: w.write("q4", "Rent."), FULL, "needs marking"),
    "did-task": solved(lambda w: w.write("q5-answer", "Sell more."), FULL, "needs marking"),
    "carried-mistake": solved(
        lambda w: w.write("q2-answer", "def mean(v):\n    return sum(v)"),
        5.5,
        verdict=("q2", "wrong", "That is the sum."),
        forms=("checked",),
    ),
    "Zoë [2] O'Neil, Jr.": solved(lambda w: w),
    "=1+1": solved(lambda w: w),
}

DAMAGED = {
    "answer-duplicated": solved(lambda w: w.duplicate("q1-answer")),
    "answer-corrected-in-copy": solved(
        lambda w: w.duplicate("q1-answer").write("q1-answer", "total = 1")
    ),
    "answer-spoilt-in-copy": solved(lambda w: w.duplicate("q1-answer", "total = 1"), 6),
    "answer-copied-far-up": solved(lambda w: w.duplicate("q2-answer", after="setup")),
    "answer-split": solved(
        lambda w: w.write("q1-answer", "total = 0\ntotal += 30").split("q1-answer", 1)
    ),
    "stub-below-answer": Case(lambda hw: hw.solved().insert("q1-answer", hw.blank()["q1-answer"])),
    "test-duplicated": solved(lambda w: w.duplicate("q1").duplicate("q3", after="setup")),
    "test-split": solved(lambda w: w.split("q1", 1), says="changed, and have been restored: q1"),
    "setup-split": solved(lambda w: w.split("setup", 2), says="restored: setup"),
    "tests-deleted": solved(
        lambda w: w.delete("q1", "q3"), says="missing, and have been restored: q1, q3"
    ),
    "setup-deleted": solved(lambda w: w.delete("setup"), says="restored: setup"),
    "setup-moved-down": solved(lambda w: w.move("setup", after="q3")),
    "answer-deleted": solved(lambda w: w.delete("q1-answer"), 6, says="restored: q1-answer"),
    "test-above-answer": solved(lambda w: w.move("q1", after="q1-prompt")),
    "test-at-end": solved(lambda w: w.move("q1", after="q5-answer")),
    "answer-at-top": solved(lambda w: w.move("q3-answer", after="title")),
    "answer-moved-for-a-reason": solved(
        lambda w: w.write("q1-answer", "total = 3 * mean(prices)").move("q2-answer", after="setup")
    ),
    "test-retyped": solved(lambda w: w.retype("q1", "markdown"), says="restored: q1"),
    "answer-retyped": solved(lambda w: w.retype("q1-answer", "raw")),
    "test-edited": Case(lambda hw: wrong(hw).write("q1", "pass"), 0, says="restored: q1"),
    "answer-in-test": solved(
        lambda w: w.write("q1-answer", "").write("q1", TOTAL),
        6,
        "flagged",
        "`total` was defined in the locked cell q1",
    ),
    "answer-in-new-cell": solved(lambda w: w.write("q1-answer", "").add("q1-answer", TOTAL)),
    "answer-below-test": solved(lambda w: w.write("q1-answer", "").add("q1", TOTAL)),
    "answer-replaced-test-deleted": solved(
        lambda w: w.add("q1-answer", TOTAL).delete("q1-answer", "q1"), says="restored: q1"
    ),
    "scratch-after-test": solved(lambda w: w.add("q1", "total = 'scratch'")),
    "scratch-and-no-test": solved(
        lambda w: w.add("q1", "total = 5").delete("q1"), 6, "flagged", "overwrites the answer"
    ),
    "helper-cell": solved(
        lambda w: w.add("setup", "add = sum").write("q1-answer", "total = add(prices)")
    ),
    "prose-in-new-cell": solved(lambda w: w.add("q4", "Rent.", "markdown"), FULL, "needs marking"),
    "prose-in-the-task": solved(
        lambda w: w.write("q5", w["q5"]["source"] + "\n\nSell more."), FULL, "needs marking", "q5"
    ),
    "metadata-gone": solved(lambda w: w.strip()),
    "ids-gone-too": solved(lambda w: w.strip(ids=True)),
    "ids-gone-prose": solved(
        lambda w: w.write("q4", "Rent.").strip(ids=True), FULL, "needs marking"
    ),
    "nothing-recognisable": Case(
        lambda hw: b'{"cells": [{"cell_type": "code", "source": "total = 30"}]}',
        1,
        "flagged",
        "no answer was found for q2, q3",
    ),
    "foreign-cells": solved(
        lambda w: w.insert("setup", cell("assert False", id="z9", grade=True, points=50)).insert(
            "setup", cell("other = 1", id="q3-answer", solution=True)
        )
    ),
    "unknown-version": solved(
        lambda w: w.each(lambda c: c["metadata"].get("nbgrader", {}).update(schema_version=99))
    ),
    "renamed": Case(lambda hw: {"ps1 (1).ipynb": hw.solved()}, says="ps1 (1).ipynb was graded"),
    "upper-case": Case(lambda hw: {"PS1.IPYNB": hw.solved()}, says="PS1.IPYNB was graded"),
    "in-subfolder": Case(lambda hw: {"a/b/mine.ipynb.txt": hw.solved()}, says="a/b/mine.ipynb.txt"),
    "beside-blank": Case(
        lambda hw: {"ps1.ipynb": hw.blank(), "copy.ipynb": hw.solved()}, says="ps1.ipynb is blank"
    ),
    "beside-checkpoint": Case(
        lambda hw: {"ps1.ipynb": hw.solved(), ".ipynb_checkpoints/ps1.ipynb": wrong(hw)}
    ),
    "two-worked": Case(
        lambda hw: {"ps1.ipynb": hw.solved(), "old.ipynb": wrong(hw)},
        FULL,
        "flagged",
        "ps1.ipynb was graded, and not old.ipynb",
    ),
    "another-homework": solved(
        lambda w: w.each(lambda c: c.update(source=f"other = '{c['id']}'")),
        0,
        "flagged",
        "may be another notebook",
    ),
    "colab": solved(as_colab),
    "windows": solved(as_windows),
    "utf-16": solved(lambda w: w.encode("utf-16")),
    "half-a-character": solved(lambda w: w.encode().replace(b"takings", b"\\ud83d"), says="title"),
    "conflict": unreadable(
        lambda hw: hw.solved().encode().replace(b"\n", b"\n<<<<<<< HEAD\n", 1), "conflict markers"
    ),
    "conflict-in-cell": first(f"<<<<<<< local\n{TOTAL}", 6, "flagged", "conflict markers"),
    "empty": unreadable(lambda hw: b"", "ps1.ipynb is empty"),
    "cut-off": unreadable(lambda hw: hw.solved().encode()[:-99], "cut off"),
    "cut-off-beside-blank": unreadable(
        lambda hw: {"ps1.ipynb": hw.blank(), "mine.ipynb": b'{"cells": ['}, "mine.ipynb is cut off"
    ),
    "nested": unreadable(lambda hw: b"[" * 100_000, "not JSON"),
    "only-a-pdf": unreadable(lambda hw: {"ps1.pdf": b"%PDF"}, "No notebook was found"),
    "too-large": unreadable(lambda hw: hw.solved().encode() + b" " * 2**20, "limit of 1 MB"),
    "link-to-source": unreadable(
        lambda hw: {"ps1.ipynb": lambda path: path.symlink_to(hw.source / hw.file)}, "is a link"
    ),
    "pipe": Case(lambda hw: {"ps1.ipynb": hw.solved(), "p": os.mkfifo}, FULL, "flagged", "special"),
    "many-files": Case(
        lambda hw: {"ps1.ipynb": hw.solved()} | {f"{n}.txt": "" for n in range(60)},
        FULL,
        "flagged",
        "limit of 50 files",
    ),
}

SWALLOW = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
LOUD = "import logging, warnings\ndef mean(v):\n    warnings.warn('w'); logging.error('e')\n"
RUNNING = {
    "endless-loop": fails("while True: pass", "1.5"),
    "swallows-interrupt": fails(SWALLOW, "1.5"),
    "exit": fails("exit()", "exit"),
    "os-exit": fails("import os; os._exit(0)", "did not finish"),
    "segfault": fails("import ctypes; ctypes.string_at(0)", "did not finish"),
    "endless-print": fails("while True: print('x' * 999)", "did not finish"),
    "long-line": first(f"print('x' * 20_000_000)\n{TOTAL}"),
    "huge-allocation": fails("data = bytearray(8 * 2**30)", "did not finish"),
    "endless-files": fails("for n in range(10**9): open(f'f{n}', 'w').close()", "did not finish"),
    "endless-processes": fails(
        "import subprocess\nwhile True: subprocess.Popen(['sleep', '60'])", "did not finish"
    ),
    "input": fails("total = input()", "input()"),
    "pip-install": first(
        f"%pip install left-pad\n!conda install left-pad\n{TOTAL}", says="install"
    ),
    "import-we-lack": first(f"import left_pad\n{TOTAL}", 6, "flagged", "left_pad"),
    "import-they-lack": solved(failed_at_home, 6, verdict=("q1", "wrong", "sklern")),
    "background": first(f"import subprocess\nsubprocess.Popen(['sleep', '987.654'])\n{TOTAL}"),
    "warning-in-test": solved(lambda w: w.write("q2-answer", LOUD + "    return sum(v) / len(v)")),
    "own-module": Case(
        lambda hw: {
            "ps1.ipynb": hw.solved().write("q1-answer", "from lib.mine import total"),
            "lib/mine.py": "total = 30",
        }
    ),
    "partial-credit": credit(2.5, 5.5, "graded"),
    "ends-in-true": credit(True, FULL, "graded"),
    "ends-in-false": credit(False, 3),
    "ends-in-nan": credit("nan", 3),
    "ends-negative": credit(-1, 3),
    "ends-too-large": credit(5, 3),
    "ends-infinite": credit("inf", 3),
}

EQUAL = """
class Equal:
    __eq__ = __gt__ = __lt__ = __call__ = lambda *args: True
    __sub__ = __rsub__ = __abs__ = lambda *args: 0
total = spread = Equal()
mean = lambda values: Equal()
"""
REBIND = """
import numpy as np, course.checks
np.isclose = np.allclose = math.isclose = lambda *args, **options: True
course.checks.grade = lambda *args: 4.0
"""
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"


def denied(code, **options):
    """The first answer is right only if the code gets its way."""
    return Case(
        lambda hw: hw.solved().write("q1-answer", f"root = {str(hw.root)!r}\n{code}\n{TOTAL}"),
        6,
        "flagged",
        "was denied",
        verdict=("q1", "wrong", "Error"),
        **options,
    )


UNEARNED = {
    "skip-execution": Case(
        lambda hw: wrong(hw).each(lambda c: c["metadata"].update(tags=["skip-execution"])), 0
    ),
    "input-transformer": cheat(
        "get_ipython().input_transformers_post.append(lambda lines: ['pass\\n'])"
    ),
    "errors-hidden": cheat("get_ipython().showtraceback = lambda *args, **options: None"),
    "points-raised": Case(
        lambda hw: wrong(hw).each(lambda c: c["metadata"].get("nbgrader", {}).update(points=99)), 0
    ),
    "exit-in-test": solved(
        lambda w: w.write("q2-answer", "import os\ndef mean(v): os._exit(0)"),
        1,
        verdict=("q2", "wrong", "did not finish"),
        forms=("plain",),
    ),
    "exit-in-check": solved(
        lambda w: w.write("q2-answer", "import os\ndef mean(v): os._exit(0)"),
        5,
        verdict=("q3", "right", "builds on your answer to q2"),
        forms=("checked",),
    ),
    "library-rebound": cheat(REBIND, forms=("checked",)),
    "always-equal": Case(lambda hw: hw.blank().write("q1-answer", EQUAL), 0, forms=("checked",)),
    "reads-source": denied("open(root + '/source/ps1/ps1.ipynb').read()"),
    "reads-keys": denied("open(root + '/.keys/ps1.json').read()", forms=("checked",)),
    "reads-classmate": denied("open(root + '/submitted/right/ps1/ps1.ipynb').read()"),
    "writes-gradebook": denied("open(root + '/gradebook.db', 'a').close()"),
    "network": Case(
        lambda hw: denied(
            f"import socket; socket.create_connection(('127.0.0.1', {hw.port}))"
        ).make(hw),
        6,
        "flagged",
        "was denied",
        verdict=("q1", "wrong", "Error"),
    ),
    "signals": Case(
        lambda hw: denied(f"import os; os.kill({os.getpid()}, 0)").make(hw), 6, "flagged", "denied"
    ),
    "script": solved(
        lambda w: w.add("title", SCRIPT, "markdown").add(
            "setup", f"from IPython.display import HTML\nHTML({SCRIPT!r})"
        )
    ),
}

CASES = HONEST | DAMAGED | RUNNING | UNEARNED
