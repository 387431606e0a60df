"""A code cell's outputs as HTML. `static/figures.js` draws the plotly figures."""

import base64
import gzip
import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from course.instructor.html import markup
from course.instructor.html.inert import BITMAPS, FIGURE, SVG
from course.notebook.cells import COLOUR_CODE, joined

STATIC = Path(__file__).with_name("static")
PLOTLY = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
_RICH: dict[str, Callable[[str], Markup]] = {
    "text/html": Markup,
    "text/markdown": markup.prose,
    "text/latex": markup.formula,
}


def figure(spec: Any, description: str = "A plotly figure", themed: bool = False) -> Markup:
    """A figure's place in the page, holding its data. A themed one takes the page's colours."""
    return Markup('<div class="{}" role="img" aria-label="{}" data-figure="{}"></div>').format(
        "figure themed" if themed else "figure",
        description,
        Markup(_packed(json.dumps(spec).encode(), level=1)),
    )


def draw_output(output: dict[str, Any], draw_figure: Callable[[Any], Markup] = figure) -> Markup:
    """HTML in the output is kept as it is, so a student's must have been through `make_inert`."""
    data, look = output.get("data", {}), "picture"
    image = Markup('<img alt="A figure drawn by this cell" src="data:{},{}">')
    if FIGURE in data:
        html = draw_figure(data[FIGURE])
    elif bitmap := next((kind for kind in BITMAPS if kind in data), None):
        html = image.format(f"{bitmap};base64", joined(data[bitmap]))
    elif SVG in data:
        html = image.format(SVG, quote(joined(data[SVG])))
    elif kind := next((kind for kind in _RICH if kind in data), None):
        html, look = _RICH[kind](joined(data[kind])), "rich"
    elif output["output_type"] == "error":
        html, look = _text(f"✗ {output['ename']}: {output['evalue']}", "error"), "text"
        if len(lines := output["traceback"]) > 1:
            folded = Markup("<details><summary>Traceback</summary>{}</details>")
            html += folded.format(_text("\n".join(lines)))
    else:
        html, look = _text(joined(output.get("text", data.get("text/plain")))), "text"
    return Markup('<div class="output {}">{}</div>').format(look, html)


def _text(text: str, look: str = "") -> Markup:
    return Markup('<pre class="{}">{}</pre>').format(look, COLOUR_CODE.sub("", text).rstrip())


@cache
def packed_plotly() -> bytes:
    """plotly.js for a page that travels alone: 2 MB this way, and 4.7 MB as it is."""
    packed = _packed(PLOTLY.read_bytes(), level=6)
    return f'<script type="application/gzip" id="plotly">{packed}</script>\n'.encode()


def _packed(content: bytes, level: int) -> str:
    return base64.b64encode(gzip.compress(content, level, mtime=0)).decode()
