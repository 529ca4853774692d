"""An import never invents a game: what is no game is passed over by name, or refuses the list."""

import itertools
import random
from datetime import date, timedelta

import pytest

from kq_rules import Points, Rules
from kq_vision.errors import KqError
from kq_vision.old_lists import read_list

PLAYERS = ["Lena", "Opa", "Tim"]
GAMES = [
    ("2025-01-03", 41, 52, 36),
    ("2025-01-03", 29, 33, 58),
    ("2025-02-14", 47, 30, 44),
    ("2025-03-07", 22, 61, 39),
    ("2025-03-07", 55, 28, 31),
]
HEADER = ("Datum", *PLAYERS)
TOTALS = [game[1:] for game in GAMES]
WINNERS = ["Opa", "Tim", "Lena", "Opa", "Lena"]


def read(rows, rules=None):
    text = "\n".join(";".join(map(str, row)) for row in rows)
    return read_list(text.encode(), rules or Rules(), today=date(2026, 1, 1))


def games_in(old_list):
    assert {sheet.player for game in old_list.games for sheet in game.sheets} <= set(PLAYERS)
    return [(str(g.played.date()), *(sheet.total for sheet in g.sheets)) for g in old_list.games]


def with_column(heading, cells, position=4):
    rows = zip([HEADER, *GAMES], [heading, *cells], strict=True)
    return [(*row[:position], cell, *row[position:]) for row, cell in rows]


def with_row(position, *row):
    return [HEADER, *GAMES[:position], row, *GAMES[position:]]


def turned(rows):
    return list(itertools.zip_longest(*rows, fillvalue=""))


def by_result(heading, cell_for):
    """Return a list with a row for each result, and a further column that `cell_for` fills."""
    rows = [("Datum", "Spiel", "Name", "Punkte", heading)]
    for number, (day, *totals) in enumerate(GAMES, 1):
        for player, total in zip(PLAYERS, totals, strict=True):
            rows.append((day, number, player, total, cell_for(total, totals)))
    return rows


LENAS_RUNNING_TOTAL = list(itertools.accumulate(totals[0] for totals in TOTALS))
WITH_EXTRAS = {
    "sum": with_column("Familie", map(sum, TOTALS)),
    "sum with a slip": with_column("Familie", [129, 110, 121, 122, 114]),
    "highest": with_column("Top", map(max, TOTALS)),
    "lowest": with_column("Flop", map(min, TOTALS)),
    "average": with_column("Mitte", [round(sum(totals) / 3) for totals in TOTALS]),
    "running total": with_column("Lena bisher", LENAS_RUNNING_TOTAL, 2),
    "running total of the evening": with_column("Lena heute", [41, 70, 47, 22, 77]),
    "numbering from an earlier list": with_column("Zähler", range(37, 42), 0),
    "ranks": with_column("Lena P", [2, 3, 1, 3, 1]),
    "winner": with_column("Sieger", WINNERS),
    "shortened winner": with_column("Sieger", ["O.", "tim!", "Lena (47)", "-", "Lenna"]),
    "winner's total": with_column("Gewonnen", map(max, TOTALS)),
    "note that starts like a label": with_column("Anlass", ["Sieg für Opa", *[""] * 4], 1),
    "dated sum of an evening": with_row(2, "2025-01-03", 70, 85, 94),
    "that sum with a slip": with_row(2, "2025-01-03", 70, 75, 94),
    "sum at the month's end": with_row(2, "2025-01-31", 70, 85, 94),
    "running sum": with_row(3, "", 117, 115, 138),
    "sum of the year": with_row(5, "2025-12-31", 194, 204, 208),
    "best totals": with_row(5, "", 55, 61, 58),
    "averages": with_row(5, "", 39, 41, 42),
    "wins": with_row(5, "Gewonnen", 2, 2, 1),
    "zeros filled down": with_row(5, "2030-01-01", 0, 0, 0),
    "a sum after each evening": [
        *with_row(2, "", 70, 85, 94)[:5],
        ("", 47, 30, 44),
        *GAMES[3:],
        ("", 77, 89, 70),
    ],
    "another game by a column": [
        *with_column("Spiel", ["K&Q", "Kreuz und Quer", "kuq", "K & Q", "KQ"], 1),
        ("2025-04-01", "Noch mal", 30, 41, 25),
    ],
}


@pytest.mark.parametrize("turn", [list, turned], ids=["downwards", "sideways"])
@pytest.mark.parametrize("extra", WITH_EXTRAS)
def test_what_is_clearly_no_game_is_passed_over_by_name(extra, turn):
    old_list = read(turn(WITH_EXTRAS[extra]))
    assert games_in(old_list) == GAMES
    assert old_list.passed_over


def test_another_game_under_a_sub_heading():
    rows = [("Qwixx",), HEADER, ("2025-01-01", 60, 70, 55), ("Kreuz & Quer",), HEADER, *GAMES]
    old_list = read(rows)
    assert games_in(old_list) == GAMES
    assert "rows 1, 3, which belong to another game" in str(old_list.passed_over[0])


@pytest.mark.parametrize("corner", ["", "Name", "Datum", "Wer \\ Wann"])
def test_players_down_the_side_in_a_block_for_each_year(corner):
    first = turned([(corner, *PLAYERS), *GAMES[:3]])
    second = turned([("Nr.", 1, 2, 3), (corner, *PLAYERS), *GAMES[3:]])
    assert games_in(read([("Stand:", "1.4.2025"), *first, (), *second])) == GAMES


def test_a_sideways_list_may_have_more_games_than_a_list_may_have_columns():
    games = [(date(2024, 1, 1) + timedelta(n), *TOTALS[n % 5]) for n in range(300)]
    assert len(read(turned([HEADER, *games])).games) == 300


