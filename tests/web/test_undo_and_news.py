"""Several phones at once: each undoes its own changes, and hears of the others'."""

from playwright.sync_api import expect

from tests.web.sheets import TWO, digits, photo
from tests.web.touch import choose, key, play, see_news, see_players, tap


def test_a_removal_and_a_new_game_are_told_and_undone(phone, server, doubtful):
    anna, ben = phone(address=doubtful), phone(address=doubtful)
    anna.locator("#check").tap()
    choose(ben, "sheet", "Remove the sheet")
    see_news(anna, "no longer in the scorebook")
    expect(anna.locator("#keypad")).to_be_hidden()
    tap(ben, "Undo")
    see_players(anna, "Anna")
    tap(ben, "New game")
    see_news(anna, "Game 1 was ended on another device")
    tap(ben, "Undo")
    see_players(anna, "Anna")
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


def test_undo_takes_back_this_phones_step_and_nobody_elses(phone, server):
    anna, ben = play(server, 1, *TWO)
    tab, bystander = phone(address=f"{server.address}#{anna}"), phone()
    choose(tab, "sheet", "Remove the sheet")
    expect(tab.locator("#notice")).to_have_text("The sheet is removed.")
    expect(tab.locator("#news")).to_be_hidden()
    other = (digits(1, "Ben")[0] + 1) % 10
    server.client.patch(f"/api/sheets/{ben}", json={"cells": {"A1": other}})
    play(server, 1, "Cem")
    see_players(bystander, "Ben", "Cem")
    expect(bystander.get_by_role("button", name="Undo")).to_have_count(0)
    tap(tab, "Undo")
    see_players(tab, "Anna", "Ben", "Cem")
    assert [s["digits"]["A1"] for s in server.sheets() if s["id"] == ben] == [other]


def test_an_open_keypad_hears_that_its_sheet_changed_and_its_game_ended(phone, server, doubtful):
    tab = phone(address=doubtful)
    tab.locator("#check").tap()
    key(tab, 4).tap()
    expect(tab.locator("#keypad-undo")).to_be_visible()
    play(server, 1, "Ben")
    expect(tab.locator("#ranking li")).to_have_count(2)
    expect(tab.locator("#news")).to_be_hidden()  # Neither its own answer nor Ben's photo is news.
    server.client.patch(f"/api/sheets/{doubtful.partition('#')[2]}", json={"cells": {"F6": 0}})
    see_news(tab, "Anna: this sheet was just changed on another device.")
    server.client.delete("/api/game")
    see_news(tab, "Game 1 was ended on another device.")
    expect(tab.locator("#keypad")).to_be_visible()


def test_the_ranking_hears_that_its_game_was_removed(phone, server):
    play(server, 1, *TWO)
    tab = phone()
    see_players(tab, *TWO)
    server.client.delete(f"/api/book/{server.game()['id']}")
    see_news(tab, "Game 1 was removed")


def test_the_history_says_whose_sheet_changed_and_undoes_and_redoes_it(phone, server):
    (sheet,) = server.upload(photo(1, "Anna"), name="<b>Anna</b>").json()["added"]
    read = digits(1, "Anna")[0]
    server.client.patch(f"/api/sheets/{sheet}", json={"cells": {"A1": (read + 1) % 10}})
    play(server, 1, "Ben")
    tab = phone()
    tap(tab, "Scorebook")
    tap(tab, "History of changes")
    expect(tab.locator("#steps li")).to_contain_text(["Ben", "A1", "<b>Anna</b>"])
    correction = tab.locator("#steps li", has_text="A1")
    expect(correction).to_contain_text("<b>Anna</b>")
    for button, then, digit in (("Undo", "Redo", read), ("Redo", "Undo", (read + 1) % 10)):
        correction.get_by_role("button", name=button).tap()
        expect(correction.get_by_role("button")).to_have_text(then)
        by_id = {entry["id"]: entry for entry in server.sheets()}
        assert (len(by_id), by_id[sheet]["digits"]["A1"]) == (2, digit)
    tab.locator("#steps li").last.get_by_role("button").tap()
    expect(tab.locator("#notice")).to_contain_text("A later change")
