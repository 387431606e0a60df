"""What the feedback pages and the class report share: templates, style and a content policy."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from nbconvert.filters import strip_ansi
from pygments.formatters import HtmlFormatter

from course.instructor.report import markup
from course.instructor.report.figures import STATIC, figure, packed_plotly
from course.instructor.report.inert import BITMAPS, FIGURE, SVG
from course.instructor.report.outcome import outcome

TEMPLATES = Path(__file__).with_name("templates")


def render_page(template: str, has_figures: bool, **values: Any) -> bytes:
    """One file that loads nothing and runs no script but ours."""
    html = _environment().get_template(template).render(has_figures=has_figures, **values)
    library = packed_plotly() if has_figures else b""
    return b"".join((html.encode(errors="replace"), library, b"</body>\n</html>\n"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    script = (STATIC / "figures.js").read_text(encoding="utf-8")
    environment.globals.update(
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=Markup(_style()),
        figure=figure,
        outcome=outcome,
        FIGURE=FIGURE,
        SVG=SVG,
        BITMAPS=BITMAPS,
    )
    environment.filters.update(
        prose=markup.prose,
        formula=markup.formula,
        code=markup.code,
        uncoloured=strip_ansi,
        points=lambda points: f"{round(points, 2):g}",
        percent=lambda share: f"{share:.0%}",
        outcome=outcome,
        sentence=markup.sentence,
    )
    return environment


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _style() -> str:
    light, dark = (
        "".join(HtmlFormatter(style=style).get_token_style_defs("pre"))
        for style in ("xcode", "github-dark")
    )
    sheet = (STATIC / "page.css").read_text(encoding="utf-8")
    return (
        f"{sheet}@media print, (prefers-color-scheme: light) {{{light}}}\n"
        f"@media screen and (prefers-color-scheme: dark) {{{dark}}}"
    )
