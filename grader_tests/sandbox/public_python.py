"""This Python environment for another user, even if it is installed in root's private folder."""

import os
import shutil
import stat
import sys
import sysconfig
from pathlib import Path


def public_python(folder, packages):
    """An interpreter and its variables. What is private is mirrored in `folder`."""
    folder.chmod(0o755)
    python = Path(sys.executable).resolve()
    libraries = Path(sysconfig.get_path("purelib"))
    if is_private(python):
        base = Path(sys.base_prefix).resolve()
        mirror(base, folder / "python", "site-packages", "test", "share", "include")
        python = folder / "python" / python.relative_to(base)
    if is_private(libraries):
        libraries = mirror(libraries, folder / "libraries", "tests", "course")
    return python, {
        "PYTHONPATH": f"{packages}{os.pathsep}{libraries}",
        "LD_LIBRARY_PATH": str(python.parent.parent / "lib"),
    }


def is_private(path):
    return not all(parent.stat().st_mode & stat.S_IXOTH for parent in path.parents)


def mirror(source, copy, *left_out):
    same_disk = source.stat().st_dev == copy.parent.stat().st_dev
    return shutil.copytree(
        source,
        copy,
        symlinks=True,
        ignore=shutil.ignore_patterns(*left_out),
        copy_function=os.link if same_disk else shutil.copy,
    )
