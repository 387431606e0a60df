"""A code cell's outputs as HTML."""

import base64
from html import escape

from jinja2.utils import htmlsafe_json_dumps
from markdown_it import MarkdownIt
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

PLOTLY = "application/vnd.plotly.v1+json"


def output_html(output: NotebookNode) -> str:
    if output.output_type == "stream":
        return _text(output.text)
    if output.output_type == "error":
        return _text(f"{output.ename}: {output.evalue}")
    data = output.data
    if PLOTLY in data:
        figure = f'<script type="application/json">{htmlsafe_json_dumps(data[PLOTLY])}</script>'
        return f'<div class="output picture"><div class="plot">{figure}</div></div>'
    if "text/html" in data:
        return f'<div class="output rich">{data["text/html"]}</div>'
    if "text/markdown" in data:
        return MarkdownIt().render(data["text/markdown"])
    for kind in ("image/png", "image/jpeg", "image/svg+xml"):
        if kind in data:
            is_text = kind.endswith("xml")
            content = base64.b64encode(data[kind].encode()).decode() if is_text else data[kind]
            image = f'<img src="data:{kind};base64,{content}" alt="The figure drawn by this code">'
            return f'<div class="output picture">{image}</div>'
    return _text(data.get("text/plain", ""))


def _text(text: str) -> str:
    return f'<pre class="output">{escape(strip_ansi(text).rstrip())}</pre>'
