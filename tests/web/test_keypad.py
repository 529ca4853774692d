"""The keypad under a quick or clumsy thumb, in real Chromium at a phone's size."""

import re
import time

from playwright.sync_api import expect

from kq_rules.sheet import CELL_NAMES
from tests.helpers import encode, page, seven_columns, throws
from tests.web.touch import (
    key,
    send,
    tap,
    touch,
)


def double_tap(button):
    """Stamped 180 ms apart, however late a busy machine delivers the second."""
    button.tap(trial=True)
    box, screen = button.bounding_box(), button.page.context.new_cdp_session(button.page)
    start = time.time()
    for at in (start, start + 0.18):
        time.sleep(max(at - time.time(), 0))
        touch(screen, "touchStart", {"x": box["x"] + 20, "y": box["y"] + 20}, timestamp=at)
        touch(screen, "touchEnd", timestamp=at + 0.01)


def test_a_double_tap_stores_nothing_that_was_not_meant(phone, server, doubtful):
    tab = phone(address=doubtful)
    tab.set_viewport_size({"width": 360, "height": 480})  # the keys then cover every button
    for opener in ("#check", "#cell-C2"):
        double_tap(tab.locator(opener))
        tab.locator("#keypad-close").tap()
    assert server.sheets()[0]["answered"] == []
    tab.locator("#check").tap()
    double_tap(key(tab, 4))
    expect(tab.locator("#keypad-undo")).to_be_visible()
    tab.locator("#keypad-close").tap()
    assert len(server.sheets()[0]["answered"]) == 1


def test_the_keypad_counts_skips_undoes_and_offers_no_blind_guess(phone, server, doubtful):
    tab, (before,) = phone(address=doubtful), server.sheets()
    cell, count = before["unreadable"][0], len(before["uncertain"])
    expect(tab.locator(f"#cell-{cell}")).to_have_text("")
    tab.locator(f"#cell-{cell}").tap()
    expect(tab.locator("#left")).to_have_text(f"{count} questions left")
    expect(tab.locator("#keys .primary")).to_have_count(0)
    key(tab, 4).tap()
    expect(tab.locator("#question")).not_to_contain_text(cell)
    tab.locator("#keypad-undo").tap()
    expect(tab.locator("#question")).to_contain_text(cell)
    tap(tab, "Skip")
    expect(tab.locator("#left")).to_have_text(f"{count - 1} questions left")
    tap(tab, "Close")
    assert server.sheets() == [before]

    for take_back in ("#undo", "#reset"):
        tab.locator("#cell-A1").tap()
        key(tab, (before["digits"]["A1"] + 1) % 10).tap()
        expect(tab.locator("#cell-A1")).to_have_class("answered")
        if take_back == "#reset":
            tab.locator("#cell-A1").tap()
        tab.locator(take_back).tap()
        expect(tab.locator("#cell-A1")).to_have_text(str(before["digits"]["A1"]))


def test_a_twelve_is_asked_about_as_a_joker(phone):
    tab = phone()
    send(tab, encode(page(throws(1), numbers={8: 12}).image))
    tap(tab, "Cell C2")
    expect(tab.locator("#question")).to_have_text("C2 holds a joker. Which digit was the joker?")
    expect(tab.locator("#keys .primary")).to_have_count(0)


def test_the_keypad_goes_through_a_half_filled_sheet(phone, server):
    written = [None if cell in (7, 8, 30) else digit for cell, digit in enumerate(throws(1))]
    server.upload(encode(page(written).image))
    tab = phone()
    expect(tab.locator("#questions")).to_contain_text("The sheet of No. 1 is incomplete")
    tap(tab, "Open the sheet")
    tap(tab, "Cell C2")
    for cell, number in (("C2", 8), ("A6", 30), ("B2", 7)):
        expect(tab.locator("#question")).to_have_text(f"What is written in {cell}?")
        key(tab, throws(1)[number]).tap()
        tab.wait_for_timeout(300)  # The same key any sooner would be a double tap.
    expect(tab.locator("#keypad")).to_be_hidden()
    assert list(server.sheets()[0]["digits"].values()) == throws(1)


