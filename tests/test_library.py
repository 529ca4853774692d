import io
import zipfile

import cv2
import numpy as np
import pytest
from PIL import Image

import kq_vision
from kq_rules import Rules, score_sheet
from tests.helpers import (
    SAMPLES,
    SCRIBBLED,
    SHEET,
    TRUTH,
    made_up_photo,
    run,
    scan_json,
    scan_of,
    throws,
)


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


@pytest.mark.parametrize(
    "load",
    [
        lambda: io.BytesIO(SHEET.read_bytes()),
        lambda: Image.open(SHEET),
        lambda: Image.open(SHEET).convert("CMYK"),
        lambda: cv2.imread(str(SHEET)),
        lambda: cv2.imread(str(SHEET), cv2.IMREAD_GRAYSCALE)[:, 1:],
    ],
    ids=["file", "image", "cmyk", "array", "grey-view"],
)
def test_scan_takes_open_files_and_images(load):
    (sheet,) = kq_vision.scan(load())
    assert sheet.digits == TRUTH["sheet.jpg"]["digits"]


def test_an_open_file_is_read_like_its_path_and_stays_open():
    with SHEET.open("rb") as file:
        (sheet,) = kq_vision.scan(file)
        assert (sheet.player, file.closed) == ("sheet", False)


@pytest.mark.parametrize(
    "photo",
    [None, 7, [SHEET], io.StringIO("text"), np.zeros((9, 9)), np.zeros((9, 9, 2), np.uint8)],
)
def test_anything_else_is_a_type_error_that_names_what_is_accepted(photo):
    with pytest.raises(TypeError, match=r"a path, .* a Pillow image"):
        kq_vision.scan(photo)


@pytest.mark.parametrize("paths", [None, b"bytes", [SHEET, 7]])
def test_scan_games_takes_only_paths(paths):
    with pytest.raises(TypeError, match="a list of such paths"):
        kq_vision.scan_games(paths)


def test_a_corrected_sheet_is_scored_again_by_its_own_rules():
    rules = Rules(diagonals="none")
    (sheet,) = kq_vision.scan(SCRIBBLED, rules=rules)
    corrected = sheet.corrected({"c2": 7})
    assert (corrected.digits[1][2], corrected.confidence[1][2]) == (7, 1)
    assert corrected.score == score_sheet(corrected.digits, rules)
    assert corrected.total_range == (corrected.total, corrected.total)
    assert (sheet.status, corrected.status, corrected.unreadable) == ("check", "scored", [])
    emptied = corrected.corrected({"A1": None})
    assert (emptied.status, emptied.total_range) == ("incomplete", None)
    assert emptied.corrected({"A1": sheet.digits[0][0]}).score == corrected.score


def test_a_correction_leaves_the_other_cells_open_and_refuses_what_is_no_digit():
    doubts = {cell: {7: 0.6, 1: 0.4} for cell in (0, 1)}
    scan = scan_of(made_up_photo([7] * 6 + throws(1)[6:], doubts=doubts))
    (sheet,) = scan.result.sheets
    scan.answer("anna", 0, 1)
    (answered,) = scan.result.sheets
    corrected = sheet.corrected({"A1": np.int64(1)})
    assert (corrected.uncertain, corrected.total_range) == (["B1"], answered.total_range)
    for cells in ({"G1": 7}, {"A1": 10}):
        with pytest.raises(ValueError, match='"A1" to "F6"'):
            sheet.corrected(cells)
    for cells in ("A1=7", {"A1": "7"}, {0: 7}):
        with pytest.raises(TypeError, match='"A1" to "F6"'):
            sheet.corrected(cells)
