"""`--analyse` in the three commands, and the page's route."""

import json
from dataclasses import asdict

import pytest

from kq_rules import Rules, analyse, score_sheet
from kq_rules.sheet import as_rows
from kq_vision.sheets import EMPTY
from tests.family import digits, sheet
from tests.helpers import SHEET, TRUTH, book, run, run_in_process, scan_json

ROWS = TRUTH["sheet.jpg"]["digits"]
TYPED = "\n".join("".join(map(str, row)) for row in ROWS).encode()
NO_DIAGONALS = Rules(diagonals="none")


def expected(rows, rules):
    return json.loads(json.dumps(asdict(analyse(rows, rules))))


@pytest.fixture
def kept_game(family):
    """Anna's sheet is complete and Ben's has an empty cell. The game has house rules."""
    family.keep(sheet("anna"), sheet("ben", answers={0: EMPTY}), rules=NO_DIAGONALS)
    return family.game


def test_typed_digits_as_json():
    done = run("kq-score", "--analyse", "--json", "--diagonals", "none", stdin=TYPED)
    analysis = json.loads(done.stdout)["analysis"]
    assert analysis == expected(ROWS, NO_DIAGONALS)
    assert (set(analysis), set(analysis["swap"])) == (
        {"best_found", "digits", "swap"},
        {"cells", "gain"},
    )


def test_typed_digits_that_cant_be_improved():
    shown = run("kq-score", "--analyse", stdin=b"777777\n" * 6).stdout
    assert "No swap of two cells" in shown
    assert "No better arrangement" in shown


def test_a_scan_has_the_key_only_when_asked():
    assert scan_json(SHEET, "--analyse")["sheets"][0]["analysis"] == expected(ROWS, Rules())
    assert "analysis" not in scan_json(SHEET)["sheets"][0]


def test_a_scan_in_german():
    analysis = analyse(ROWS)
    shown = " ".join(run_in_process("kq-scan", SHEET, "--analyse", "--lang", "de").stdout.split())
    assert (
        "Tausch von {} und {} hätte die Summe um {}".format(
            *analysis.swap.cells, analysis.swap.gain
        )
        in shown
    )
    assert f"Ziffern {analysis.best_found} statt {score_sheet(ROWS).total}" in shown
    assert " ".join(map(str, analysis.digits[0])) in shown


def test_a_kept_game_under_its_own_rules_and_without_its_incomplete_sheet(kept_game):
    done = run_in_process("kq-book", "--game", kept_game.id, "--analyse", "--json")
    by_player = {s["player"]: s for s in json.loads(done.stdout)["games"][0]["sheets"]}
    assert by_player["anna"]["analysis"] == expected(as_rows(digits(1, "anna")), NO_DIAGONALS)
    assert "analysis" not in by_player["ben"]
    assert "The sheet of ben can't be analysed" in done.stderr


def test_a_known_total_has_no_analysis(kept_game):
    shown = " ".join(book("--game", kept_game.id, "--total", "Oma=40", "--analyse").split())
    assert "anna: what these digits could have scored" in shown
    assert "only its total is known" in shown


def test_the_book_needs_a_game():
    assert "--game" in book("--analyse", status=2)


def test_the_pages_route(kept_game, server):
    answers = [server.client.get(f"/api/sheets/{s}/analysis") for s in ("anna1", "ben1", "gone")]
    assert [answer.status_code for answer in answers] == [200, 409, 404]
    assert answers[0].json() == expected(as_rows(digits(1, "anna")), NO_DIAGONALS)
    assert "cells are empty" in answers[1].text
