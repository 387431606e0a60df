"""An exception as a notebook's error output: plain, short and quick to make."""

from pathlib import Path
from traceback import FrameSummary, StackSummary, format_exception_only, walk_tb
from typing import Any

import IPython

_PLUMBING = (str(Path(IPython.__file__).parent), str(Path(__file__).parent))
_FRAMES = 12
_CHARACTERS = 1000


def message(error: BaseException) -> str:
    try:
        return str(error)[:_CHARACTERS]
    except BaseException:
        return ""


def error_output(error: BaseException, quote: bool) -> dict[str, Any]:
    """Without `quote` it holds no line of source, so it gives no test away."""
    name = type(error).__name__
    lines = [f"{name}: {message(error)}"]
    if quote and isinstance(error, SyntaxError):
        lines = format_exception_only(error)
    elif quote and not hasattr(error, "_render_traceback_"):
        lines = ["Traceback (most recent call last):", *_frames(error), *lines]
    return {
        "ename": name,
        "evalue": message(error),
        "traceback": [line.rstrip()[:_CHARACTERS] for line in lines],
    }


def _frames(error: BaseException) -> list[str]:
    codes = [
        (frame.f_code, line)
        for frame, line in walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(_PLUMBING)
    ]
    del codes[_FRAMES // 2 : -_FRAMES // 2]
    frames = [FrameSummary(code.co_filename, line, code.co_name) for code, line in codes]
    return StackSummary.from_list(frames).format()
