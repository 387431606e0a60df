"""matplotlib's list of fonts, which takes seconds to build and so is kept between runs."""

import hashlib
import os
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from course.instructor.files import write_whole


def font_lists(cache: Path) -> dict[str, bytes]:
    """The files, by name, that spare matplotlib the search when put in its folder."""
    spec = find_spec("matplotlib")
    if not spec or not spec.origin:
        return {}
    installation = f"{spec.origin} {Path(spec.origin).stat().st_mtime}"
    kept = cache / hashlib.sha256(installation.encode()).hexdigest()[:16]
    with suppress(OSError):
        if lists := _read(kept):
            return lists
    subprocess.run([sys.executable, "-P", "-c", "import matplotlib.font_manager"], check=False)
    lists = _read(Path(os.environ["MPLCONFIGDIR"]))
    with suppress(OSError):
        for name, content in lists.items():
            write_whole(kept / name, content)
    return lists


def _read(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.glob("fontlist-*.json")}
