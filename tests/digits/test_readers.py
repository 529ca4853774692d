import shutil

import pytest

import kq_vision
from kq_rules.sheet import CELL_NAMES
from tests.helpers import SAMPLES, SHEET, TRUTH, flat, need, page, run, shoot, throws
from tools.synth import spoil
from tools.synth.glyphs import Pen

DIGITS = throws(2)


def wrong_cells(sheet, digits):
    return {n for n, a, b in zip(CELL_NAMES, flat(sheet.digits), digits, strict=True) if a != b}


@pytest.mark.parametrize("name", TRUTH)
def test_no_sample_is_quietly_wrong(name):
    (sheet,) = kq_vision.scan(SAMPLES / name)
    assert wrong_cells(sheet, flat(TRUTH[name]["digits"])) <= set(sheet.uncertain)
    assert len(sheet.uncertain) <= 6


@pytest.mark.parametrize(
    "pen",
    [
        Pen(colour=(235, 130, 20), grain=0.4),
        Pen(colour=(60, 60, 60), width=0.03, opacity=0.5),
        Pen(height=0.38, width=0.035),
        Pen(height=0.85, width=0.11),
    ],
    ids=["beaded orange", "pencil", "small", "fat"],
)
def test_any_pen(pen):
    (sheet,) = kq_vision.scan(shoot(page(DIGITS, pen=pen, ghosts=0.03)).jpeg())
    assert len(wrong_cells(sheet, DIGITS)) <= 1
    assert wrong_cells(sheet, DIGITS) <= set(sheet.uncertain)


@pytest.mark.parametrize("kind", spoil.INKED + spoil.COVERS)
def test_what_nobody_could_read_is_asked_about(kind):
    (sheet,) = kq_vision.scan(shoot(page(DIGITS, spoiled={7: kind, 22: kind})).jpeg())
    assert {"B2", "E4"} <= set(sheet.uncertain)


def test_a_lone_empty_cell_is_asked_about():
    (sheet,) = kq_vision.scan(shoot(page([None, *DIGITS[1:]])).jpeg())
    assert (sheet.status, sheet.digits[0][0]) == ("incomplete", None)
    assert "A1" in sheet.uncertain


def test_tesseract_reads_print_and_doubts_what_it_gets_wrong():
    need(shutil.which("tesseract"), "Tesseract is not installed")
    digits = [None] * 6 + DIGITS[6:]
    printed = {cell: str(digit) for cell, digit in enumerate(digits) if digit is not None}
    (sheet,) = kq_vision.scan(shoot(page(digits, printed=printed)).jpeg(), engine="tesseract")
    assert sheet.digits[0] == [None] * 6
    assert len(wrong_cells(sheet, digits)) <= 2
    (sheet,) = kq_vision.scan(SHEET, engine="tesseract")
    wrong = wrong_cells(sheet, flat(TRUTH["sheet.jpg"]["digits"]))
    assert len(wrong) < 18
    assert wrong <= set(sheet.uncertain)


def test_without_tesseract_the_message_says_how_to_install_it(tmp_path):
    done = run("kq-scan", SHEET, "--engine", "tesseract", PATH=str(tmp_path))
    assert done.returncode == 2
    assert "Install it with" in done.stderr
