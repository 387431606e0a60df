"""A real Chromium that can reach this machine's loopback and files, and nothing else."""

import shutil
from urllib.parse import urlsplit

import pytest


def is_local(url):
    parts = urlsplit(url)
    return parts.scheme in ("file", "data", "blob") or parts.hostname in ("127.0.0.1", "localhost")


@pytest.fixture(scope="module")
def browser():
    """Per module, since Playwright's event loop must not stay running under other tests."""
    programs = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, programs)), None)
    if program is None:
        pytest.skip("needs a browser: install Chromium (`apt install chromium`)")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the `dev` extra")
    with playwright.sync_playwright() as driver:
        # The rule also stops what a route cannot see, such as the browser's own requests.
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        launched = driver.chromium.launch(executable_path=program, args=[no_names])
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A Playwright page. `page.blocked` lists refused URLs, `page.errors` console errors."""
    context = browser.new_context(viewport={"width": 1280, "height": 900}, service_workers="block")
    context.set_default_timeout(60_000)
    page = context.new_page()
    page.blocked, page.errors = [], []

    def refuse(route):
        page.blocked.append(route.request.url)
        route.abort()

    def record(message):
        if message.type == "error":
            page.errors.append(f"{message.text} ({message.location['url']})")

    context.route(lambda url: not is_local(url), refuse)
    page.on("console", record)
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    yield page
    context.close()
