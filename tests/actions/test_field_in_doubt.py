"""A real photo whose field may lie in two places: one answer or the kept sheets settle it."""

import numpy as np
import pytest

from kq_rules.sheet import CELL_NAMES
from kq_vision.actions.changes import MoveField
from tests.helpers import (
    book,
    book_json,
    flat,
    page,
    scan_files,
    scan_json,
    seven_columns,
    shoot,
    throws,
)

LEFT = throws(4)
RIGHT = np.reshape(LEFT, (6, 6))[:, [1, 2, 3, 4, 5, 2]].ravel().tolist()


@pytest.fixture
def photo(tmp_path):
    (path := tmp_path / "IMG_1.jpg").write_bytes(seven_columns(LEFT))
    return path


def answer_to(game, truth):
    (doubt,) = game["doubts"]
    (cell,) = doubt["cells"]
    assert doubt["code"] == "place-in-doubt"
    return f"{doubt['sheet']}:{cell}={truth[CELL_NAMES.index(cell)]}"


@pytest.mark.parametrize("truth", [LEFT, RIGHT])
def test_one_answer_settles_it_for_good(photo, truth):
    answer = answer_to(scan_json(photo)["games"][0], truth)
    for result in (scan_json(photo, "--fix", answer), scan_json(photo)):
        assert flat(result["sheets"][0]["digits"]) == truth
        assert result["games"][0]["doubts"] == []


@pytest.mark.parametrize("truth", [LEFT, RIGHT])
def test_one_answer_settles_it_when_the_photo_is_gone(photo, truth):
    answer = answer_to(scan_json(photo, "--keep")["games"][0], truth)
    photo.unlink()
    book("--fix", answer)
    (game,) = book_json("--game", "last")["games"]
    assert (flat(game["sheets"][0]["digits"]), game["doubts"]) == (truth, [])
    book("--undo")
    assert answer_to(book_json("--game", "last")["games"][0], truth) == answer


@pytest.mark.parametrize(("layout", "truth"), [("bars", LEFT), ("left-bars", RIGHT)])
def test_the_kept_sheets_tell_on_which_side_the_bars_are(photo, home, tmp_path, layout, truth):
    (kept := tmp_path / "kept").mkdir()
    for seed in range(3):
        drawn = page(throws(10 + seed), layout, seed)
        (kept / f"IMG_{seed}.jpg").write_bytes(shoot(drawn, seed=seed).jpeg())
    scan_json(kept, "--keep")
    assert flat(scan_json(photo)["sheets"][0]["digits"]) == truth

    # They tell it again when the field is moved, and that is undone or reset.
    scan = scan_files(home, photo)
    (first,) = scan.result.sheets
    move = MoveField(first.id, np.ravel(first.corners).tolist())
    scan.undo(scan.change(move))
    assert scan.result.sheets == [first]
    scan.keep()
    scan.change(move)
    scan.change(MoveField(first.id, None))
    (reset,) = scan.result.sheets
    assert (reset.digits, reset.remarks) == (first.digits, first.remarks)
