"""Nothing is lost to a thumb, another phone or the network. In real Chromium."""

import io
import re
import time

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from playwright.sync_api import expect

from kq_rules import score_sheet
from kq_rules.sheet import CELL_NAMES
from tests.helpers import encode, lies_on, page, seven_columns, throws
from tests.web.sheets import photo, total
from tests.web.touch import choose, play, see_players, send, tap

UNDER_DICE = (2, 13, 28)


def touch(screen, kind, *points, **more):
    screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points), **more})


def double_tap(button):
    """Stamped 180 ms apart, however late a busy machine delivers the second."""
    button.tap(trial=True)
    box, screen = button.bounding_box(), button.page.context.new_cdp_session(button.page)
    start = time.time()
    for at in (start, start + 0.18):
        time.sleep(max(at - time.time(), 0))
        touch(screen, "touchStart", {"x": box["x"] + 20, "y": box["y"] + 20}, timestamp=at)
        touch(screen, "touchEnd", timestamp=at + 0.01)


def key(tab, digit):
    return tab.locator(f'#keys [value="{digit}"]')


@pytest.fixture
def doubtful(server):
    """The address of a sheet with three cells that nobody can read."""
    (sheet,) = server.upload(photo(1, "Anna", UNDER_DICE), name="Anna").json()["added"]
    return f"{server.address}#{sheet}"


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


def test_a_removal_and_a_new_game_are_told_and_undone(phone, server, doubtful):
    anna, ben = phone(address=doubtful), phone(address=doubtful)
    anna.locator("#check").tap()
    choose(ben, "sheet", "Remove the sheet")
    expect(anna.locator("#notice")).to_contain_text("no longer in the scorebook")
    expect(anna.locator("#keypad")).to_be_hidden()
    tap(ben, "Undo")
    see_players(anna, "Anna")
    tap(ben, "New game")
    expect(anna.locator("#step-text")).to_contain_text("new game")
    tap(anna, "Undo")
    see_players(ben, "Anna")
    expect(ben.locator("#ranking-title")).to_have_text("Game 1")

    # A phone that slept through the start of the next game can't end it.
    ben.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    ben.route("**/api/game", lambda route: route.abort())
    server.client.delete("/api/game")
    play(server, 2, "Cem")
    tap(ben, "New game")
    expect(ben.locator("#notice")).to_contain_text("nothing was changed")
    ben.unroute("**/api/game")
    ben.evaluate("delete document.hidden")
    see_players(ben, "Cem")


def test_a_name_outlasts_an_outage_and_a_frozen_server_shows(phone, server, doubtful):
    tab = phone(address=doubtful)
    with server.frozen():
        expect(tab.locator("#trouble")).to_contain_text("No connection")
    expect(tab.locator("#trouble")).to_be_hidden()
    tab.route(
        "**/api/sheets/*",
        lambda route: route.abort() if route.request.method == "PATCH" else route.continue_(),
    )
    tab.locator("#player").fill("Oma")
    tab.keyboard.press("Enter")
    expect(tab.locator("#player-label")).to_have_text("Name not sent yet")
    tab.reload()
    expect(tab.locator("#player-label")).to_have_text("Name not sent yet")
    tab.locator("#back").tap()
    expect(tab.locator("#ranking")).to_contain_text("Name not sent yet")
    assert server.sheets()[0]["name"] == "Anna"
    tab.unroute("**/api/sheets/*")
    expect(tab.locator("#ranking")).not_to_contain_text("Name not sent yet")
    assert server.sheets()[0]["name"] == "Oma"


def test_an_upload_is_cancelled_and_sent_again_from_memory(phone, server, tmp_path):
    tab, file = phone(), tmp_path / "photo.jpg"
    file.write_bytes(photo(1, "Anna"))
    with server.frozen():
        tab.locator("#camera").set_input_files(file)
        tap(tab, "Cancel")
        expect(tab.locator("#failures")).to_contain_text("The upload was cancelled.")
    file.write_bytes(b"changed meanwhile")
    tap(tab, "Send it again")
    expect(tab.locator("#total")).to_have_text(str(total(1, "Anna")))
    expect(tab.locator("#failed")).to_be_hidden()
    assert len(server.sheets()) == 1


def drag_dots(tab, places):
    """To these shares of the photo, by touch."""
    tab.locator("#corners-done").tap(trial=True)
    box, screen = tab.locator("#preview").bounding_box(), tab.context.new_cdp_session(tab)
    for dot, (x, y) in zip(tab.locator("#stage button").all(), places, strict=True):
        at = dot.bounding_box()
        start = {"x": at["x"] + at["width"] / 2, "y": at["y"] + at["height"] / 2}
        end = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
        for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
            touch(screen, kind, *points)
            tab.wait_for_timeout(100)  # any quicker is a fling, which swallows the next tap
    tap(tab, "Read the sheet")


def test_corners_are_dragged_beyond_the_edge_of_a_heic_with_no_sheet_found(phone):
    drawn = page(throws(1), "bare")
    for x, y in drawn.crossings[range(7), range(7)].astype(int):
        drawn.image[:, x - 5 : x + 6] = drawn.image[y - 5 : y + 6] = drawn.image[0, 0]
    cut = int(drawn.crossings[0, 0, 0]) + 8
    image, file = Image.fromarray(drawn.image[:, cut:]), io.BytesIO()
    pillow_heif.from_pillow(image).save(file, quality=80)
    tab = phone()
    send(tab, file.getvalue())
    tap(tab, "Mark the corners")
    drag_dots(tab, ((drawn.crossings[[0, 0, 6, 6], [0, 6, 6, 0]] - (cut, 0)) / image.size).tolist())
    expect(tab.locator("#total")).to_have_text(
        str(score_sheet(np.reshape(throws(1), (6, 6))).total)
    )
    corners = tab.evaluate("fetch('/api/game').then((r) => r.json())")["sheets"][0]["corners"]
    assert corners[0][0] < 0


def test_a_sheets_corners_start_where_they_are_and_can_be_turned_and_reset(phone, server):
    (sheet,) = server.upload(encode(page(throws(1)).image), name="Anna").json()["sheets"]
    tab = phone(address=f"{server.address}#{sheet['id']}")
    for taps, turns in ((["Turn", "Turn", "Read the sheet"], 1), (["Reset"], 0)):
        for name in ("Mark the corners", *taps):
            tap(tab, name)
        expect(tab.locator("#corners")).to_be_hidden()
        (now,) = server.sheets()
        assert lies_on(now["corners"], np.roll(sheet["corners"], -turns, axis=0))
        assert now["name"] == "Anna"
    assert now["digits"] == sheet["digits"]


def test_a_place_in_doubt_is_asked_about_without_the_picture(phone):
    tab, digits = phone(), throws(4)
    send(tab, seven_columns(digits))
    tab.locator("#check").tap()
    expect(tab.locator("#cell-picture")).to_contain_text("Look at the real sheet")
    cell = re.search("[A-F][1-6]", tab.locator("#question").inner_text())[0]
    tab.locator(f"#keys [value='{digits[CELL_NAMES.index(cell)]}']").tap()
    expect(tab.locator("#board b")).to_have_text(list(map(str, digits)))
    expect(tab.locator("#sheet-notes")).not_to_contain_text("where the 36 cells lie")
