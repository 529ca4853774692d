"""The one check of a new player's digits, in real Chromium at a phone's size."""

import re

from playwright.sync_api import expect

from kq_rules.sheet import CELL_NAMES
from tests.web.sheets import TWO, digits
from tests.web.touch import play, tap


def sheet_of(server, player):
    return next(sheet for sheet in server.sheets() if sheet["player"] == player)


def test_one_screen_confirms_and_corrects_a_new_players_digits(phone, server):
    (sheet,) = play(server, 1, "Anna")
    written = dict(zip(CELL_NAMES, digits(1, "Anna"), strict=True))
    mine, theirs, *others = cells = sheet_of(server, "Anna")["digit_check"]
    tab = phone(address=f"{server.address}#{sheet}")
    tap(tab, "Check the writing")
    expect(tab.locator("#form-title")).to_have_text("Anna's digits")
    expect(tab.locator("#examples span").last).to_have_css("background-image", re.compile("blob:"))
    expect(tab.locator("#form-submit")).to_be_in_viewport(ratio=1)
    shown = [int(select.input_value()) for select in tab.locator("#examples select").all()]
    assert shown == [written[cell] for cell in cells] == sorted(set(written.values()))

    corrected = {cell: (written[cell] + 1) % 10 for cell in (mine, theirs)}
    tab.locator(f"#examples [name={mine}]").select_option(str(corrected[mine]))
    server.client.patch(f"/api/sheets/{sheet}", json={"cells": {theirs: corrected[theirs]}})
    expect(tab.locator("#news")).to_be_visible()
    tab.locator("#news-close").tap()
    tap(tab, "All of these are right")
    expect(tab.locator("#notice")).to_contain_text("Anna's digits are checked")
    stored = sheet_of(server, "Anna")
    assert (set(stored["answered"]), stored["digit_check"]) == (set(cells), [])
    assert {cell: stored["digits"][cell] for cell in cells} == {
        cell: written[cell] for cell in others
    } | corrected

    tap(tab, "Undo")
    expect(tab.locator("#notice")).to_contain_text(f"entering {len(cells) - 1} digits")
    assert sheet_of(server, "Anna")["answered"] == [theirs]


def test_a_decided_game_asks_for_each_check_and_takes_none_unseen(phone, server):
    play(server, 1, *TWO)
    server.client.patch("/api/game", json={"complete": True})
    first, second = (sheet["player"] for sheet in server.sheets())
    tab = phone()
    tab.route("**/field.jpg*", lambda route: route.abort())
    expect(tab.locator("#questions")).to_contain_text(f"{first}'s handwriting is new")
    tab.locator("#questions").get_by_text("Check", exact=True).tap()
    tap(tab, "All of these are right")
    expect(tab.locator("#form-message")).to_contain_text("didn't load")
    assert sheet_of(server, first)["answered"] == []

    tab.unroute("**/field.jpg*")
    expect(tab.locator("#examples span").last).to_have_css("background-image", re.compile("blob:"))
    tap(tab, "All of these are right")
    expect(tab.locator("#questions")).to_contain_text(f"{second}'s handwriting is new")
    tap(tab, "Skip")
    expect(tab.locator("#questions")).to_be_hidden()
