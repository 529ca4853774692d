import zipfile

import pytest

import kq_vision
from kq_rules import Rules
from tests.helpers import SAMPLES, SHEET, run, scan_json


def test_scan_games_gives_what_the_command_does_and_uses_no_home_folder(home, capfd):
    paths = [SAMPLES / "evening", "missing.jpg"]
    result = kq_vision.scan_games(paths, Rules(diagonals="none"))
    assert (home.exists(), capfd.readouterr()) == (False, ("", ""))
    document = scan_json(*paths, "--diagonals", "none", status=1)
    assert [(s.id, s.player, s.digits, s.game) for s in result.sheets] == [
        (s["id"], s["player"], s["digits"], s["game"]) for s in document["sheets"]
    ]
    for game, shown in zip(result.games, document["games"], strict=True):
        assert all(hasattr(game, key) for key in shown)
        assert (game.id, game.decided) == (shown["id"], shown["decided"])
        assert [vars(placing) for placing in game.ranking] == shown["ranking"]
    assert [(e.photo, e.code, e.message) for e in result.errors] == [
        (e["photo"], e["code"], e["message"]) for e in document["errors"]
    ]


def test_what_the_command_remembers_is_not_used():
    run("kq-scan", SHEET, "--name", "Oma")
    assert kq_vision.scan_games(SHEET).sheets[0].player == "sheet"


def test_nothing_to_scan_and_an_unknown_engine():
    assert kq_vision.scan_games([]).games == []
    with pytest.raises(kq_vision.EngineError):
        kq_vision.scan_games([SHEET], engine="eyes")


def test_scan_takes_an_archive_too(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(SHEET, "b.jpg")
    assert kq_vision.scan((tmp_path / "a.zip").read_bytes()) == kq_vision.scan(SHEET)


def test_the_blank_sheets_own_pdf_in_a_folder_is_no_sheet(tmp_path):
    run("kq-sheet", tmp_path / "blank.pdf")
    (tmp_path / "sheet.jpg").write_bytes(SHEET.read_bytes())
    result = kq_vision.scan_games([tmp_path])
    assert (len(result.sheets), result.errors, result.games[0].decided) == (1, [], True)
