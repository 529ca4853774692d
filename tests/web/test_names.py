"""Saying whose sheet it is, in real Chromium at a phone's size."""

import re

from playwright.sync_api import expect

from tests.web.sheets import TWO, photo, total
from tests.web.touch import confirm_name, play, see_players, tap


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
    expect(tab.locator("#new-player")).to_contain_text("<b>Ben</b> is new")
    confirm_name(tab)
    see_players(tab, "Anna", "<b>Ben</b>")
    tap(tab, "Scorebook")
    expect(tab.locator("#standings")).to_contain_text("<b>Ben</b>")
    expect(tab.locator("#notice")).to_contain_text("<b>Ben</b>")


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


def test_the_first_tap_after_typing_a_name_counts(phone, laptop, server):
    server.upload(photo(1, "Ben"), name="Jürgen")
    (sheet,) = server.upload(photo(2, "Anna")).json()["added"]
    tab, sent = phone(address=f"{server.address}#{sheet}"), []
    tab.on("request", lambda each: each.method == "PATCH" and sent.append(each.post_data_json))
    tab.locator("#player").fill("Jü")
    tap(tab, "Jürgen")
    expect(tab.locator("#notice")).to_contain_text("Jürgen")
    assert sent == [{"player": "Jürgen"}]
    tab.locator("#player").fill("Oma")
    tap(tab, "Cell C2")
    expect(tab.locator("#question")).to_have_text("What is written in C2?")

    # A slow click, during which the name is stored and the screen is drawn anew.
    tab = laptop(address=f"{server.address}#{sheet}")
    tab.locator("#player").fill("Somebody quite new")
    tab.locator("#cell-B1").hover()
    tab.mouse.down()
    expect(tab.locator("#new-player")).to_contain_text("Somebody quite new")
    tab.mouse.up()
    expect(tab.locator("#question")).to_have_text("What is written in B1?")


def test_a_typed_name_is_kept_only_once_it_is_known_or_confirmed(phone, server):
    server.upload(photo(1, "Ben"), name="Oma")
    (sheet,) = server.upload(photo(2, "Anna")).json()["added"]
    tab = phone(address=f"{server.address}#{sheet}")
    tab.locator("#player").fill("Omma")
    tab.keyboard.press("Enter")
    expect(tab.locator("#new-player")).to_contain_text("Omma is new in the scorebook.")
    assert "Omma" not in server.client.get("/api/book").text
    tap(tab, "Another name")
    expect(tab.locator("#player")).to_be_focused()
    tab.keyboard.type("oma\n")
    expect(tab.locator("#player")).to_have_value("Oma")
    expect(tab.locator("#new-player")).to_be_hidden()


def test_a_stale_name_button_does_not_bring_a_renamed_player_back(phone, server):
    server.upload(photo(1, "Ben"), name="Oma")
    (sheet,) = server.upload(photo(2, "Anna")).json()["added"]
    tab = phone(address=f"{server.address}#{sheet}")
    expect(tab.locator("#offered button")).to_have_text(["Oma"])
    server.client.patch("/api/players", json={"player": "Oma", "name": "Erika"})
    tap(tab, "Oma")
    expect(tab.locator("#notice")).to_contain_text("The name Oma was not saved.")
    expect(tab.locator("#offered button")).to_have_text(["Erika"])


def test_a_recognised_name_can_be_rejected_without_knowing_the_right_one(phone, server):
    play(server, 1, *TWO, "Cem")
    server.client.delete("/api/game")
    (sheet,) = server.upload(photo(2, "Anna")).json()["added"]
    tab = phone(address=f"{server.address}#{sheet}")
    tap(tab, "That isn't Anna")
    expect(tab.locator("#player-label")).to_have_text("Whose sheet is it?")
    server.upload(photo(2, "Ben"))  # The game is grouped and named anew.
    assert [s["unnamed"] for s in server.sheets() if s["id"] == sheet] == [True]
    tap(tab, "Cem")
    expect(tab.locator("#player")).to_have_value("Cem")


def test_two_players_of_one_name_get_one_question_with_a_hint(phone, server):
    play(server, 1, "Cem")
    for writer in TWO:
        (sheet,) = server.upload(photo(1, writer)).json()["added"]
        server.client.patch(f"/api/sheets/{sheet}", json={"name": "Max"})
    tab = phone()
    see_players(tab, "Cem", "Max", "Max")
    assert len(server.game()["doubts"]) > 1
    expect(tab.locator("#questions li")).to_have_count(1)
    expect(tab.locator("#questions")).to_contain_text('another name, such as "Max B."')
