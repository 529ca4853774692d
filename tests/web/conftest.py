import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import need

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    found = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    path = need(found, "Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def phone(browser, server):
    """Opens the page on one more small phone with a touch screen."""
    contexts, errors = [], []

    def open_page(locale="en", address=None):
        size = {"width": 360, "height": 640}
        contexts.append(
            browser.new_context(viewport=size, has_touch=True, is_mobile=True, locale=locale)
        )
        tab = contexts[-1].new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("console", lambda note: "Content Security" in note.text and errors.append(note.text))
        tab.goto(address or server.address)
        expect(tab.locator("main:visible, body > h1")).to_be_visible()
        return tab

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
