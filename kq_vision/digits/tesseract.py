"""The second reader: Tesseract, with a small model of our own in `tessdata`.

Only this module knows Tesseract. The cells go to it in one call, as the pages of a TIFF. The model
reads each page as one symbol. Its `SYMBOLS` match the default reader's first 16 outputs.
`tools.training.tesseract` makes the model and calibrates it.
"""

import json
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytesseract
from PIL import Image

from kq_vision.arrays import Floats, Patches
from kq_vision.digits.framing import find_ink, frame
from kq_vision.digits.network import COUNTS_AS, reading_of
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.errors import EngineError, UnreadableError
from kq_vision.networks.run import softmax
from kq_vision.photos.patches import MARGIN_PX, network_input

TESSDATA = Path(__file__).parent / "tessdata"
LANGUAGE = "kq"
CALIBRATION = "calibration.json"
SYMBOLS = "0123456789_?ABCD"  # the digits, empty, unreadable, "10", "11", "12" and other numbers
PAGE_PX = 24
ZOOM = 1.2  # The frame is so much tighter than the default reader's, to leave most gridlines out.
PAPER = 128  # Tesseract's network takes this grey level as 0, and learns faster for it.
INK_QUANTILE = 0.97  # This quantile of a frame's darkness is ink, even with a fine pen.
# Less darkness than this, as `network_input` gives it, is not stretched to black. Otherwise blank
# paper would look written on.
FAINTEST_INK = 0.2
GRAIN = 0.15  # Darkness below this share of the ink's is the paper's grain, and is removed.
TIME_OUT_S = 30  # The limit for one sheet, which usually takes under a second.
# A page is one raw line, dark on light, and all its likely symbols are wanted.
_SETTINGS = "--psm 13 -c tessedit_do_invert=0 -c lstm_choice_mode=1"
_WINDOWS_PROGRAM = r"C:\Program Files\Tesseract-OCR\tesseract.exe"
_ENVIRONMENT_LOCK = threading.Lock()


def require_program() -> None:
    """Find Tesseract, or raise an `EngineError` that says how to install it."""
    program = shutil.which("tesseract") or shutil.which(_WINDOWS_PROGRAM)
    if program is None:
        system = sys.platform if sys.platform in ("win32", "darwin") else "linux"
        raise EngineError(f"error.no-tesseract.{system}")
    pytesseract.pytesseract.tesseract_cmd = program
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # its threads slow a small page down


def as_pages(patches: Patches) -> Patches:
    """Turn large patches into pages for Tesseract: each cell's ink, black on grey, [n, 24, 24]."""
    framed = [
        frame(patch, ink, ZOOM) for patch, ink in zip(patches, find_ink(patches), strict=True)
    ]
    darkness = network_input(np.array(framed))[:, 0]
    middle = darkness[:, MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX]
    full = np.quantile(middle, INK_QUANTILE, axis=(1, 2), keepdims=True).clip(FAINTEST_INK)
    ink = np.interp(darkness / full, (GRAIN, 1), (0, 1))
    size = (PAGE_PX, PAGE_PX - 1)
    small = np.array([cv2.resize(page, size, interpolation=cv2.INTER_AREA) for page in ink])
    # Tesseract stretches a page's contrast by its middle row, unless that row is blank.
    small = np.insert(small, PAGE_PX // 2, 0, axis=1)
    return np.asarray(PAPER * (1 - small), np.uint8)


@contextmanager
def _using(tessdata: Path) -> Iterator[None]:
    """Name the model's folder in the environment, for one call at a time.

    On Windows, pytesseract can't pass a flag whose value has a space in it.
    """
    with _ENVIRONMENT_LOCK:
        before = os.environ.get("TESSDATA_PREFIX")
        os.environ["TESSDATA_PREFIX"] = str(tessdata)
        try:
            yield
        finally:
            if before is None:
                del os.environ["TESSDATA_PREFIX"]
            else:
                os.environ["TESSDATA_PREFIX"] = before


def _recognise(pages: Patches, tessdata: Path) -> ElementTree.Element:
    """Run Tesseract once on all pages, and return its hOCR."""
    first, *others = map(Image.fromarray, pages)
    try:
        with tempfile.TemporaryDirectory() as folder, _using(tessdata):
            tiff = os.path.join(folder, "cells.tif")
            first.save(tiff, save_all=True, append_images=others)
            hocr = pytesseract.image_to_pdf_or_hocr(
                tiff, LANGUAGE, _SETTINGS, extension="hocr", timeout=TIME_OUT_S
            )
        return ElementTree.fromstring(hocr)
    except (pytesseract.TesseractError, OSError, ElementTree.ParseError) as error:
        raise EngineError("error.tesseract", reason=error) from error
    except RuntimeError as error:  # pytesseract's time-out
        raise UnreadableError("error.tesseract-slow", limit=TIME_OUT_S) from error


def confidences(patches: Patches, tessdata: Path = TESSDATA) -> Floats:
    """Give Tesseract's confidence in each symbol for large patches, [n, 16], in steps of 0.01."""
    hocr = _recognise(as_pages(patches), tessdata)
    scores = np.zeros((len(patches), len(SYMBOLS)))
    for cell, page in enumerate(hocr.iterfind(".//*[@class='ocr_page']")):
        for choice in page.iterfind(".//*[@title]"):
            name, *values = choice.attrib["title"].split()
            if name == "x_confs" and choice.text in list(SYMBOLS):
                scores[cell, SYMBOLS.index(choice.text)] = float(values[0]) / 100
    scores[~scores.any(axis=1), EMPTY] = 1  # Tesseract skips a page without ink
    return scores


def calibrated(scores: Floats, sharpness: float, floor: float, rare_bias: float) -> Reading:
    """Turn confidences [n, 16] into a reading, which has no shapes.

    `floor` stands in for what Tesseract rounds to 0. `rare_bias` is for spoiled cells and numbers,
    which training shows far more often than a game does.
    """
    logits = sharpness * np.log(scores + floor)
    logits[:, UNREADABLE:] += rare_bias
    # The default reader has further outputs, for signs and reversed digits.
    chances = np.pad(softmax(logits), ((0, 0), (0, len(COUNTS_AS) - len(SYMBOLS))))
    return reading_of(chances, np.zeros((len(scores), 1), np.float16))


def read(patches: Patches, tessdata: Path = TESSDATA) -> Reading:
    """Read large patches with the model in `tessdata`."""
    calibration = json.loads((tessdata / CALIBRATION).read_bytes())
    return calibrated(confidences(patches, tessdata), **calibration)
