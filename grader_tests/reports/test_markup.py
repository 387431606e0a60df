"""Markdown and mathematics as feedback and the marking page show them."""

import pytest
from bs4 import BeautifulSoup

from course.instructor.html.markup import prose


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (r"$\text{p<b}$ and so on", "p<b and so on"),
        (r"$$\begin{aligned}a&=b\\c&=d\end{aligned}$$", "a=bc=d"),
        (r"$\frac{$ is mistyped", r"\frac{ is mistyped"),
        (r"$\def\a{\a\a}\a$", r"\def\a{\a\a}\a"),
        ("<div>\nx<y and <font>z\n</div>", "x<y and <font>z"),
        ("![my plot](https://example.org/a.png)", "[Image: my plot]"),
    ],
)
def test_no_text_is_lost(typed, read):
    assert BeautifulSoup(prose(typed), "html.parser").text.strip() == read


@pytest.mark.parametrize("typed", ["*a* " * 10_000, "\\\\[" * 5_000], ids=["long", "unclosed"])
def test_a_cell_too_costly_to_parse_is_shown_as_typed(typed):
    assert BeautifulSoup(prose(typed), "html.parser").pre.text == typed
