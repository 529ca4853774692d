"""Games and players on the page, in real Chromium at a phone's size."""

import re

from PIL import Image
from playwright.sync_api import expect

from tests.helpers import SHEET, TRUTH
from tests.web.sheets import digits, photo, table_photo, total, winner
from tests.web.touch import choose, fill_form, kept_players, play, see_players, send, tap

TWO = "Anna", "Ben"


def test_an_evening_of_two_games_on_two_phones(phone, server):
    anna, ben = phone(), phone("de-DE")
    for tab, player in zip((anna, ben), TWO, strict=True):
        send(tab, photo(1, player))
        expect(tab.locator("#total")).to_have_text(str(total(1, player)))
        tab.locator("#player").fill(player)
        tab.locator("#back").tap()
    expect(anna.locator("#winner")).to_have_text(f"{winner(1, TWO)} is in the lead.")
    tap(ben, "Das sind alle")
    expect(anna.locator("#winner")).to_have_text(f"{winner(1, TWO)} wins!")
    tap(anna, "Share")
    expect(anna.locator("#share")).to_contain_text("Press and hold the picture")
    with anna.expect_download() as saving:
        tap(anna, "Save as a file")
    anna.keyboard.press("Escape")
    assert re.fullmatch(r"kreuz-und-quer-[\d-]{10}-game-1.jpg", saving.value.suggested_filename)
    assert Image.open(saving.value.path()).width > 500

    # Nobody taps "New game".
    play(server, 2, *TWO)
    expect(ben.locator("#ranking-title")).to_have_text("Spiel 2")
    expect(ben.locator("#winner")).to_have_text(f"{winner(2, TWO)} gewinnt!")
    tap(ben, "Neues Spiel")
    expect(anna.locator("#ranking-title")).to_have_text("Game 3")
    play(server, 3, "Ben")
    server.restart()
    anna.goto(server.base)  # by the cookie alone
    expect(anna.locator("#questions")).to_contain_text("Still waiting for: Anna")
    totals = [total(game, "Ben") for game in (1, 2)]
    wins = sum(winner(game, TWO) == "Ben" for game in (1, 2))
    expect(anna.locator("#evening tr", has_text="Ben").locator("td")).to_have_text(
        ["2", str(wins), str(max(totals))]
    )
    tap(anna, "Game 1")
    tap(anna, "Ben")
    expect(anna.locator("#board b")).to_have_text(list(map(str, digits(1, "Ben"))))
    tap(anna, "Scorebook")
    expect(anna.locator("#book .kept")).to_have_count(3)
    expect(anna.locator("#book .kept").first).to_contain_text("not decided")


def test_a_second_sheet_under_one_name_is_asked_about(phone, server):
    tab = phone()
    play(server, 1, "Anna")
    (second,) = play(server, 1, "Ben")
    server.client.patch(f"/api/sheets/{second}", json={"name": "anna"})
    expect(tab.locator("#questions")).to_contain_text("has two sheets")
    tap(tab, "A retake")
    expect(tab.locator("#ranking .points")).to_have_text([re.compile(rf"^{total(1, 'Ben')}\b")])
    tap(tab, "Undo")
    tap(tab, "The next game")
    expect(tab.locator("#ranking-title")).to_have_text("Game 2")
    expect(tab.locator("#ranking .points")).to_have_text([re.compile(rf"^{total(1, 'Ben')}\b")])
    tap(tab, "Undo")
    tap(tab, "Somebody else's")
    tab.locator("#player").fill("<b>Ben</b>")
    tab.go_back()
    see_players(tab, "Anna", "<b>Ben</b>")
    tap(tab, "Scorebook")
    expect(tab.locator("#standings")).to_contain_text("<b>Ben</b>")
    expect(tab.locator("#step-text")).to_contain_text("<b>Ben</b>")


def test_a_retake_replaces_the_sheet_and_keeps_its_owner(phone, server):
    (sheet,) = server.upload(photo(1, "Anna", blur=2.5), name="Anna").json()["added"]
    server.client.patch(f"/api/sheets/{sheet}", json={"cells": {"A1": digits(1, "Anna")[0]}})
    anna, oma = (phone(address=f"{server.address}#{sheet}") for _ in range(2))
    send(oma, photo(1, "Anna", again=True), "#retake")
    expect(oma.locator("#notice")).to_contain_text("The new photo is in")
    for tab in (anna, oma):
        expect(tab.locator("#board b")).to_have_text(list(map(str, digits(1, "Anna"))))
        expect(tab.locator("#cell-A1")).to_have_class("answered")
        tab.keyboard.press("Escape")  # the retake may come with a question
        tab.locator("#back").tap()
        see_players(tab, "Anna")
    send(oma, photo(1, "Ben"))  # the phone's last name doesn't land on the next sheet
    expect(oma.locator("#player-label")).to_have_text("Whose sheet is it?")


