"""Turns a notebook's Markdown, mathematics and code into HTML that needs no script or network."""

import re
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from course.instructor.report.inert_markup import BREAK, html_cleaner, inert_markdown

_MATH_TAGS = (
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mfrac", "msqrt", "mroot"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
    *("mpadded", "mphantom", "menclose"),
)
_MATH_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "accent", "fence", "form"),
    *("columnalign", "linethickness", "width"),
}
_clean = html_cleaner(
    dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES) | {"details": {"open"}}, classes=True
).clean
# A few lines of macros can expand without end.
_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)")
_INLINE_IMAGE = re.compile(r"data:image/[\w+]+;base64,[\w+/=]+")
# A cell past these is shown as plain text, since parsing it could hold up a whole class's pages.
_LONGEST_CELL = 30_000
_MOST_OPENINGS = 200
_OPENING = re.compile(r"\\\\[\[(]|\\begin")
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)

# A class shares its prompts and set-up cells, so most cells are drawn once.
_remembered = lru_cache(maxsize=1024)


class _Renderer(IPythonRenderer):
    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def block_math(self, body: str) -> str:
        return _mathml(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        whole = body if name.startswith("equation") else f"\\begin{{{name}}}{body}\\end{{{name}}}"
        return _mathml(whole, "block")

    def image(self, text: str, url: str, title: str | None = None) -> str:
        if url.startswith(("attachment:", "data:")):
            return super().image(text, url, title)
        return f"[Image: {self.link(text or self.escape_html(url), url)}]"


def _mathml(latex: str, display: str) -> str:
    latex = latex.replace(BREAK, "")
    as_typed = f"<code>{escape(latex)}</code>"
    if _MACRO.search(latex):
        return as_typed
    # latex2mathml draws an alignment only under this name, which also leaves out numbers.
    aligned = re.sub(r"\{align(?:ed)?\}", "{align*}", latex)
    try:
        element = convert_to_element(aligned, display=display)
    except Exception:  # Its errors share no base class. Mistyped mathematics is shown as typed.
        return as_typed
    # Its own `convert` restores these character references by unescaping all the text.
    return tostring(element, "unicode", short_empty_elements=False).replace("&amp;#", "&#")


def _verbatim(source: str) -> Markup:
    return Markup('<pre class="typed">{}</pre>').format(source)


def _prose(source: str, attachments: dict[str, Any]) -> Markup:
    text = _INLINE_IMAGE.sub("", source)
    if len(text) > _LONGEST_CELL or len(_OPENING.findall(text)) > _MOST_OPENINGS:
        return _verbatim(source)
    renderer = _Renderer(escape=False, exclude_anchor_links=True, attachments=attachments)
    html = MarkdownWithMath(renderer=renderer).render(inert_markdown(source, attachments))
    return Markup(_clean(html.replace(f"<{BREAK}", "&lt;").replace(BREAK, "")))


@_remembered
def _plain_prose(source: str) -> Markup:
    return _prose(source, {})


def prose(source: str, attachments: dict[str, Any] | None = None) -> Markup:
    """Markdown as Jupyter reads it, with its mathematics as MathML."""
    return _prose(source, attachments) if attachments else _plain_prose(source)


def sentence(message: str) -> Markup:
    """A check's message: plain text, with code between backticks."""
    return Markup("<p>" + re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))) + "</p>")


def formula(latex: str) -> Markup:
    """A `text/latex` output."""
    return Markup(_clean(_mathml(latex.strip().strip("$"), "block")))


@_remembered
def code(source: str) -> Markup:
    if len(source) > _LONGEST_CELL:
        return _verbatim(source)
    return Markup(f'<pre class="code">{highlight(source, _LEXER, _FORMATTER)}</pre>')
