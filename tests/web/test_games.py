"""Whole games and evenings on the page, in real Chromium at a phone's size."""

import csv
import io
import re

from PIL import Image
from playwright.sync_api import expect

from tests.helpers import encode
from tests.web.sheets import TWO, digits, photo, table_photo, total, winner
from tests.web.touch import (
    choose,
    confirm_name,
    fill_form,
    kept_players,
    play,
    see_players,
    send,
    tap,
)


def test_an_evening_of_two_games_on_two_phones(phone, server):
    anna, ben = phone(), phone("de-DE")
    for tab, player in zip((anna, ben), TWO, strict=True):
        send(tab, photo(1, player))
        expect(tab.locator("#total")).to_have_text(str(total(1, player)))
        tab.locator("#player").fill(player)
        tab.locator("#back").tap()
        confirm_name(tab)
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
    tap(anna, "Done")
    tap(anna, "Scorebook")
    expect(anna.locator("#book .kept")).to_have_count(3)
    expect(anna.locator("#book .kept").first).to_contain_text("not decided")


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
    expect(tab.locator("#questions")).to_contain_text("Anna's handwriting is new")
    tap(tab, "Skip")
    expect(tab.locator("#questions")).to_contain_text("Anna's total isn't quite sure yet")
    tap(tab, "Skip")
    expect(tab.locator("#questions")).to_be_hidden()
    tab.reload()
    tap(tab, "Skip")
    tab.locator("#questions").get_by_text("Check", exact=True).tap()
    expect(tab.locator("#question")).to_contain_text(server.game()["questions"][0]["cells"][0])


def test_a_game_that_has_ended_is_put_right(phone, server):
    anna, _ = play(server, 1, *TWO)
    play(server, 2, *TWO)
    server.client.delete("/api/game")
    tab = phone(address=f"{server.address}#{anna}")
    # The photo is erased, but not the handwriting.
    expect(tab.locator("#mark-corners")).to_be_hidden()
    tap(tab, "Cell A1")
    expect(tab.locator("#cell-picture")).to_have_css("background-image", re.compile("blob:"))
    tab.keyboard.press("0")
    expect(tab.locator("#cell-A1")).to_have_text("0")

    expect(tab.locator("#notice")).to_contain_text("A1")
    tap(tab, "Undo")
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
    fill_form(tab, confirm=True, player="Opa", points="99")
    tap(tab, "Opa")
    tap(tab, "Change the total")
    fill_form(tab, points="98")
    tap(tab, "Done")
    expect(tab.locator("#ranking .points").first).to_have_text("98")
    choose(tab, "game", "Remove the game")
    expect(tab.locator("#notice")).to_have_text("The game is removed.")
    assert kept_players(server) == [["Anna"]]


def test_each_game_has_its_own_csv_and_a_lone_sheet_wins_nothing(phone, server):
    play(server, 1, "Anna", "Ben")
    play(server, 2, "Anna")
    server.client.patch("/api/game", json={"complete": True})
    tab = phone()
    see_players(tab, "Anna")
    expect(tab.locator("#winner")).to_be_hidden()
    expect(tab.locator("#ranking .won")).to_have_count(0)
    with tab.expect_download() as saving:
        choose(tab, "game", "Save for Excel")
    rows = csv.DictReader(io.StringIO(saving.value.path().read_text("utf-8-sig")))
    assert [(row["Game"], row["Player"]) for row in rows] == [("2", "Anna")]


def test_an_old_evening_goes_by_its_date(phone, server):
    for number in (1, 2):
        exif = Image.Exif()
        exif.get_ifd(0x8769)[0x9003] = f"2024:05:04 {18 + number}:00:00"
        for player in ("Anna", "Ben"):
            image = Image.open(io.BytesIO(photo(number, player)))
            server.upload(encode(image, exif=exif, quality=90), name=player)
    tab = phone("de-DE")
    expect(tab.locator("#ranking-title")).to_have_text("04.05.2024, Spiel 2")
    expect(tab.locator("#evening-title")).to_have_text("Der Abend vom 04.05.2024")


def test_the_evening_counts_only_decided_games_and_says_so(phone, server):
    play(server, 1, *TWO)
    server.client.patch("/api/game", json={"complete": True})
    play(server, 2, *TWO)
    tab = phone()
    expect(tab.locator("#evening-winner")).to_contain_text("wins the evening")
    expect(tab.locator("#evening-note")).to_be_hidden()
    server.client.delete("/api/game")
    server.upload(photo(3, "Cem"), name="Cem")
    server.client.patch("/api/game", json={"total": {"player": "Ben", "points": "99"}})
    expect(tab.locator("#evening-note")).to_contain_text("Game 3 isn't decided yet")
    expect(tab.locator("#evening-winner")).to_be_hidden()
    expect(tab.locator("#evening-table td.games")).to_have_text(["2", "2"])
    tap(tab, "Scorebook")
    expect(tab.locator("#records")).to_contain_text("One game isn't decided yet")
    expect(tab.locator("#evenings .muted")).to_contain_text("One game isn't decided yet")