def test_a_place_in_doubt_is_asked_about_without_the_picture(phone):
    tab, digits = phone(), throws(4)
    send(tab, seven_columns(digits))
    tab.locator("#check").tap()
    expect(tab.locator("#cell-picture")).to_contain_text("Look at the real sheet")
    cell = re.search("[A-F][1-6]", tab.locator("#question").inner_text())[0]
    tab.locator(f"#keys [value='{digits[CELL_NAMES.index(cell)]}']").tap()
    expect(tab.locator("#board b")).to_have_text(list(map(str, digits)))
    expect(tab.locator("#sheet-notes")).not_to_contain_text("where the 36 cells lie")


def test_everything_fits_in_landscape_and_with_large_text(phone, doubtful):
    tab = phone("de-DE", doubtful)
    tab.evaluate("document.documentElement.style.fontSize = '200%'")
    tab.locator("#check").tap()
    key(tab, 4).tap()
    expect(tab.locator("#keypad-undo")).to_be_visible()
    for width, height in ((640, 320), (360, 560)):
        tab.set_viewport_size({"width": width, "height": height})
        for each in tab.locator("#keypad button:visible, #cell-picture, #question").all():
            expect(each).to_be_in_viewport(ratio=0.99)
    for leave in ("#keypad-close", "#back"):
        tab.locator(leave).tap()
        assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_quick_taps_each_go_to_the_cell_that_was_on_show(phone, server):
    empty = {"B2": 7, "C2": 8, "D2": 9, "A6": 30}
    written = [None if cell in empty.values() else digit for cell, digit in enumerate(throws(1))]
    (sheet,) = server.upload(encode(page(written).image)).json()["added"]
    tab = phone(address=f"{server.address}#{sheet}")
    tap(tab, "Cell B2")
    key(tab, 1).tap(trial=True)
    screen = tab.context.new_cdp_session(tab)
    start = time.time()
    with server.frozen():  # No answer comes between the taps.
        for number, digit in enumerate((1, 2, 2, 4)):
            at = start + 0.3 * number
            box = key(tab, digit).bounding_box()
            time.sleep(max(at - time.time(), 0))
            touch(screen, "touchStart", {"x": box["x"] + 20, "y": box["y"] + 20}, timestamp=at)
            touch(screen, "touchEnd", timestamp=at + 0.01)
    expect(tab.locator("#keypad")).to_be_hidden()
    assert [server.sheets()[0]["digits"][cell] for cell in empty] == [1, 2, 2, 4]


def test_news_from_another_phone_costs_the_keypad_no_tap(phone, server, doubtful):
    tab = phone(address=doubtful)
    tab.locator("#check").tap()
    key(tab, 4).tap(trial=True)
    # Look at the keys in the very moment in which the news appears.
    tab.evaluate("""() => new MutationObserver(() => {
        window.keysThen ??= getComputedStyle(document.querySelector(".key")).pointerEvents;
    }).observe(document.getElementById("news"), {attributes: true})""")
    server.client.delete("/api/game")
    expect(tab.locator("#news")).to_be_visible()
    assert tab.evaluate("window.keysThen") == "auto"


def test_an_answer_that_is_not_stored_is_named_and_asked_again(phone, server, doubtful):
    tab = phone(address=doubtful)
    first = server.sheets()[0]["open_cells"][0]
    tab.locator("#check").tap()
    tab.route("**/api/sheets/*", lambda route: route.abort())
    key(tab, 4).tap()
    expect(tab.locator("#keypad-message")).to_contain_text(f"Not saved: {first}.")
    expect(tab.locator("#question")).to_contain_text(first)


def test_a_cell_under_a_die_is_not_called_a_joker(phone, server, doubtful):
    tab = phone(address=doubtful)
    tap(tab, f"Cell {server.sheets()[0]['unreadable'][0]}")
    expect(tab.locator("#keypad")).to_contain_text("can't be seen in the photo. Look at the real")
    expect(tab.locator("#keypad")).not_to_contain_text("joker")
