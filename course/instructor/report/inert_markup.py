"""Makes a student's HTML and Markdown harmless.

HTML goes through nh3. Markdown has to stay Markdown, and its parsers disagree on where code and
mathematics end, so nothing here depends on a parse: every tag or link that is not plainly harmless
is broken by an invisible character. It then reads as it was typed, and is text to every parser.
"""

import re
from collections.abc import Collection

import nh3

BREAK = "\N{WORD JOINER}"

TAGS = nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer"} | {"section", "tfoot"}
STYLES = {
    *("color", "background-color", "font-family", "font-size", "font-style", "font-weight"),
    *("border", "border-left", "border-radius", "padding", "text-align", "white-space"),
    *("width", "max-width"),
}

# A relative link may reach a file that the student wrote, so none leads to a page or an SVG.
_URL = (
    r"(?:(?:https?://|mailto:|\#|data:image/)[^]\s<>\"']*+"
    r"|[\w./%-]+\.(?:png|jpe?g|gif|webp|ipynb|csv|txt|pdf|py|md)(?:\#[\w%.-]*+)?)"
)
_STYLE = rf"(?: *(?:{'|'.join(sorted(STYLES))}) *:[\w #%.,-]++;?)*+ *"
_VALUES = {
    "href|src": _URL,
    "style": _STYLE,
    "class": r"alert(?: alert-[a-z]+)*+",
    "alt|title|width|height|align|colspan|rowspan|border|color": r"[^<>\"'\n]*+",
}
_ATTRIBUTE = "|".join(f"(?:{name})=(?:\"{v}\"|'{v}')" for name, v in _VALUES.items())
_NAMES = "|".join(sorted(TAGS - {"div"}))
_HARMLESS_TAG = re.compile(
    rf"</?(?:{_NAMES})(?: +(?:{_ATTRIBUTE}|open|(?:width|height)=\d+))*+ */?>|<!--[^<>\n]*-->",
    re.IGNORECASE | re.ASCII,
)
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")
_DIV = re.compile(r"(?<!`)(</?)div\b")
_LINK_START = re.compile(r"\](?=[(:])")
_HARMLESS_LINK = re.compile(rf"\][(:] *(?:{_URL}|attachment:(?P<name>[\w.%-]++))(?=[\s)]|\Z)")
_HARMLESS_URL = re.compile(_URL)


def _keep_harmless_url(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        # An image fetched from elsewhere would tell its owner who is reading.
        return value if value.startswith("data:image/") else None
    return value if attribute != "href" or _HARMLESS_URL.fullmatch(value) else None


def html_cleaner(more: dict[str, set[str]] | None = None, classes: bool = False) -> nh3.Cleaner:
    """A cleaner that keeps text, tables and images, and `more` tags with their attributes."""
    more = more or {}
    everywhere = {"style", "title", "class"} if classes else {"style", "title"}
    return nh3.Cleaner(
        tags=TAGS | more.keys(),
        attributes=nh3.ALLOWED_ATTRIBUTES | more | {"*": everywhere},
        attribute_filter=_keep_harmless_url,
        url_schemes={"http", "https", "mailto", "data"},
        filter_style_properties=STYLES,
    )


inert_html = html_cleaner().clean


def inert_text(text: str) -> str:
    """Text that stays text where a template forgets to escape it."""
    return _TAG_START.sub(f"<{BREAK}", text)


def inert_markdown(text: str, attachments: Collection[str] = ()) -> str:
    def tag(start: re.Match[str]) -> str:
        return "<" if _HARMLESS_TAG.match(start.string, start.start()) else f"<{BREAK}"

    def link(start: re.Match[str]) -> str:
        found = _HARMLESS_LINK.match(start.string, start.start())
        # nbconvert refuses a whole notebook for one missing attachment.
        harmless = found and (found["name"] is None or found["name"] in attachments)
        return "]" if harmless else f"]{BREAK}"

    # A stray </div> would close formgrader's own panel. A section looks the same and cannot.
    text = _DIV.sub(r"\1section", text)
    return _LINK_START.sub(link, _TAG_START.sub(tag, text))
