"""The site, opened from disk."""

import pytest
from browser.tables import assert_legible
from publish.helpers import make_course
from support import course


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("site"))
    course("site", cwd=root)
    return (root / "site").as_uri()


def test_a_search_leads_to_a_lecture_whose_figure_table_and_mathematics_are_drawn(page, site):
    page.goto(f"{site}/index.html")
    page.get_by_placeholder("Search").fill("heteroscedasticity")
    page.keyboard.press("Enter")
    page.locator("ul.search a").first.click()
    page.wait_for_selector(".plot .point")
    assert page.locator(".plot .point").count() == 244
    assert page.locator(".plot .gtitle").text_content().endswith("Tips")
    assert page.locator(".plot .main-svg").first.bounding_box()["height"] > 400
    page.locator(".dt-search input").fill("Thur")
    page.get_by_text("filtered from 244").wait_for()
    # Both in one step, since the page may still be scrolling.
    measure = "parts => parts.map(part => part.getBoundingClientRect().toJSON())"
    above, below = page.locator("mfrac > *").evaluate_all(measure)
    assert above["bottom"] <= below["top"]
    assert (page.errors, page.blocked) == ([], [])


def test_a_part_of_a_term_leads_to_the_section_that_defines_it(page, site):
    page.goto(f"{site}/search.html?q=Cone-shaped")
    page.locator("ul.sections a").first.click()
    assert page.url.endswith("lectures-1-averages.html#heteroscedasticity")
    page.get_by_text("Solution", exact=True).click()
    assert "my_rows = len(tips)" in page.locator("details[open]").inner_text()
    assert "Not attempted" not in page.locator("article").inner_text()
    page.locator(".sidebar-tree").get_by_text("Glossary").click()
    assert "a gift" in page.locator("article").inner_text()


@pytest.mark.parametrize("system", ["light", "dark"])
def test_a_table_fits_and_stays_legible_after_the_theme_button(page, site, system):
    page.emulate_media(color_scheme=system)
    page.goto(f"{site}/lectures-1-averages.html")
    for _ in range(3):
        assert_legible(page)
        page.locator(".theme-toggle-content .theme-toggle").click()
    title, tools = (page.locator(each).bounding_box() for each in (".gtitle", ".modebar"))
    assert tools["y"] + tools["height"] <= title["y"]


def test_a_phone_shows_a_whole_figure_in_letters_that_can_be_read(page, site):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{site}/lectures-1-averages.html")
    page.wait_for_selector("body[data-drawn]")
    for part in (".plot", ".gtitle"):
        box = page.locator(part).bounding_box()
        assert box["x"] + box["width"] <= 390
    assert page.locator(".xtick text").first.bounding_box()["height"] >= 12
    assert page.evaluate("document.documentElement.scrollWidth") == 390
