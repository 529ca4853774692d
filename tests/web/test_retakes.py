"""Taking a sheet's photo again, in real Chromium at a phone's size."""

import re

import pytest
from playwright.sync_api import expect

from tests.helpers import encode, page, throws
from tests.web.sheets import TWO, UNDER_DICE, digits, photo, total
from tests.web.touch import choose, kept_players, key, play, see_players, send, tap


def retake(tab, data):
    with tab.expect_response("**/api/photos*"):
        send(tab, data, "#retake")
    expect(tab.locator("#upload")).to_be_hidden()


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


@pytest.mark.parametrize("choice", ["Add it as a new sheet", "Replace the sheet anyway"])
def test_the_next_games_sheet_does_not_quietly_replace_a_finished_one(phone, server, choice):
    anna, _ = play(server, 1, *TWO)
    server.client.patch(f"/api/sheets/{anna}", json={"cells": {"A1": digits(1, "Anna")[0]}})
    server.client.delete("/api/game")
    tab, before = phone(address=f"{server.address}#{anna}"), server.game()
    assert server.upload(photo(2, "Anna"), replaces=anna).status_code == 409
    retake(tab, photo(2, "Anna"))
    expect(tab.locator("#failures")).to_contain_text("mostly other digits")
    assert server.game() == before
    tap(tab, choice)
    expect(tab.locator("#board b")).to_have_text(list(map(str, digits(2, "Anna"))))
    assert kept_players(server) == [list(TWO), ["Anna"]][: 2 if "new" in choice else 1]


def test_a_sheet_with_hardly_a_sure_digit_is_replaced_without_a_question(server):
    written = throws(1)[:5] + [None] * 31
    (sheet,) = server.upload(encode(page(written).image)).json()["added"]
    answer = server.upload(photo(2, "Anna"), replaces=sheet)
    assert (answer.status_code, kept_players(server)) == (200, [["Sheet 1"]])


def test_the_latest_retake_counts(phone, server):
    (sheet,) = server.upload(photo(1, "Anna", spoiled=(2, 13, 28))).json()["added"]
    tab = phone(address=f"{server.address}#{sheet}")
    retake(tab, photo(3, "Ben"))
    tap(tab, "Replace the sheet anyway")
    expect(tab.locator("#board b")).to_have_text(list(map(str, digits(3, "Ben"))))
    # One of Ben's 5s has a loop and looks overwritten, so a question mark may follow the total.
    expect(tab.locator("#total")).to_have_text(re.compile(rf"^{total(3, 'Ben')}\??$"))
    retake(tab, photo(1, "Anna", again=True))
    tap(tab, "Replace the sheet anyway")
    expect(tab.locator("#board b")).to_have_text(list(map(str, digits(1, "Anna"))))
    assert kept_players(server) == [["Sheet 1"]]


def test_a_retake_of_another_players_or_games_sheet_is_refused(phone, server):
    play(server, 1, "Anna", "Cem")
    anna, _ = play(server, 2, "Anna", "Ben")
    tab, before = phone(address=f"{server.address}#{anna}"), server.game()
    for game, player in ((2, "Ben"), (1, "Cem"), (1, "Anna")):
        retake(tab, photo(game, player, again=True))
        expect(tab.locator("#failures")).to_contain_text(f"it belongs to {player}")
        assert server.game() == before


def test_a_rewritten_digit_counts_or_is_asked_about(phone, server):
    (sheet,) = play(server, 1, "Anna")
    written = digits(1, "Anna")
    written[14] = 3 if written[14] != 3 else 6
    tab = phone(address=f"{server.address}#{sheet}")
    tab.locator("#back").tap()
    send(tab, photo(1, "Anna", again=True, written=tuple(written)))
    right = re.compile(f"uncertain|: {written[14]}$")
    expect(tab.locator("#cell-C3")).to_have_attribute("aria-label", right)
    assert kept_players(server) == [["Anna"]]


def test_a_retake_that_contradicts_an_answer_asks_again(phone, server):
    (sheet,) = server.upload(photo(1, "Anna", UNDER_DICE[:1]), name="Anna").json()["added"]
    hidden = digits(1, "Anna")[UNDER_DICE[0]]
    guessed = (hidden + 1) % 10
    tab = phone(address=f"{server.address}#{sheet}")
    tap(tab, "Cell C1")
    key(tab, guessed).tap()
    expect(tab.locator("#keypad")).to_be_hidden()
    retake(tab, photo(1, "Anna", again=True))
    expect(tab.locator("#question")).to_have_text("What is written in C1?")
    expect(tab.locator("#cell-hint")).to_contain_text(f"The answer was {guessed}, but another")
    expect(tab.locator("#keys .primary")).to_have_count(0)
    key(tab, hidden).tap()
    expect(tab.locator("#total")).to_have_text(str(total(1, "Anna")))
    expect(tab.locator("#cell-C1")).to_have_class("answered")


def test_a_wrong_retake_is_taken_back_after_later_changes(phone, server):
    anna, ben = play(server, 1, "Anna", "Ben")
    server.client.patch(f"/api/sheets/{ben}", json={"retake": anna})
    play(server, 1, "Cem")
    tab = phone(address=f"{server.address}#{anna}")
    choose(tab, "sheet", "two different sheets")
    tab.locator("#back").tap()
    see_players(tab, "Anna", "Ben", "Cem")


def test_a_finished_sheet_has_a_button_for_the_next_games_photo(phone, server):
    anna, _ = play(server, 1, *TWO)
    tab = phone(address=f"{server.address}#{anna}")
    expect(tab.locator("#next-game")).to_be_hidden()
    server.client.patch("/api/game", json={"complete": True})
    expect(tab.locator("#next-game")).to_be_visible()
    send(tab, photo(2, "Anna"), "#next-photo")
    expect(tab.locator("#total")).to_have_text(str(total(2, "Anna")))
    assert [len(players) for players in kept_players(server)] == [2, 1]
