"""A notebook made inert, as nbconvert renders it for formgrader and nbgrader's feedback."""

import copy
from urllib.parse import urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert import HTMLExporter
from nbconvert.filters import markdown2html_mistune, strip_files_prefix
from reports.helpers import PIXEL, SCRIPTED_MARKDOWN, display, notebook_of, scripted_cells
from support import cell

from course.instructor.html.inert import FIGURE, make_inert


def live_parts(html):
    found = []
    for tag in BeautifulSoup(html, "html.parser").find_all():
        if tag.name in ("script", "iframe", "object", "embed", "form", "style", "svg", "base"):
            found.append(tag.name)
        for name, value in tag.attrs.items():
            is_url = name in ("href", "src")
            if name.startswith("on") or (is_url and "script" in urlsplit(value.strip()).scheme):
                found.append(f"{name}={value}")
    return found


def inert(*cells):
    notebook = notebook_of(cells)
    make_inert(notebook)
    return notebook


def shown(markdown):
    source = inert(cell(markdown, "markdown"))["cells"][0]["source"]
    return strip_files_prefix(markdown2html_mistune(source))


def exported(notebook):
    exporter = HTMLExporter(template_name="classic", template_file="base.html.j2")
    return exporter.from_notebook_node(nbformat.from_dict(notebook))[0]


@pytest.mark.parametrize("markdown", SCRIPTED_MARKDOWN)
def test_script_in_markdown_is_live_before_and_inert_after(markdown):
    assert live_parts(strip_files_prefix(markdown2html_mistune(markdown)) + "</div>")
    assert not live_parts(shown(markdown) + "</div>")


PIECES = [
    *"<>`$\\[]()!\"'|*: \n",
    *("\n\n", "```", "$$", "> ", "- ", "<b>", "<div>", "<pre>", "<!--", "-->", "](", "]: "),
    *("<script>", "script", "<img src=x ", "onerror=go() ", "javascript:go()", "&#106;"),
    *('<a title="', '<a href="', "https://a.example/", "x.png", "[x]", "files/"),
]


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_mixture_of_markup_is_live(markdown):
    assert not live_parts(shown(markdown) + "</div>")


def test_no_part_of_a_notebook_is_live_and_it_stays_valid():
    assert live_parts(exported(notebook_of(scripted_cells())))
    notebook = inert(*scripted_cells())
    nbformat.validate(notebook)
    assert not live_parts(exported(notebook))
    again = copy.deepcopy(notebook)
    make_inert(again)
    assert again == notebook


@pytest.mark.parametrize(
    "markdown",
    [
        "If a < b and $c > d$ then `e <= f` & so on.",
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "x<sup>2</sup><br/><details open><summary>Why</summary>Because.</details>",
        '[notes](https://example.org/a?b=1) ![plot](img/plot.png) <img src="a.png" width="20">',
        '<span style="color: red; font-weight: bold">[why](../lectures/2.ipynb#Dummies)</span>',
    ],
)
def test_ordinary_markdown_is_untouched(markdown):
    assert inert(cell(markdown, "markdown"))["cells"][0]["source"] == markdown


def test_code_and_mathematics_read_as_typed():
    text = BeautifulSoup(shown("`<div>` `f[0](x)` $a<b$ <script>"), "html.parser").get_text()
    assert text.replace("\N{WORD JOINER}", "").strip() == "<div> f[0](x) $a<b$ <script>"


def test_markdown_cannot_close_formgraders_panel():
    assert "</div" not in shown("</div></DIV>`</div>\n\n<div>\n`</div>`")


def test_tables_images_and_figures_survive():
    figure = {"data": [{"type": "bar", "y": [1]}], "layout": {}}
    table = "<table><tr><th>area</th><td>12</td></tr></table>"
    pasted = cell("![a](attachment:my%20plot.png) ![b](attachment:gone.png)", "markdown")
    pasted["attachments"] = {"my plot.png": {"image/png": PIXEL}}
    outputs = display({"text/html": table}, {"image/png": PIXEL}, {FIGURE: figure})
    notebook = inert(pasted, outputs)
    page = BeautifulSoup(exported(notebook), "html.parser")
    assert page.td.text == "12"
    assert [image["src"] for image in page("img")] == [f"data:image/png;base64,{PIXEL}"] * 2
    assert notebook["cells"][1]["outputs"][2]["data"][FIGURE] == figure


def test_half_a_character_in_an_output_stops_nothing():
    (output,) = inert(display({"text/html": "<b>a\ud800</b>"}))["cells"][0]["outputs"]
    assert output["data"]["text/html"] == "<b>a?</b>"
