import numpy as np
import pypdfium2
import pytest

import kq_vision
from kq_rules import Rules
from kq_vision.locate.lattice import from_corners
from kq_vision.photos.patches import cell_centres, cell_size
from kq_vision.report.blank import blank_pdf
from kq_vision.words import Words
from tests.helpers import encode, flat, lies_on, run, run_in_process, shoot, throws
from tools.synth.glyphs import Pen, invented_handwriting, write
from tools.synth.ink import stamp, tint
from tools.synth.page import Page


@pytest.mark.parametrize(
    ("paper", "count", "size"), [("a4", 1, (595, 842)), ("letter", 2, (792, 612))]
)
def test_a_printed_sheet_filled_in_and_photographed_scans(tmp_path, paper, count, size):
    assert (
        run_in_process(
            "kq-sheet", tmp_path / "s.pdf", "--paper", paper, "--per-page", count, "--lang", "de"
        ).returncode
        == 0
    )
    (printed,) = pypdfium2.PdfDocument((tmp_path / "s.pdf").read_bytes())
    assert tuple(map(round, printed.get_size())) == size
    assert "5er-Straße" in printed.get_textpage().get_text_bounded()

    image, rng = np.array(printed.render(scale=2).to_pil().convert("RGB")), np.random.default_rng(0)
    blanks = kq_vision.scan(encode(image))
    assert [sheet.status for sheet in blanks] == ["incomplete"] * count
    ink, handwriting = np.zeros(image.shape[:2], np.uint8), invented_handwriting(rng, 0.4)
    crossings = from_corners(np.array(blanks[0].corners), 6)
    for centre, digit in zip(cell_centres(crossings).reshape(-1, 2), throws(1), strict=True):
        stamp(ink, write(handwriting(digit), Pen(), int(cell_size(crossings)), rng), centre)
    tint(image, ink, Pen().colour)
    shot = shoot(Page(image, crossings, None, None, None), size=(1600, 1200), turns=[97], tilt=25)
    (sheet,) = kq_vision.scan(shot.jpeg())
    assert lies_on(sheet.corners, shot.corners[0])
    assert flat(sheet.digits) == throws(1)


def test_the_sheet_says_how_0_counts_and_which_pen_wipes_off(tmp_path):
    done = run("kq-sheet", tmp_path / "s.pdf", "--lang", "de")
    assert ("abwischbar" in done.stderr, "Folienstift" in done.stderr) == (True, False)
    (printed,) = pypdfium2.PdfDocument((tmp_path / "s.pdf").read_bytes())
    assert "01234 und 67890" in printed.get_textpage().get_text_bounded()


def test_two_sheets_have_a_dashed_line_between_them():
    (printed,) = pypdfium2.PdfDocument(blank_pdf("a4", 2, Rules(), Words("en")))
    image = np.array(printed.render(scale=2).to_pil().convert("L"))
    middle = image.shape[1] // 2
    is_inked = image[:, middle - 2 : middle + 3].min(axis=1) < 240
    assert 0.4 < is_inked.mean() < 0.7