def test_an_evenings_games_side_by_side():
    rows = [("Datum", "Name", "1. Spiel", "2. Spiel", "Gesamt")]
    for player, *totals in zip(PLAYERS, *TOTALS[:2], strict=True):
        rows.append(("2025-01-03", player, *totals, sum(totals)))
    assert games_in(read(rows)) == GAMES[:2]
    with pytest.raises(KqError, match="Row 1, column Gesamt: It is unclear"):
        read([("Datum", "Name", "Vorher", "Nachher", "Gesamt"), *rows[1:]])


def test_a_player_called_max_who_happens_to_equal_the_highest():
    (game,) = read([("Datum", "Lena", "Opa", "Max", "Tim"), ("3.1.25", 46, 55, 55, 52)]).games
    assert [sheet.player for sheet in game.sheets] == ["Lena", "Opa", "Max", "Tim"]


def test_a_zero_is_a_player_who_was_away():
    for rows in (
        [HEADER, ("2025-01-03", 41, "0,0", 36)],
        [("Datum", "Name", "Punkte"), ("2025-01-03", "Lena", 41), ("", "Opa", 0), ("", "Tim", 36)],
    ):
        assert games_in(read(rows)) == [("2025-01-03", 41, 36)]


@pytest.mark.parametrize("winner", ["Lena", "Lena & Tim", "beide", "unentschieden"])
def test_the_winner_of_a_draw(winner):
    assert len(read([(*HEADER, "Sieger"), ("2025-01-03", 41, 30, 41, winner)]).games) == 1


def test_a_mark_for_the_winner_in_each_players_row():
    assert (
        games_in(read(by_result("Sieg", lambda n, ns: "ja" if n == max(ns) else "nein"))) == GAMES
    )


RUNNING_TOTALS = [("2025-01-03", 41, 52, 36), ("", 70, 85, 94), ("2025-02-14", 117, 115, 138)]
REFUSED = {
    "Row 4, column Opa: 4 is unlikely": with_row(2, "2025-01-09", 40, 4, 33),
    "Row 4, column Tim: 170 is unlikely": with_row(2, "2025-01-09", 40, 41, 170),
    "Row 4, column Tim: No sheet can score 330": with_row(2, "2025-01-09", 40, 41, "330!"),
    "Row 7, column Lena: These numbers look like places": with_row(5, "", 2, 2, 1),
    "Row 2, column Lena: These numbers look like places": [HEADER, *[("3.1.25", 3, 1, 2)] * 4],
    "Row 7, column Datum: .* lies in the future": with_row(5, "2026-01-02", 40, 41, 33),
    "Row 4, column Opa: .* error #NV": with_row(2, "2025-01-09", 40, "#NV", 33),
    "Row 2, column Gast: .* error #BEZUG!": with_column("Gast", ["#BEZUG!"] * 5),
    "Row 3, column Sieger: .* Tim won with 58": with_column("Sieger", ["Opa"] * 5),
    "Row 2, column Sieger: .Mama. doesn't": with_column("Sieger", ["Mama", *WINNERS[1:]]),
    "Row 4, column Platz: .* Opa won": by_result("Platz", lambda n, ns: sorted(ns).index(n) + 1),
    "Row 4, column Lena: .* sum up": with_row(2, "2025-01-03", 70, 58, 94),
    "Row 5, column Lena: .* repeat": with_row(3, *GAMES[2]),
    "Row 3, column Lena: .* running total": [HEADER, *RUNNING_TOTALS],
    "Row 1, column Top: .* follow from": with_column("Top", map(max, TOTALS), 1),
    "Row 1, column Kopie: .* follow from": with_column("Kopie", [t[1] for t in TOTALS]),
    "Row 1, column Vorn: .* follow from": with_column("Vorn", [11, 25, 3, 22, 24]),
    "Row 3, column Spiel: It is unclear": with_column("Spiel", ["", "Noch mal", "", "", ""]),
    "Row 3, column Notiz: It is unclear": with_column("Notiz", ["", "Qwixx", "", "", ""]),
    "Row 1, column Datum: A second list": [(*HEADER, "Datum", "Mia"), (*GAMES[0], "9.9.25", 30)],
    "Row 3, column D: 4 is unlikely": turned(with_row(2, "2025-01-09", 40, 4, 33)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_unclear_is_refused_with_its_row_column_and_cause(message):
    with pytest.raises(KqError, match=message) as raised:
        read(REFUSED[message])
    assert raised.value.message("de") != raised.value.message("en")


@pytest.mark.parametrize("totals", [(40, "8!", 33), ("70!", 85, 94), (40, 41, "170 !")])
def test_an_exclamation_mark_confirms_what_looks_unlikely(totals):
    assert len(read(with_row(2, "2025-01-03", *totals)).games) == 6


def test_the_house_rules_decide_which_totals_are_real():
    assert len(read(with_row(2, "9.1.25", 40, 41, 170), Rules(points=Points(six=50))).games) == 6
    with pytest.raises(KqError, match="look like places"):
        read([HEADER, ("3.1.25", 3, 1, 2)], Rules(points=Points(pair=0)))


def test_honest_lists_lose_nothing_by_chance_and_are_seldom_refused():
    generator = random.Random(0)
    refused = 0
    for _ in range(300):
        players = PLAYERS[: generator.choice([2, 3])]
        games = [
            (
                str(date(2024, 1, 1) + timedelta(n // 3)),
                *(generator.randint(20, 70) for _ in players),
            )
            for n in range(generator.choice([1, 2, 3, 5, 10, 30]))
        ]
        try:
            assert games_in(read([("Datum", *players), *games])) == games
        except KqError:
            refused += 1
    assert refused <= 6
