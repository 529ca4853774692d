"""Finding the field in simulated photos, and saying why when there is none."""

import cv2
import numpy as np
import pytest

import kq_vision
from kq_rules.sheet import CELL_NAMES
from kq_vision.locate.search import SEARCH_PX, Trace, find_fields
from kq_vision.photos.patches import corners_of
from kq_vision.photos.photo import Photo
from tests.helpers import ROOT, encode, flat, lies_on, page, shoot, throws
from tools.synth import camera
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, invented_handwriting, write
from tools.synth.ink import stamp, tint
from tools.synth.layouts import LAYOUTS
from tools.synth.page import draw_page

DIGITS = throws(1)


def assert_read(sheet, corners, digits=DIGITS):
    assert lies_on(sheet.corners, corners)
    wrong = {n for n, a, b in zip(CELL_NAMES, flat(sheet.digits), digits, strict=True) if a != b}
    assert wrong <= set(sheet.uncertain)
    assert len(sheet.uncertain) <= 5


@pytest.mark.parametrize("filled", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(layout, filled):
    seed = list(LAYOUTS).index(layout) + 20 * filled
    drawn = page(DIGITS, layout, seed, bars_filled=filled)
    shot = shoot(drawn, seed=seed, turns=[90 * seed + 7], table=camera.TABLES[seed % 3])
    (sheet,) = kq_vision.scan(shot.jpeg())
    assert_read(sheet, shot.corners[0])


@pytest.mark.parametrize(
    "how",
    [
        {"tilt": 45},
        {"turns": [45]},
        {"turns": [222], "tilt": 35},
        {"fill": 0.4},
        {"blur": 2.2},
        {"glare": 0.9},
        {"fill": 1.35},
    ],
    ids=str,
)
def test_any_way_of_holding_the_phone(how):
    shot = shoot(page(DIGITS), seed=3, **how)
    assert_read(*kq_vision.scan(shot.jpeg()), shot.corners[0])


@pytest.mark.parametrize("aspect", [0.75, 1.6])
def test_cells_that_are_not_square(aspect):
    shot = shoot(page(DIGITS, aspect=aspect))
    assert_read(*kq_vision.scan(shot.jpeg()), shot.corners[0])


def test_a_thumb_over_a_corner_loses_only_its_cell():
    shot = shoot(page(DIGITS, spoiled={0: "thumb"}))
    (sheet,) = kq_vision.scan(shot.jpeg())
    assert_read(sheet, shot.corners[0])
    assert "A1" in sheet.uncertain


def test_ten_sheets_come_in_reading_order():
    layouts = list(LAYOUTS)
    shot = shoot(
        *(page(throws(n), layouts[n], n) for n in range(10)),
        size=(3200, 2400),
        turns=[3, 92, 185, 268],
        tilt=5,
    )
    sheets = kq_vision.scan(shot.jpeg())
    assert len(sheets) == 10
    for number, sheet in enumerate(sheets):
        assert_read(sheet, shot.corners[number], throws(number))


@pytest.mark.parametrize("rows", [1, 2])
def test_several_fields_printed_on_one_page(rows):
    pages = [page(throws(n), "plain", n) for n in range(2 * rows)]
    parts = [each.image[140:740, 108:708] for each in pages]  # half a cell apart
    printed = np.vstack([np.hstack(parts[start : start + 2]) for start in range(0, len(parts), 2)])
    sheets = kq_vision.scan(encode(cv2.copyMakeBorder(printed, *[60] * 4, cv2.BORDER_REPLICATE)))
    assert len(sheets) == len(pages)
    for n, sheet in enumerate(sheets):
        assert_read(
            sheet,
            corners_of(pages[n].crossings) + np.array([600 * (n % 2) - 48, 600 * (n // 2) - 80]),
            throws(n),
        )


def test_a_sheet_with_faint_gridlines_is_not_missed_beside_a_clear_one():
    rng = np.random.default_rng(0)
    faint = draw_page(
        "bare", Filling(throws(2), invented_handwriting(rng, 0.4)), rng, gridline_contrast=0.1
    )
    shot = shoot(page(DIGITS), faint, size=(2000, 1200))
    assert_read(kq_vision.scan(shot.jpeg())[1], shot.corners[1], throws(2))


def test_a_spare_field_beside_a_written_one_is_passed_over():
    shot = shoot(page([None] * 36), page(DIGITS), size=(1600, 900))
    assert_read(*kq_vision.scan(shot.jpeg()), shot.corners[1])


@pytest.mark.parametrize("layout", ["bars", "plain", "bare", "apart"])
def test_a_wiped_sheet_is_found_and_holds_no_digit(layout):
    shot = shoot(page([None] * 36, layout, ghosts=0.1))
    (sheet,) = kq_vision.scan(shot.jpeg())
    assert lies_on(sheet.corners, shot.corners[0])
    assert (sheet.status, flat(sheet.digits), sheet.score) == ("incomplete", [None] * 36, None)


def test_a_ghost_in_a_cell_left_out_is_no_digit():
    (sheet,) = kq_vision.scan(shoot(page([None] * 5 + DIGITS[5:], ghosts=0.12)).jpeg())
    assert flat(sheet.digits)[:5] == [None] * 5


@pytest.mark.parametrize("filled", [False, True])
@pytest.mark.parametrize("lost", [0.6, 1.0, 2.3])
def test_a_cut_field_never_slides_onto_the_bars(lost, filled):
    drawn = page(DIGITS, "plain", bars_filled=filled)
    photo = encode(drawn.image[:, int(drawn.crossings[0, 0, 0] + 80 * lost) :])
    if lost == 1.0 and filled:  # cut along a gridline, what is left could be a field with one bar
        (sheet,) = kq_vision.scan(photo)
        assert {f"A{row}" for row in range(1, 7)} <= set(sheet.uncertain)
    else:
        with pytest.raises(kq_vision.CutOffError):
            kq_vision.scan(photo)


def test_a_field_cropped_to_its_border_is_whole():
    drawn = page(DIGITS, "bare")
    (sheet,) = kq_vision.scan(encode(drawn.image[155:645, 123:613]))
    assert_read(sheet, corners_of(drawn.crossings) - np.array([123, 155]))


def test_a_cut_corner_is_asked_about():
    shot = shoot(page(DIGITS), turns=[40], tilt=0, fill=0.8)
    (sheet,) = kq_vision.scan(encode(shot.pixels[int(shot.corners[0][0, 1]) + 45 :]))
    assert "A1" in sheet.uncertain


def table(rows, columns, digit_at):
    rng, image = (
        np.random.default_rng(0),
        np.full((70 * rows + 200, 70 * columns + 200, 3), 235, np.uint8),
    )
    handwriting, ink = invented_handwriting(rng, 0.4), np.zeros(image.shape[:2], np.uint8)
    for row, column in np.ndindex(rows, columns):
        corner = 100 + 70 * np.array([column, row])
        cv2.rectangle(image, corner.tolist(), (corner + 70).tolist(), (30, 30, 30), 2)
        if (digit := digit_at(row, column)) is not None:
            stamp(ink, write(handwriting(digit), Pen(), 70, rng), corner + 35)
    tint(image, ink, Pen().colour)
    return encode(image)


@pytest.mark.parametrize("every", [1, 3])
def test_a_sudoku_is_no_sheet(every):
    with pytest.raises(kq_vision.NoSheetError, match="sudoku"):
        kq_vision.scan(
            table(9, 9, lambda r, c: None if (r + c) % every else (3 * r + r // 3 + c) % 9 + 1)
        )


@pytest.mark.parametrize(("rows", "columns", "digit"), [(5, 5, 7), (9, 9, None), (14, 22, None)])
def test_other_tables_are_no_sheet(rows, columns, digit):
    with pytest.raises(kq_vision.NoSheetError):
        kq_vision.scan(table(rows, columns, lambda r, c: digit))


def test_two_likely_turns_leave_the_cells_that_differ_to_be_checked():
    printed = {cell: "8096"[digit % 4] for cell, digit in enumerate(DIGITS)}
    shot = shoot(page(DIGITS, "bare", printed=printed), turns=[180])
    (sheet,) = kq_vision.scan(shot.jpeg())
    assert sheet.status == "check" or lies_on(sheet.corners, shot.corners[0])


def test_two_likely_windows_leave_the_sheet_to_be_checked():
    digits = throws(4) + throws(5)
    (sheet,) = kq_vision.scan(table(8, 6, lambda r, c: digits[6 * r + c]))
    assert sheet.status == "check"
    assert len(sheet.uncertain) > 20


@pytest.mark.parametrize("kind", camera.TABLES)
def test_a_bare_table_is_no_sheet(kind):
    with pytest.raises(kq_vision.NoSheetError):
        kq_vision.scan(encode(camera.draw_table(kind, (1200, 900), np.random.default_rng(2))))


@pytest.mark.parametrize(
    ("hint", "spoil"),
    [
        (
            "too dark",
            lambda pixels: (
                pixels // 150 + np.random.default_rng(0).integers(0, 12, pixels.shape, "B")
            ),
        ),
        ("too blurred", lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 14)),
        ("too small", lambda pixels: cv2.resize(pixels, (130, 98), interpolation=cv2.INTER_AREA)),
        ("too small", lambda pixels: pixels[:1, :1]),
    ],
)
def test_the_hint_fits_the_cause(hint, spoil):
    with pytest.raises(kq_vision.NoSheetError, match=hint) as refused:
        kq_vision.scan(encode(spoil(shoot(page(DIGITS)).pixels)))
    assert refused.value.may_hold_sheet


def test_a_sheet_far_off_in_a_large_photo():
    shot = shoot(page(DIGITS), size=(3000, 2250), fill=0.13, table="white")
    assert_read(*kq_vision.scan(shot.jpeg()), shot.corners[0])


@pytest.mark.parametrize("kind", ["wood", "white"])
def test_a_photo_with_nothing_like_a_lattice_is_not_searched_finely(kind):
    trace, pixels = Trace(), camera.draw_table(kind, (2000, 1500), np.random.default_rng(2))
    with pytest.raises(kq_vision.NoSheetError) as refused:
        find_fields(Photo(encode(pixels)), trace)
    assert not refused.value.may_hold_sheet
    assert max(max(ink.shape) for ink in trace.inks) == SEARCH_PX


def test_the_field_on_the_released_fixture_stays_in_its_place():
    """Stored answers hang on where a field lies."""
    (sheet,) = kq_vision.scan(ROOT / "tests" / "fixtures" / "simulated-v1.jpg")
    released = np.array([[115.0, 126.1], [578.0, 53.0], [630.6, 548.3], [155.8, 592.7]])
    cell = np.linalg.norm(released[1] - released[0]) / 6
    assert np.linalg.norm(sheet.corners - released, axis=1).max() < cell / 10
