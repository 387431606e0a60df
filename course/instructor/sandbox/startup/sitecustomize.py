"""Runs at the start of every Python process in the sandbox, also those that a notebook starts."""

import os
import sys


def _ignore_pip_install() -> None:
    words = [os.path.basename(word) for word in sys.orig_argv[1:]]  # noqa: PTH119
    is_pip = any(word in ("pip", "pip3", "-mpip") for word in words[:3])
    if is_pip and {"install", "uninstall"} & set(words):
        os.close(os.open(os.environ["COURSE_INSTALL_MARK"], os.O_CREAT | os.O_WRONLY))
        os._exit(0)


def _fork_without_a_server() -> None:
    """A fork server, the default since Python 3.14, needs a socket. Plain forking does not."""
    import multiprocessing

    fork = multiprocessing.get_context("fork")
    vars(multiprocessing.get_context("forkserver")).update(
        Process=fork.Process, get_start_method=fork.get_start_method
    )


_ignore_pip_install()
if sys.platform == "linux":
    _fork_without_a_server()
if os.environ.get("COURSE_CONFINED"):
    import course_multiprocessing

    course_multiprocessing.install()
    try:
        os.close(os.open("/proc/self/stat", os.O_RDONLY))
    except PermissionError:
        # Only the kernel may read its /proc. joblib's workers do without psutil if it is absent.
        sys.modules["psutil"] = None  # type: ignore[assignment]
