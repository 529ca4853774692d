"""The two digit readers: the network and Tesseract."""

import os
import shutil

import numpy as np
import pytest

import kq_vision
from kq_rules.sheet import CELL_NAMES
from kq_vision.digits import tesseract
from kq_vision.digits.reader import EMPTY
from kq_vision.errors import EngineError
from kq_vision.photos.patches import cut_patches, ink_grey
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


@pytest.fixture
def _tesseract():
    need(shutil.which("tesseract"), "Tesseract is not installed")
    tesseract.require_program()


def patches_of(sheet):
    return cut_patches(ink_grey(sheet.image), sheet.crossings, large=True)


@pytest.mark.usefixtures("_tesseract")
def test_tesseract_reads_print_and_empty_cells():
    digits = [None] * 6 + DIGITS[6:]
    printed = {cell: str(digit) for cell, digit in enumerate(digits) if digit is not None}
    (sheet,) = kq_vision.scan(shoot(page(digits, printed=printed)).jpeg(), engine="tesseract")
    assert sheet.digits[0] == [None] * 6
    assert len(wrong_cells(sheet, digits)) <= 2


@pytest.mark.usefixtures("_tesseract")
@pytest.mark.parametrize("name", ["sheet.jpg", "scribbled.jpg", "added-up.jpg"])
def test_tesseract_reads_handwriting_and_doubts_what_it_gets_wrong(name):
    (sheet,) = kq_vision.scan(SAMPLES / name, engine="tesseract")
    wrong = wrong_cells(sheet, flat(TRUTH[name]["digits"]))
    assert len(wrong) <= 3
    assert wrong <= set(sheet.uncertain)
    assert len(sheet.uncertain) <= 12


@pytest.mark.usefixtures("_tesseract")
def test_tesseract_needs_only_our_model_wherever_that_lies(tmp_path, monkeypatch):
    folder = shutil.copytree(tesseract.TESSDATA, tmp_path / "Oma's Spiele + Bücher")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    patches = patches_of(page(DIGITS))
    patches[0] = 255  # a page that Tesseract skips must not shift the others
    guesses = tesseract.read(patches, folder).chances.argmax(axis=1)
    assert guesses[0] == EMPTY
    assert (guesses == np.array(DIGITS)).sum() >= 33
    assert os.environ["TESSDATA_PREFIX"] == str(tmp_path)


@pytest.mark.usefixtures("_tesseract")
def test_a_damaged_model_is_an_engine_error(tmp_path):
    folder = shutil.copytree(tesseract.TESSDATA, tmp_path / "tessdata")
    (folder / "kq.traineddata").write_bytes(b"")
    with pytest.raises(EngineError):
        tesseract.read(patches_of(page(DIGITS)), folder)


def test_without_tesseract_the_message_says_how_to_install_it(tmp_path):
    done = run("kq-scan", SHEET, "--engine", "tesseract", PATH=str(tmp_path))
    assert done.returncode == 2
    assert "Install it with" in done.stderr
