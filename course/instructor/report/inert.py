"""Leaves nothing in a notebook that runs when formgrader or nbgrader's feedback shows it."""

import re
from typing import Any
from urllib.parse import quote

from course.instructor.report.inert_markup import inert_html, inert_markdown, inert_text

FIGURE = "application/vnd.plotly.v1+json"
SVG = "image/svg+xml"
BITMAPS = ("image/png", "image/jpeg", "image/gif", "image/webp")

_NOTEBOOK_METADATA = ("kernelspec", "language_info", "course")
_CELL_METADATA = ("nbgrader", "deletable", "editable", "tags", "course")
_DATA = (FIGURE, "application/json", "application/vnd.course.card+json")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
_NAME = re.compile(r"[\w-]*")


def make_inert(notebook: dict[str, Any]) -> None:
    """Keep text, tables, mathematics, images and figures' data, and drop or defuse the rest."""
    notebook["metadata"] = _only(notebook["metadata"], _NOTEBOOK_METADATA)
    for cell in notebook["cells"]:
        cell["metadata"] = metadata = _only(cell["metadata"], _CELL_METADATA)
        if "nbgrader" in metadata and not _is_plain(metadata["nbgrader"]):
            del metadata["nbgrader"]
        if cell["cell_type"] == "code":
            if not isinstance(cell.get("execution_count"), int):
                cell["execution_count"] = None
            for output in cell["outputs"]:
                _defuse_output(output)
        else:
            _defuse_prose(cell)


def joined(text: Any) -> str:
    """A notebook stores text whole or as a list of lines, and may hold half a character."""
    whole = "".join(map(str, text)) if isinstance(text, list) else str(text)
    return whole.encode(errors="replace").decode()


def _only(mapping: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: mapping[name] for name in names if name in mapping}


def _is_plain(nbgrader: Any) -> bool:
    """nbgrader's templates write a cell's id and points into the page unescaped."""
    return (
        isinstance(nbgrader, dict)
        and _NAME.fullmatch(str(nbgrader.get("grade_id", ""))) is not None
        and isinstance(nbgrader.get("points", 0), int | float)
    )


def _defuse_prose(cell: dict[str, Any]) -> None:
    attached = cell.pop("attachments", None)
    images = {
        quote(joined(name), safe="%"): kept
        for name, bundle in (attached.items() if isinstance(attached, dict) else ())
        if isinstance(bundle, dict) and (kept := _encoded_images(bundle, (*BITMAPS, SVG)))
    }
    if images:
        cell["attachments"] = images
    source = joined(cell["source"])
    is_markdown = cell["cell_type"] == "markdown"
    cell["source"] = inert_markdown(source, images) if is_markdown else inert_text(source)


def _encoded_images(bundle: dict[str, Any], kinds: tuple[str, ...]) -> dict[str, str]:
    images = {kind: joined(bundle[kind]) for kind in kinds if kind in bundle}
    return {kind: image for kind, image in images.items() if _BASE64.fullmatch(image)}


def _defuse_output(output: dict[str, Any]) -> None:
    if "data" not in output:
        return
    data = output["data"]
    kept: dict[str, Any] = _only(data, _DATA) | _encoded_images(data, BITMAPS)
    # An SVG output is shown in an <img>, where nothing in it runs.
    kept |= {kind: joined(data[kind]) for kind in ("text/plain", SVG) if kind in data}
    if "text/markdown" in data:
        kept["text/markdown"] = inert_markdown(joined(data["text/markdown"]))
    if "text/latex" in data:
        kept["text/latex"] = inert_text(joined(data["text/latex"]))
    html = joined(data.get("text/html", ""))
    # scikit-learn's diagram of a model is a jumble without its style sheet; its text is not.
    if html and "sk-top-container" not in html and (html := inert_html(html).strip()):
        kept["text/html"] = html
    stand_in = "[A plotly figure]" if FIGURE in kept else "[An interactive output]"
    output["data"] = {"text/plain": stand_in} | kept
    output["metadata"] = {
        kind: {side: size[side] for side in ("width", "height") if isinstance(size.get(side), int)}
        for kind, size in _only(output.get("metadata", {}), BITMAPS).items()
        if isinstance(size, dict)
    }
