"""Fetches students' git repositories. Nothing is checked out, so no hook or filter can run."""

import os
import signal
import subprocess
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from course.instructor.collect.contents import Contents, Files
from course.instructor.collect.sources import LINK, member_path
from course.instructor.config.limits import MB
from course.instructor.files import git_environment
from course.instructor.gradebook.students import Student
from course.instructor.lms.parcel import Member, Unusable
from course.instructor.submitted import is_clutter
from course.notebook.cells import is_notebook

AT_ONCE = 8
SECONDS = 120
# Enough history to find the commit that last changed a notebook.
_COMMITS = 30
ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
REFUSED_MODES = {"120000": LINK, "160000": "it is a submodule"}

# The commit, the date of the work in it, the assignment's files, and those that were refused.
Fetched = tuple[str, datetime | None, Files, list[str]]


def fetch_all(
    students: list[Student], contents: Contents
) -> Iterator[tuple[Student, Future[Fetched]]]:
    """Each student's fetch, in order. Only a few run ahead, which bounds the memory held."""
    ahead: deque[tuple[Student, Future[Fetched]]] = deque()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for student in students:
            ahead.append((student, pool.submit(_fetch, student, contents)))
            if len(ahead) > 4 * AT_ONCE:
                yield ahead.popleft()
        yield from ahead


def _fetch(student: Student, contents: Contents) -> Fetched:
    with TemporaryDirectory(prefix="course-collect-") as scratch:
        git = partial(_git, Path(scratch), contents.limits.disk_mb)
        options = [
            "--bare",
            f"--depth={_COMMITS}",
            "--no-local",
            "--no-tags",
            "--template=",
            "--quiet",
        ]
        git("clone", *options, "--", student.repository, ".")
        try:
            commit = git("rev-parse", "--verify", "HEAD^{commit}").decode().strip()
        except Unusable:
            raise Unusable("its default branch has no commit") from None
        members = []
        for entry in git("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
            facts, _, name = entry.decode(errors="replace").partition("\t")
            mode, _, blob, size = facts.split()
            path, refusal = member_path(name)
            if not any(map(is_clutter, path.parts)):
                read = partial(git, "cat-file", "blob", blob)
                refusal = REFUSED_MODES.get(mode, refusal)
                length = int(size) if size.isdecimal() else 0
                members.append(Member(f"{student.id}: {name}", path, length, read, refusal))
        own = contents.own(members, whole_repository=True)
        notebooks = [x.label.removeprefix(f"{student.id}: ") for x in own if is_notebook(x.label)]
        # With several notebooks, a late one may be litter beside work that was on time.
        dates = [_last_change(git, notebook) for notebook in notebooks[:5]]
        committed = min(filter(None, dates)) if dates and all(dates) else None
        return commit, committed, *contents.read(members, whole_repository=True)


def _last_change(git: Callable[..., bytes], path: str) -> datetime | None:
    with suppress(Unusable, ValueError, OverflowError, OSError):
        written, committed, *parents = git("log", "-1", "--format=%at %ct %P", "--", path).split()
        # Where the history is cut off, the oldest commit only seems to have added everything.
        if parents or git("rev-parse", "--is-shallow-repository").strip() == b"false":
            return datetime.fromtimestamp(min(int(written), int(committed)), UTC)
    return None


def _git(scratch: Path, max_mb: int, *arguments: str) -> bytes:
    place = [] if arguments[0] == "clone" else ["--git-dir=."]
    deadline = time.monotonic() + SECONDS
    with subprocess.Popen(
        ["git", "-c", f"core.hooksPath={os.devnull}", *place, *arguments],
        cwd=scratch,
        env=git_environment() | ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # Without a terminal, ssh cannot ask for a password or about a host's key.
        start_new_session=True,
    ) as process:
        while True:
            with suppress(subprocess.TimeoutExpired):
                output, errors = process.communicate(timeout=1)
                break
            if time.monotonic() > deadline:
                _stop(process, f"it did not answer within {SECONDS} s")
            if _size(scratch) > max_mb * MB:
                _stop(process, f"it is larger than the limit of {max_mb} MB")
    if process.returncode:
        lines = errors.decode(errors="replace").strip().splitlines() or ["git failed"]
        raise Unusable(lines[0].removeprefix("fatal: "))
    return output


def _stop(process: subprocess.Popen[bytes], cause: str) -> None:
    if os.name == "posix":
        os.killpg(process.pid, signal.SIGKILL)
    else:
        process.kill()
    raise Unusable(cause)


def _size(folder: Path) -> int:
    size = 0
    for file in folder.glob("objects/*/*"):
        with suppress(FileNotFoundError):
            size += file.stat().st_size
    return size
