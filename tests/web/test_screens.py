"""What fits on a phone's screen, and the way between the screens. In real Chromium."""

import re

from playwright.sync_api import expect

from tests.helpers import SAMPLES, SHEET, TRUTH, scan_json
from tests.web.sheets import photo
from tests.web.touch import play, send, tap


def test_photo_digits_and_bars_share_one_screen(phone):
    tab = phone()
    tab.route("**/field.jpg*", lambda route: route.abort())
    send(tab, SHEET.read_bytes())
    expect(tab.locator("#total")).to_have_text(str(TRUTH["sheet.jpg"]["total"]))
    tap(tab, "Row 1")
    expect(tab.locator("#board .explanation")).to_have_text("Row 1: Full House = 5")
    expect(tab.locator("#board .lit")).to_have_count(6)
    tap(tab, "Cell C2")
    expect(tab.locator("#cell-picture")).to_contain_text("didn't load")
    tab.unroute("**/field.jpg*")
    expect(tab.locator("#cell-picture")).to_have_css("background-image", re.compile("blob:"))
    tap(tab, "Close")
    tap(tab, "Show the photo")
    expect(tab.locator("#board .photo b:visible")).to_have_count(36)
    tab.locator("#cell-E4.photo").tap()
    expect(tab.locator("#question")).to_have_text("What is written in E4?")


def test_long_names_fit_into_the_standings(phone, server):
    for game in (1, 2):
        for player, letter in (("Anna", "W"), ("Ben", "M")):
            server.upload(photo(game, player), name=40 * letter)
        server.client.patch("/api/game", json={"complete": True})  # Only decided games are listed.
    tab = phone("de-DE")
    for table in ("#evening-table", "#standings"):
        expect(tab.locator(f"{table} tr")).to_have_count(3)
        box = tab.locator(table).bounding_box()
        assert box["x"] + box["width"] < 360
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        tab.goto(f"{server.base}/#book")


def test_without_the_token_there_is_a_readable_page(phone, server):
    tab = phone("de-DE", server.base)
    expect(tab.locator("p")).to_contain_text("Scanne den QR-Code")
    assert tab.evaluate("innerWidth") == 360


def test_back_closes_the_dialog_and_then_the_screen(phone, server):
    play(server, 1, "Anna")
    tab = phone()
    tap(tab, "Anna")
    tap(tab, "Cell A1")
    expect(tab.locator("#keypad")).to_be_visible()
    tab.evaluate("history.back()")
    expect(tab.locator("#keypad")).to_be_hidden()
    expect(tab.locator("#board")).to_be_visible()
    for _ in range(2):  # A dialog that a button has closed costs no extra step back.
        tap(tab, "Cell A1")
        tab.locator("#keypad-close").tap()
    tab.evaluate("history.back()")
    expect(tab.locator("#ranking")).to_be_visible()
    tab.locator("#game-more").tap()
    tab.evaluate("history.back()")
    expect(tab.locator("#choices")).to_be_hidden()
    assert tab.url == server.address


def test_done_is_on_the_first_screen_and_each_menu_has_its_own_name(phone, doubtful):
    tab = phone("de-DE", doubtful)
    expect(tab.get_by_role("button", name="Fertig")).to_be_in_viewport(ratio=1)
    menus = tab.locator("#sheet-more, #game-more, #book-more").all_text_contents()
    assert len(set(menus)) == 3


def test_a_phone_is_offered_no_back_up(phone, server):
    tab = phone(address=f"{server.address}#book")
    tab.locator("#book-more").tap()
    expect(tab.locator("#choices")).to_contain_text("All games as CSV")
    expect(tab.locator("#choices")).not_to_contain_text("Save a back-up")


def test_the_report_of_an_import_stays_and_can_undo_it(phone, server):
    tab = phone(address=f"{server.address}#book")
    tab.clock.install()
    old_list = b"Datum;Oma;Ben\n1.3.2024;41;35\n2.3.2024;38;44\n"
    tab.locator("#import").set_input_files(
        {"name": "old.csv", "mimeType": "text/csv", "buffer": old_list}
    )
    expect(tab.locator("#report")).to_contain_text("Added 2 games")
    tab.clock.fast_forward("10:00")
    expect(tab.locator("#report-lines")).to_be_visible()
    expect(tab.locator("#report-lines")).to_have_css("overflow-y", "auto")
    tab.locator("#report").get_by_text("Undo").tap()
    expect(tab.locator("#notice")).to_contain_text("old.csv")
    expect(tab.locator("#book-message")).to_contain_text("No games here yet")


def test_a_wrongly_added_bar_is_marked_itself(phone, server):
    (wrong,) = scan_json(SAMPLES / "added-up.jpg")["sheets"][0]["miscounted"]
    tab = phone()
    send(tab, (SAMPLES / "added-up.jpg").read_bytes())
    bar = tab.locator("#board .miscounted")
    expect(bar).to_have_text(f"{wrong['written']}{wrong['points']}")
    expect(bar.locator("s")).to_have_text(str(wrong["written"]))
    expect(tab.locator("#miscounts")).to_be_in_viewport(ratio=1)
    bar.tap()
    explanation = tab.locator("#board .explanation")
    expect(explanation).to_contain_text(f" {wrong['line']}: ")
    expect(explanation).to_contain_text(f"= {wrong['points']}. The sheet says {wrong['written']}.")
