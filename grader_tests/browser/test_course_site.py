"""The site, opened from disk."""

import pytest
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
    above, below = (part.bounding_box() for part in page.locator("mfrac > *").all())
    assert above["y"] + above["height"] <= below["y"]
    assert (page.errors, page.blocked) == ([], [])


def test_a_phone_shows_a_whole_figure_without_sideways_scrolling(page, site):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{site}/lectures-1-averages.html")
    page.wait_for_function("document.querySelector('.plot').style.transform")
    figure = page.locator(".plot").bounding_box()
    assert figure["x"] + figure["width"] <= 390
    assert page.evaluate("document.documentElement.scrollWidth") == 390
