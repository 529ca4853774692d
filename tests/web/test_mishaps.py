"""What goes wrong on a real evening, and how the page puts it right. In real Chromium."""

import csv
import io
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from kq_vision.words import catalogue
from tests.helpers import encode, page, shoot, throws
from tests.web.sheets import digits, photo, total
from tests.web.touch import choose, kept_players, play, see_players, send, tap


def retake(tab, data):
    with tab.expect_response("**/api/photos*"):
        send(tab, data, "#retake")
    expect(tab.locator("#upload")).to_be_hidden()


def test_the_latest_retake_counts(phone, server):
    (sheet,) = server.upload(photo(1, "Anna", spoiled=(2, 13, 28))).json()["added"]
    tab = phone(address=f"{server.address}#{sheet}")
    retake(tab, photo(3, "Ben"))  # with no name and no game, nothing tells that it is wrong
    expect(tab.locator("#total")).to_have_text(str(total(3, "Ben")))
    retake(tab, photo(1, "Anna", again=True))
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


def test_the_first_tap_after_typing_a_name_counts(phone, laptop, server):
    server.upload(photo(1, "Ben"), name="Jürgen")
    (sheet,) = server.upload(photo(2, "Anna")).json()["added"]
    tab, sent = phone(address=f"{server.address}#{sheet}"), []
    tab.on("request", lambda each: each.method == "PATCH" and sent.append(each.post_data_json))
    tab.locator("#player").fill("Jü")
    tap(tab, "Jürgen")
    expect(tab.locator("#step-text")).to_contain_text("Jürgen")
    assert sent == [{"name": "Jürgen"}]
    tab.locator("#player").fill("Oma")
    tap(tab, "Cell C2")
    expect(tab.locator("#question")).to_have_text("What is written in C2?")

    # A slow click, during which the name is stored and the screen is drawn anew.
    tab = laptop(address=f"{server.address}#{sheet}")
    tab.locator("#player").fill("Somebody quite new")
    tab.locator("#cell-B1").hover()
    tab.mouse.down()
    expect(tab.locator("#step-text")).to_contain_text("Somebody quite new")
    tab.mouse.up()
    expect(tab.locator("#question")).to_have_text("What is written in B1?")


def test_a_photo_that_is_cancelled_while_it_is_read_adds_nothing(phone, server):
    tab = phone()
    with server.frozen():
        send(tab, encode(page(throws(1)).image[::2, ::2], quality=50))  # it fits into the buffers
        expect(tab.locator("#upload-message")).to_have_text("Reading the digits…")
        tap(tab, "Cancel")
        expect(tab.locator("#failures")).to_contain_text("cancelled")
    play(server, 1, "Anna", "Ben")
    assert kept_players(server) == [["Anna", "Ben"]]


def test_each_game_has_its_own_csv_and_a_lone_sheet_wins_nothing(phone, server):
    play(server, 1, "Anna", "Ben")
    play(server, 2, "Anna")
    server.client.patch("/api/game", json={"complete": True})
    tab = phone()
    see_players(tab, "Anna")
    expect(tab.locator("#winner")).to_be_hidden()
    expect(tab.locator("#ranking .won")).to_have_count(0)
    with tab.expect_download() as saving:
        choose(tab, "game", "Save as CSV")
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


def test_a_wrong_retake_is_taken_back_after_later_changes(phone, server):
    anna, ben = play(server, 1, "Anna", "Ben")
    server.client.patch(f"/api/sheets/{ben}", json={"retake": anna})
    play(server, 1, "Cem")
    tab = phone(address=f"{server.address}#{anna}")
    choose(tab, "sheet", "two different sheets")
    tab.locator("#back").tap()
    see_players(tab, "Anna", "Ben", "Cem")


def dot_places(tab):
    return np.array(
        [[b["x"], b["y"]] for b in (d.bounding_box() for d in tab.locator("#stage button").all())]
    )


def test_the_dots_stay_after_a_failed_try(phone):
    tab = phone()
    send(tab, encode(np.full((600, 800), 230, np.uint8)))
    tap(tab, "Mark the corners")
    for _ in range(5):
        tab.get_by_role("button", name="Corner 1").press("ArrowLeft")
    moved = dot_places(tab)
    assert moved[0, 0] < moved[3, 0] - 5
    tap(tab, "Read the sheet")
    expect(tab.locator("#corners-message")).to_contain_text("no field")
    after = dot_places(tab)
    assert np.allclose(after - after[0], moved - moved[0], atol=0.5)


def test_the_corners_of_one_sheet_among_six_are_zoomed_in_on(phone, server):
    sheets = [page(throws(1), seed=seed) for seed in range(6)]
    added = server.upload(shoot(*sheets, size=(2400, 1800)).jpeg()).json()["added"]
    tab = phone(address=f"{server.address}#{added[0]}")
    tap(tab, "Mark the corners")
    expect(tab.locator("#stage")).to_be_visible()
    spread = np.ptp(dot_places(tab), axis=0).max()
    assert spread > 3 * 44  # dots' widths
    tap(tab, "Zoom in")
    assert np.ptp(dot_places(tab), axis=0).max() > 1.3 * spread


def test_the_keypad_goes_through_a_half_filled_sheet(phone, server):
    written = [None if cell in (7, 8, 30) else digit for cell, digit in enumerate(throws(1))]
    server.upload(encode(page(written).image))
    tab = phone()
    expect(tab.locator("#questions")).to_contain_text("The sheet of No. 1 is incomplete")
    tap(tab, "Open the sheet")
    tap(tab, "Cell C2")
    for cell, number in (("C2", 8), ("A6", 30), ("B2", 7)):
        expect(tab.locator("#question")).to_have_text(f"What is written in {cell}?")
        tab.locator(f'#keys [value="{throws(1)[number]}"]').tap()
    expect(tab.locator("#keypad")).to_be_hidden()
    assert list(server.sheets()[0]["digits"].values()) == throws(1)


def test_an_illegible_photo_sends_nobody_to_a_terminal(phone):
    tab = phone()
    send(tab, shoot(page(throws(1), spoiled=dict.fromkeys(range(26), "scribbled"))).jpeg())
    expect(tab.locator("#failures p")).to_have_text(catalogue("en")["web.error.illegible"])


def test_long_names_fit_into_the_standings(phone, server):
    for game in (1, 2):
        for player, letter in (("Anna", "W"), ("Ben", "M")):
            server.upload(photo(game, player), name=40 * letter)
    tab = phone("de-DE")
    for table in ("#evening-table", "#standings"):
        expect(tab.locator(f"{table} tr")).to_have_count(3)
        box = tab.locator(table).bounding_box()
        assert box["x"] + box["width"] < 360
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        tab.goto(f"{server.base}/#book")
