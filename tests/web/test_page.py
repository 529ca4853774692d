"""The page in real Chromium, at a phone's size."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from kq_rules import score_sheet
from tests.helpers import SCRIBBLED, SHEET, TRUTH, encode, need, page, shoot, throws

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
    contexts, errors = [], []

    def open_page(locale="en"):
        contexts.append(
            browser.new_context(
                viewport={"width": 360, "height": 740},
                has_touch=True,
                is_mobile=True,
                locale=locale,
            )
        )
        tab = contexts[-1].new_page()
        tab.on("pageerror", errors.append)
        tab.on("console", lambda note: "Content Security" in note.text and errors.append(note.text))
        tab.on("dialog", lambda dialog: dialog.accept())
        tab.goto(server.address)
        expect(tab.locator("#camera-text")).not_to_be_empty()
        return tab

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def upload(tab, name, data):
    tab.locator("#name").fill(name)
    tab.locator("#camera").set_input_files(
        {"name": "../a.jpg", "mimeType": "image/jpeg", "buffer": data}
    )


def test_two_players_see_a_correction_and_it_outlasts_a_restart(phone, server):
    anna, ben = phone(), phone("de-DE")
    upload(anna, "<b>Anna</b>", SHEET.read_bytes())
    expect(anna.locator("#total")).to_have_text(str(TRUTH["sheet.jpg"]["total"]))
    anna.get_by_role("button", name="Row 1").tap()
    expect(anna.locator("#explanation")).to_have_text("Row 1: Full House = 5")
    expect(anna.locator("#board .lit")).to_have_count(6)
    assert anna.evaluate("document.documentElement.scrollWidth") == 360
    anna.get_by_role("button", name="Ranking").tap()

    upload(ben, "Ben", SCRIBBLED.read_bytes())
    expect(ben.get_by_role("heading", name="Was steht in C2?")).to_be_visible()
    digits = np.array(TRUTH["scribbled.jpg"]["digits"])
    guessed = server.sheets()[1]["total"]
    for digits[1, 2] in range(10):
        if (total := score_sheet(digits).total) != guessed:
            break
    ben.locator("#keys").get_by_role("button", name=str(digits[1, 2])).tap()
    expect(ben.locator("#total")).to_have_text(str(total))
    ben.get_by_role("button", name="Rangliste").tap()

    def both_see_the_ranking():
        for tab in (anna, ben):
            expect(tab.locator("#ranking bdi")).to_have_text(["<b>Anna</b>", "Ben"])
            expect(tab.locator("#ranking .points")).to_have_text(
                [str(TRUTH["sheet.jpg"]["total"]), str(total)]
            )

    both_see_the_ranking()
    server.stop()
    expect(anna.locator("#trouble")).to_contain_text("No connection")
    server.start()
    expect(anna.locator("#trouble")).to_be_hidden()
    ben.goto(server.base)  # by the cookie alone
    both_see_the_ranking()
    anna.get_by_role("button", name="New game").tap()
    expect(ben.locator("#nobody")).to_be_visible()


def test_corners_can_be_dragged_where_no_sheet_is_found(phone):
    drawn = page(throws(1), "bare")
    for x, y in drawn.crossings[range(7), range(7)].astype(int):
        drawn.image[:, x - 5 : x + 6] = drawn.image[y - 5 : y + 6] = drawn.image[0, 0]
    tab = phone()
    upload(tab, "Cem", encode(drawn.image))
    expect(tab.locator("#upload-message")).to_contain_text("No 6×6 sheet")
    tab.locator("#mark-corners").tap()
    expect(tab.locator("#preview")).to_be_visible()
    box = tab.locator("#preview").bounding_box()
    for dot, corner in zip(
        tab.locator("#stage button").all(), drawn.crossings[[0, 0, 6, 6], [0, 6, 6, 0]], strict=True
    ):
        dot.hover()
        tab.mouse.down()
        tab.mouse.move(
            *(corner * box["width"] / drawn.image.shape[1] + (box["x"], box["y"])).tolist()
        )
        tab.mouse.up()
    tab.get_by_role("button", name="Read the sheet").tap()
    expect(tab.locator("#total")).to_have_text(
        str(score_sheet(np.reshape(throws(1), (6, 6))).total)
    )


def test_each_sheet_of_a_photo_can_be_named_changed_and_removed_by_keyboard(phone):
    tab = phone()
    upload(tab, "", shoot(page([7] * 18 + [5] * 18), page(throws(2)), size=(1600, 900)).jpeg())
    tab.get_by_role("button", name="Sheet 1").press("Enter")
    tab.locator("#player").fill("Dana")
    tab.keyboard.press("Tab")
    tab.locator("#cell-A1").press("Enter")
    tab.keyboard.press("3")
    expect(tab.locator("#cell-A1")).to_have_text("3")
    expect(tab.locator("#cell-A1")).to_be_focused()
    tab.go_back()
    tab.get_by_role("button", name="Dana").press("Enter")
    tab.get_by_role("button", name="Remove").press("Enter")
    expect(tab.locator("#ranking li")).to_have_count(1)