def test_one_tap_confirms_or_corrects_a_recognised_name(phone, server):
    play(server, 1, *TWO, "Cem")
    server.client.delete("/api/game")
    tab = phone()
    for writer, tapped in (("Anna", "Anna"), ("Ben", "Cem")):
        server.upload(photo(2, writer))
        tap(tab, f"{writer} recognised")
        expect(tab.locator("#player-label")).to_have_text(f"Recognised as {writer}. Right?")
        expect(tab.locator("#offered button").first).to_have_text(writer)
        tap(tab, tapped)
        expect(tab.locator("#player")).to_have_value(tapped)
        expect(tab.locator("#player-label")).to_have_text("Name")
        tab.locator("#back").tap()
    assert sorted(sheet["name"] for sheet in server.sheets()) == ["Anna", "Cem"]


def test_a_table_photos_sheets_show_their_pictures_and_work_by_keyboard(phone):
    tab = phone()
    send(tab, table_photo(1, *TWO), "#gallery")
    expect(tab.locator("#ranking img")).to_have_count(2)
    expect(tab.locator("#winner")).to_have_text(re.compile(r"^Sheet \d is in the lead"))
    tab.get_by_role("button", name="Sheet 1").press("Enter")
    tab.locator("#cell-A1").press("Enter")
    tab.keyboard.press("3")
    expect(tab.locator("#cell-A1")).to_have_text("3")
    expect(tab.locator("#cell-A1")).to_be_focused()
    tab.locator("#sheet-more").press("Enter")
    tab.get_by_role("button", name="Remove the sheet").press("Enter")
    see_players(tab, "Sheet 1")


def test_an_unranked_sheet_is_told_with_its_reason_and_can_be_left_out(phone, server):
    play(server, 1, *TWO)
    (sheet,) = play(server, 1, "Cem")
    server.client.patch(f"/api/sheets/{sheet}", json={"cells": {"A1": None}})
    tab = phone()
    tap(tab, "That's everyone")
    expect(tab.locator("#game-notes")).to_contain_text("because the sheet is incomplete: Cem")
    expect(tab.locator("#winner")).to_contain_text("in the lead")
    tap(tab, "Leave it out")
    expect(tab.locator("#winner")).to_contain_text("wins!")
    expect(tab.locator("#game-notes")).to_contain_text("because the sheet was dropped: Cem")
    tap(tab, "Cem")
    tap(tab, "Count this sheet")
    expect(tab.locator("#count-it")).to_be_hidden()


def test_unsure_totals_are_marked_and_asked_about_after_the_doubts(phone, server):
    server.upload(photo(1, "Anna", spoiled=(2, 13, 28)), name="Anna")
    game = f"/api/book/{server.game()['id']}"
    server.client.patch(game, json={"total": {"player": "Opa", "points": "200"}})
    tab = phone()
    expect(tab.locator("#ranking .points")).to_have_text(["200", re.compile(r"^\d+\?$")])
    tap(tab, "That's everyone")
    expect(tab.locator("#winner")).to_have_text("Opa wins!")
    expect(tab.locator("#questions")).to_contain_text("isn't quite sure yet: Anna")
    tap(tab, "Skip")
    expect(tab.locator("#questions")).to_be_hidden()
    tab.reload()
    tab.locator("#questions").get_by_text("Check", exact=True).tap()
    expect(tab.locator("#question")).to_contain_text(server.game()["questions"][0]["cells"][0])


def test_a_game_that_has_ended_is_put_right(phone, server):
    anna, _ = play(server, 1, *TWO)
    play(server, 2, *TWO)
    server.client.delete("/api/game")
    tab = phone(address=f"{server.address}#{anna}")
    expect(tab.locator("#place")).to_be_hidden()  # the photo is erased, but not the handwriting
    tap(tab, "Cell A1")
    expect(tab.locator("#cell-picture")).to_have_css("background-image", re.compile("blob:"))
    tab.keyboard.press("0")
    expect(tab.locator("#cell-A1")).to_have_text("0")

    other = phone("de-DE")
    expect(other.locator("#step-text")).to_have_text("Zuletzt: die Korrektur von A1")
    tap(other, "Rückgängig")
    expect(tab.locator("#cell-A1")).to_have_text(str(digits(1, "Anna")[0]))

    choose(tab, "sheet", "Swap names with", "Ben")
    expect(tab.locator("#player")).to_have_value("Ben")
    choose(tab, "sheet", "Move to another game", "game 2")
    expect(tab.locator("#sheet-questions")).to_contain_text("Ben has two sheets")
    assert kept_players(server) == [["Anna"], ["Anna", "Ben", "Ben"]]
    choose(tab, "sheet", "Clear the name")
    expect(tab.locator("#player")).to_have_value("")
    choose(tab, "sheet", "Leave it out")
    expect(tab.locator("#count-it")).to_be_visible()
    tap(tab, "Done")
    choose(tab, "game", "Enter a total")
    fill_form(tab, player="Opa", points="99")
    tap(tab, "Opa")
    tap(tab, "Change the total")
    fill_form(tab, points="98")
    tap(tab, "Done")
    expect(tab.locator("#ranking .points").first).to_have_text("98")
    choose(tab, "game", "Remove the game")
    expect(tab.locator("#notice")).to_have_text("The game is removed.")
    assert kept_players(server) == [["Anna"]]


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


def test_without_the_token_there_is_a_readable_page(phone, server):
    tab = phone("de-DE", server.base)
    expect(tab.locator("p")).to_contain_text("Scanne den QR-Code")
    assert tab.evaluate("innerWidth") == 360
