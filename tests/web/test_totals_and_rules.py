"""Typed totals and the house rules, in real Chromium at a phone's size."""

from datetime import datetime

from playwright.sync_api import expect

from kq_rules import Rules, load_rules
from kq_vision.photos.times import game_day
from tests.web.sheets import TWO
from tests.web.touch import choose, fill_form, kept_players, play, see_players, tap


def test_a_total_is_replaced_only_after_a_question(phone, server):
    play(server, 1, "Anna")
    server.client.patch("/api/game", json={"total": {"player": "Opa", "points": "41"}})
    tab = phone()
    choose(tab, "game", "Enter a total")
    tab.locator("#form [name=player]").fill("opa")
    tab.locator("#form [name=points]").fill("50")
    tab.keyboard.press("Enter")
    expect(tab.locator("#form-message")).to_contain_text("Opa already has 41 points")
    assert server.sheets()[0]["total"] == 41
    tap(tab, "Yes, save it")
    expect(tab.locator("#ranking .points").first).to_have_text("50")
    tap(tab, "Undo")
    expect(tab.locator("#ranking .points").first).to_have_text("41")


def test_a_game_is_entered_with_all_its_players_at_once(phone, server):
    tab = phone(address=f"{server.address}#book")
    choose(tab, "book", "Enter a game")
    tap(tab, "One more player")
    for row, (player, points) in enumerate([("Oma", "41"), ("Opa", "38"), ("oma", "45")]):
        tab.locator("#form [name=player]").nth(row).fill(player)
        tab.locator("#form [name=points]").nth(row).fill(points)
    tab.keyboard.press("Enter")
    expect(tab.locator("#form-message")).to_contain_text("oma is entered twice")
    tab.locator("#form [name=player]").last.fill("Max")
    fill_form(tab, confirm=True)
    see_players(tab, "Oma", "Opa", "Max")
    expect(tab.locator("#winner")).to_have_text("Max wins!")
    tap(tab, "Undo")
    expect(tab.locator("#book-message")).to_contain_text("No games here yet")
    assert kept_players(server) == []


def save_points(tab, combination, points):
    tab.get_by_label(combination, exact=True).fill(points)
    tab.locator("#save-rules").tap()


def test_the_day_that_is_suggested_for_a_game_is_the_laptops(phone, server):
    tab = phone(address=f"{server.address}#book")
    tab.clock.set_fixed_time("2001-02-03T01:00")
    choose(tab, "book", "Enter a game")
    expect(tab.locator("#form [name=day]")).to_have_value(str(game_day(datetime.now())))


def test_house_rules_are_undone_and_lead_back_to_the_usual_ones(phone, server, home):
    (sheet,) = play(server, 1, "Anna")
    tab = phone(address=f"{server.address}#rules")
    expect(tab.locator("#usual-rules")).to_be_hidden()
    save_points(tab, "Pair", "2")
    tab.locator("#notice-close").tap()
    save_points(tab, "Pair", "3")
    expect(tab.locator("#notice")).to_contain_text("These house rules apply")
    server.client.patch(f"/api/sheets/{sheet}", json={"cells": {"A1": 0}})
    tap(tab, "Undo")
    expect(tab.get_by_label("Pair", exact=True)).to_have_value("2")
    assert load_rules(home / "rules.toml").points.pair == 2
    assert server.sheets()[0]["answered"] == ["A1"]
    tap(tab, "Back to the usual rules")
    expect(tab.locator("#usual-rules")).to_be_hidden()
    assert load_rules(home / "rules.toml") == Rules()


def test_a_second_open_form_does_not_overwrite_the_first(phone, server, home):
    first, second = (phone(address=f"{server.address}#rules") for _ in range(2))
    second.get_by_label("Triple", exact=True).fill("4")
    save_points(first, "Pair", "2")
    expect(first.locator("#notice")).to_contain_text("These house rules apply")
    save_points(second, "Triple", "4")
    expect(second.locator("#notice")).to_contain_text("changed on another device")
    expect(second.get_by_label("Pair", exact=True)).to_have_value("2")
    save_points(second, "Triple", "4")
    expect(second.locator("#notice")).to_contain_text("These house rules apply")
    points = load_rules(home / "rules.toml").points
    assert (points.pair, points.triple) == (2, 4)


def test_a_rescoring_says_which_games_it_leaves_out(phone, server):
    play(server, 1, *TWO)
    typed = {"day": "2024-01-01", "total": {"player": "Opa", "points": "41"}}
    server.client.post("/api/book", json=typed)
    tab = phone(address=f"{server.address}#rules")
    save_points(tab, "Pair", "2")
    left_out = "One game has a total that was typed in"
    expect(tab.locator("#rescoring")).to_contain_text(left_out)
    tap(tab, "Score all again")
    expect(tab.locator("#report")).to_contain_text(left_out)


def test_an_unlikely_total_is_saved_with_a_warning_and_a_way_back(phone, server):
    play(server, 1, "Anna")
    tab = phone()
    choose(tab, "game", "Enter a total")
    fill_form(tab, confirm=True, player="Opa", points="279")
    report = tab.locator("#report")
    expect(report).to_contain_text("A total of 279 for Opa is unlikely")
    assert server.sheets()[0]["total"] == 279
    report.get_by_role("button", name="Undo").tap()
    see_players(tab, "Anna")


def test_a_new_game_with_an_unlikely_total_gets_the_warning_too(phone, server):
    tab = phone(address=f"{server.address}#book")
    choose(tab, "book", "Enter a game")
    tab.locator("#form [name=player]").first.fill("Opa")
    tab.locator("#form [name=points]").first.fill("8")
    fill_form(tab, confirm=True)
    see_players(tab, "Opa")
    expect(tab.locator("#report")).to_contain_text("A total of 8 for Opa is unlikely")
