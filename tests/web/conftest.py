import shutil
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import need
from tests.web.sheets import UNDER_DICE, photo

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
def visit(browser, server):
    """Opens the page in one more browser."""
    contexts, errors = [], []

    def open_page(locale="en", address=None, **device):
        contexts.append(browser.new_context(locale=locale, **device))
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


@pytest.fixture
def phone(visit):
    return partial(visit, viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)


@pytest.fixture
def laptop(visit):
    return partial(visit, viewport={"width": 1366, "height": 768})


@pytest.fixture
def doubtful(server):
    """The address of a sheet with three cells that nobody can read."""
    (sheet,) = server.upload(photo(1, "Anna", UNDER_DICE), name="Anna").json()["added"]
    return f"{server.address}#{sheet}"
