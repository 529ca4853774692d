"""Why a sheet scored, the analysis, the celebration and a player's page. In real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from kq_rules import analyse
from tests.helpers import SAMPLES, TRUTH
from tests.web.touch import tap

ADDED_UP = TRUTH["added-up.jpg"]  # Its third row is 5 5 5 9 9 5.


def enter_game(server, day, **totals):
    first, *others = ({"player": name, "points": str(total)} for name, total in totals.items())
    game = server.client.post("/api/book", json={"day": day, "total": first}).json()["added"]
    for total in others:
        server.client.patch(f"/api/book/{game}", json={"total": total}).raise_for_status()


@pytest.fixture
def sheet_address(server):
    (sheet,) = server.upload((SAMPLES / "added-up.jpg").read_bytes(), name="Anna").json()["added"]
    return f"{server.address}#{sheet}"


def test_the_cells_that_earn_a_lines_points_are_marked(phone, sheet_address):
    tab = phone("de-DE", sheet_address)
    tap(tab, "Zeile 3")
    expect(tab.locator("#board .mark-0")).to_have_text(["5"] * 4)
    expect(tab.locator("#board .mark-1")).to_have_text(["9"] * 2)
    expect(tab.locator("#cell-A3 b")).to_have_css("clip-path", re.compile("inset"))
    expect(tab.locator("#cell-D3 b")).to_have_css("clip-path", re.compile("circle"))

    tab.locator("#why summary").tap()
    lines = tab.locator("#why-lines li:visible")
    expect(lines).to_have_count(14)
    expect(lines.nth(2)).to_have_text("Zeile 3: Vierling + Zwilling5559956+1=7")
    expect(lines.nth(0).locator("mark")).to_have_text(["8", "8"])
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_a_hidden_digit_is_not_given_away(phone, doubtful):
    tab = phone(address=doubtful)
    tab.locator("#why summary").tap()
    first_row = tab.locator("#why-lines li").first
    expect(first_row).to_contain_text("Row 1: a digit is still missing")
    expect(first_row.locator("mark")).to_have_count(0)
    expect(first_row.locator(".tiles > *").nth(2)).to_have_text("?")


def test_one_button_shows_the_analysis_until_the_sheet_changes(phone, server, sheet_address):
    tab = phone(address=sheet_address)
    expected = analyse(ADDED_UP["digits"])
    tap(tab, "What could I have scored?")
    expect(tab.locator("#analysis")).to_contain_text(
        "Swapping {} and {}".format(*expected.swap.cells)
    )
    expect(tab.locator("#analysis")).to_contain_text(f"is {expected.best_found} instead of 46")
    digits = [str(digit) for row in expected.digits for digit in row]
    expect(tab.locator("#best-digits span")).to_have_text(digits)

    sheet = sheet_address.split("#")[1]
    server.client.patch(f"/api/sheets/{sheet}", json={"cells": {"A1": None}}).raise_for_status()
    expect(tab.locator("#analysis")).to_be_hidden()
    tap(tab, "What could I have scored?")
    expect(tab.locator("#notice")).to_contain_text("can't be analysed")


@pytest.mark.parametrize(("motion", "has_confetti"), [("no-preference", True), ("reduce", False)])
def test_a_win_is_celebrated_with_its_news(phone, server, motion, has_confetti):
    enter_game(server, "1.2.2025", Anna=20, Ben=30)
    server.upload((SAMPLES / "added-up.jpg").read_bytes(), name="Anna")
    tab = phone(reduced_motion=motion)
    expect(tab.locator("#ranking li")).to_have_count(1)
    expect(tab.locator("#what-is-new")).to_be_hidden()
    tab.evaluate("() => { addEventListener('animationstart', () => { window.hasMoved = true; }); }")

    total = {"total": {"player": "Ben", "points": "25"}}
    server.client.patch(f"/api/book/{server.game()['id']}", json=total).raise_for_status()
    server.client.patch("/api/game", json={"complete": True}).raise_for_status()
    expect(tab.locator("#winner")).to_have_text("Anna wins!")
    expect(tab.locator("#what-is-new")).to_contain_text("New family record: Anna scored 46 points!")
    expect(tab.locator("#what-is-new")).to_contain_text("First win for Anna!")
    expect(tab.locator("#confetti i")).to_have_count(0)
    assert tab.evaluate("window.hasMoved === true") == has_confetti


def test_a_players_page_shows_form_and_rivals_and_the_plot_has_gaps(phone, server):
    enter_game(server, "1.2.2025", Oma=50, Max=30, Ben=40)
    enter_game(server, "2.2.2025", Max=30, Ben=40)
    enter_game(server, "3.2.2025", Oma=35, Max=45)
    tab = phone("de-DE", f"{server.address}#book")
    expect(tab.locator("#plot polyline")).to_have_count(4)  # Oma's line is in two parts.
    expect(tab.locator("#rivals-card")).to_be_hidden()

    tab.locator("#standings").get_by_text("Oma").tap()
    expect(tab.locator("#recent-form a")).to_have_text(["1.50", "2.35"])
    expect(tab.locator("#rivals tr")).to_have_text(["GewonnenVerlorenGleich", "Max110", "Ben100"])
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    tap(tab, "03.02.2025, Spiel 1: Platz 2 von 2, 35 Punkte")
    expect(tab.locator("#winner")).to_have_text("Max gewinnt!")
