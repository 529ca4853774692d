"""The terminal, the CSV and the pictures must tell the same story about the same games."""

import csv
import io
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from PIL import Image
from rich.console import Console

from kq_vision.cli.hints import about_cells
from kq_vision.digits.reader import UNREADABLE
from kq_vision.report import canvas, sheet_picture, terminal
from kq_vision.report.overall_winner import evening_winner
from kq_vision.report.ranking_picture import ranking_picture
from kq_vision.report.spreadsheet import as_csv, csv_bytes
from kq_vision.sheets import EMPTY, Doubt
from kq_vision.words import Words
from tests.helpers import made_up_photo, scan_of, shuffled, throws
from tests.report.scored import game_of

EN = Words("en")
START = datetime(2026, 11, 7, 19)
BLANK_FIELD = Image.new("RGB", (800, 800), "white")


def played(seed, *names, minutes=0):
    """The first name wins, as sorted digits score well."""
    orders = [sorted(throws(seed)), *(shuffled(throws(seed), n) for n in range(len(names) - 1))]
    taken = START + timedelta(minutes=minutes)
    return [
        made_up_photo(digits, f"{name}{seed}", taken=taken, photo=f"{seed}/{name}.jpg")
        for name, digits in zip(names, orders, strict=True)
    ]


def shown(parts):
    console = Console(file=io.StringIO(), width=80)
    console.print(*parts, sep="\n")
    return console.file.getvalue()


def table(games):
    return list(csv.DictReader(io.StringIO(as_csv(games, EN).decode("utf-8-sig"))))


def pixels(image, colour):
    return int(
        (np.asarray(image) == Image.new("RGB", (1, 1), colour).getpixel((0, 0))).all(2).sum()
    )


def with_sheet(result, **changes):
    """The result of one game, with its first sheet changed."""
    sheets = [replace(result.sheets[0], **changes), *result.sheets[1:]]
    return replace(result, sheets=sheets, games=[replace(result.games[0], sheets=sheets)])


def test_a_player_wins_only_a_decided_game():
    result = scan_of(*played(1, "Anna", "Ben")).result
    game = replace(result.games[0], doubts=[Doubt("unread-photo", names=("b.dng",))])
    sure, open_ = (shown(terminal.rankings(r, EN)) for r in (result, replace(result, games=[game])))
    assert "Anna wins!" in sure
    assert ("wins" in open_, "Anna is in the lead.\nA sheet may be" in open_) == (False, True)
    crowned, plain = (ranking_picture(each, {}, EN) for each in (result.games[0], game))
    assert pixels(crowned, canvas.ACCENT) > 3 * pixels(plain, canvas.ACCENT)


def test_every_sheet_in_no_ranking_is_mentioned():
    unfinished = made_up_photo([EMPTY] * 3 + throws(1)[3:], "Eva", taken=START)
    scan = scan_of(*played(1, "Anna", "Ben", "Max", "Kim"), unfinished)
    scan.drop("Ben1")
    scan.retake("Kim1", "Max1")
    text = shown(terminal.rankings(scan.result, EN))
    assert "was dropped: Ben" in text
    assert "is incomplete: Eva" in text
    assert "Max.jpg shows the sheet of" in text


def test_a_recognised_name_is_marked_everywhere_but_in_pictures():
    said = scan_of(*played(1, "Anna", "Ben")).result
    guessed = with_sheet(said, named_by="handwriting")
    assert "Anna was recognised" in shown(terminal.grids(guessed, EN))
    assert "Anna*" in (text := shown(terminal.rankings(guessed, EN)))
    assert "* recognised by the handwriting" in text
    assert [row["Named by"] for row in table(guessed.games)] == ["handwriting", "file"]
    for draw in (
        lambda result: ranking_picture(result.games[0], {}, EN),
        lambda result: sheet_picture.result_picture(
            BLANK_FIELD, result.sheets[0], result.games[0], EN
        ),
    ):
        assert draw(guessed) == draw(said)


@pytest.mark.parametrize("twelve", [False, True])
def test_no_output_holds_a_guess_for_an_unknown_cell(twelve):
    chances = {3: 1.0} if twelve else {UNREADABLE: 1.0}
    twelves = (np.arange(36) == 0) & twelve
    result = scan_of(made_up_photo(throws(1), doubts={0: chances}, twelves=twelves)).result
    text = shown(terminal.grids(result, EN))
    assert (" 1 │  ?  " in text, "is a joker" in text) == (True, twelve)
    assert about_cells(result, EN)[-1].endswith("A1=?")
    assert table(result.games)[0]["A1"] == ""
    first, *rows = result.sheets[0].digits
    other = with_sheet(result, digits=[[(first[0] + 1) % 10, *first[1:]], *rows])
    for draw in (
        lambda result: ranking_picture(result.games[0], {}, EN),
        lambda result: sheet_picture.result_picture(
            BLANK_FIELD, result.sheets[0], result.games[0], EN
        ),
    ):
        assert draw(result) == draw(other)


@pytest.mark.parametrize(
    ("second", "minutes", "expected"),
    [
        (("Anna", "Ben"), 30, "Anna wins the evening!"),
        (("ANNA", "Ben"), 10_000, "Anna wins overall!"),
        (("Ben", "Anna"), 30, "wins the evening! The wins are level"),
    ],
)
def test_the_evenings_winner(second, minutes, expected):
    result = scan_of(*played(1, "Anna", "Ben"), *played(2, *second, minutes=minutes)).result
    assert expected in "".join(shown(terminal.rankings(result, EN)).splitlines()[-2:])


def test_nobody_wins_an_evening_that_is_still_open():
    first, second = scan_of(
        *played(1, "Anna", "Ben"), *played(2, "Ben", "Anna", minutes=30)
    ).result.games
    winner, other = second.sheets
    assert "leads" in evening_winner([first, replace(second, doubts=[Doubt("waiting")])], EN)
    unsure = replace(second, sheets=[winner, replace(other, total_range=(0, 280))])
    assert "leads" in evening_winner([first, unsure], EN)
    nameless = replace(second, sheets=[replace(winner, player="IMG_1", unnamed=True), other])
    assert evening_winner([first, nameless], EN) == evening_winner([first], EN) == ""


def test_any_table_keeps_text_as_text():
    rows = [["=1+1", " @a", "a\tb", -3, None]]
    assert csv_bytes(rows, EN, "\t").decode("utf-8-sig") == "'=1+1\t' @a\ta?b\t-3\t\r\n"


def test_the_least_sure_of_the_unasked_cells_stand_out():
    clear = scan_of(made_up_photo(throws(1))).result
    confidence = [[0.99, 0.97, 0.98, 0.6, 1, 1], *clear.sheets[0].confidence[1:]]
    text = shown(terminal.grids(with_sheet(clear, confidence=confidence, uncertain=["D1"]), EN))
    assert ("(~): B1, C1\n" in text, text.count("~")) == (True, 3)
    assert "~" not in shown(terminal.grids(clear, EN))


@pytest.mark.parametrize(
    ("played_at", "ending"), [(START, "2026-11-07 19:00"), (datetime(2026, 11, 7), "2026-11-07")]
)
def test_a_title_has_a_time_only_if_one_is_known(played_at, ending):
    title = terminal.game_title(game_of(("Oma", 41), played=played_at), 1, 1, EN)
    assert title.plain.endswith(ending)
