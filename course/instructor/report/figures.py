"""Puts plotly figures in a page. `static/figures.js` draws them."""

import base64
import gzip
import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from markupsafe import Markup

STATIC = Path(__file__).with_name("static")
PLOTLY = Path(str(files("plotly") / "package_data" / "plotly.min.js"))


def figure(spec: Any, description: str = "A plotly figure", themed: bool = False) -> Markup:
    """A figure's place in the page, holding its data. A themed one takes the page's colours."""
    return Markup('<div class="{}" role="img" aria-label="{}" data-figure="{}"></div>').format(
        "figure themed" if themed else "figure",
        description,
        Markup(_packed(json.dumps(spec).encode(), level=1)),
    )


@cache
def packed_plotly() -> bytes:
    """plotly.js for a page that travels alone: 2 MB this way, and 4.7 MB as it is."""
    packed = _packed(PLOTLY.read_bytes(), level=6)
    return f'<script type="application/gzip" id="plotly">{packed}</script>\n'.encode()


def _packed(content: bytes, level: int) -> str:
    return base64.b64encode(gzip.compress(content, level, mtime=0)).decode()
