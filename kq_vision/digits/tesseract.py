"""The second reader. Only this module knows Tesseract.

Tesseract reads numbers far better than lone digits, and its own confidences say little about
handwriting. So each cell becomes a line that holds its digit three times, the page is read in
three styles, and the confidence comes from how far the nine readings agree.
"""

import os
import shutil
import sys

import cv2
import numpy as np
import pytesseract

from kq_vision.arrays import Flags, Floats, Grey, Patches
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.errors import EngineError, UnreadableError
from kq_vision.imaging.patches import CELL_PX, MARGIN_PX, halve, paper_level
from kq_vision.locate.survey import blank_and_clutter
from kq_vision.networks.run import softmax

TIME_OUT_S = 30  # for one page, which takes under a second
ZOOM = 3  # against an ordinary patch
DIGIT_PX, LINE_PX, COPIES = 32, 64, 3  # Tesseract likes capitals about 30 pixels high
STYLES = ((0.62, 3), (0.8, 2), (0.5, 2))  # the most width for a height of 1; stroke in pixels
INK_SHARE = 0.42  # of the darkest ink in the cell
# Log odds for a digit that has all the votes. `tools.training.tesseract` fits it.
VOTE_WEIGHT = 4.4
_SETTINGS = "--psm 6 --dpi 300 -c tessedit_char_whitelist=0123456789 -c tessedit_do_invert=0"
_WINDOWS_PROGRAM = r"C:\Program Files\Tesseract-OCR\tesseract.exe"


def require_program() -> None:
    program = shutil.which("tesseract") or shutil.which(_WINDOWS_PROGRAM)
    if program is None:
        system = sys.platform if sys.platform in ("win32", "darwin") else "linux"
        raise EngineError(f"error.no-tesseract.{system}")
    pytesseract.pytesseract.tesseract_cmd = program
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # its threads slow a small page down


def _ink(patch: Grey) -> Grey | None:
    """The digit alone, bright on black and cropped."""
    darkness = np.clip(1 - patch / paper_level(patch[None])[0], 0, 1).astype(np.float32)
    darkness = cv2.resize(darkness, None, fx=ZOOM / 2, fy=ZOOM / 2, interpolation=cv2.INTER_CUBIC)
    span = int(1.15 * CELL_PX * ZOOM)  # longer than any stroke, so only gridlines are this long
    gridlines = [
        cv2.morphologyEx(darkness, cv2.MORPH_OPEN, np.ones(s)) for s in ((1, span), (span, 1))
    ]
    edge = (MARGIN_PX + 2) * ZOOM
    inner = (darkness - cv2.dilate(np.maximum(*gridlines), np.ones((3, 3))))[edge:-edge, edge:-edge]
    mask = (inner > INK_SHARE * inner[ZOOM * 4 : -ZOOM * 4, ZOOM * 4 : -ZOOM * 4].max()).astype("B")
    _, labels, stats, centres = cv2.connectedComponentsWithStats(mask)
    central = np.abs(centres / len(mask) - 0.5).max(axis=1) < 0.38
    areas = stats[:, cv2.CC_STAT_AREA] * central
    areas[0] = 0
    kept = (areas > areas.max() / 8)[labels].astype(np.uint8) * 255
    x, y, width, height = cv2.boundingRect(kept)
    return kept[y : y + height, x : x + width] if height > 4 * ZOOM else None


def _page(inks: list[Grey], widest: float, stroke: int) -> Grey:
    page = np.zeros((LINE_PX * (len(inks) + 1), LINE_PX * COPIES), np.uint8)
    for line, ink in enumerate(inks):
        width = max(3, round(DIGIT_PX * min(ink.shape[1] / ink.shape[0], widest)))
        digit = np.pad(cv2.resize(ink, (width, DIGIT_PX), interpolation=cv2.INTER_AREA), 3)
        if cv2.distanceTransform((digit > 127).astype("B"), cv2.DIST_L2, 3).max() < stroke:
            digit = cv2.dilate(digit, np.ones((2, 2), np.uint8))
        number, top = np.tile(digit, COPIES), LINE_PX * line + LINE_PX // 2
        page[top : top + len(number), DIGIT_PX : DIGIT_PX + number.shape[1]] = number
    return 255 - page


def _read_page(page: Grey, lines: int) -> Floats:
    """[lines, 10]: the share of each line's votes that each digit got."""
    try:
        words = pytesseract.image_to_data(
            page,
            config=_SETTINGS,
            output_type=pytesseract.Output.DICT,
            timeout=TIME_OUT_S,
        )
    # pytesseract exits where it doesn't understand the program's version.
    except (pytesseract.TesseractError, OSError, SystemExit) as error:
        raise EngineError("error.tesseract", reason=error) from error
    except RuntimeError as error:  # its time-out
        raise UnreadableError("error.tesseract-slow", limit=TIME_OUT_S) from error
    votes = np.zeros((lines, 10))
    for text, top, height in zip(words["text"], words["top"], words["height"], strict=True):
        for digit in filter(str.isdecimal, str(text)):
            votes[min((top + height // 2 - LINE_PX // 4) // LINE_PX, lines - 1), int(digit)] += 1
    return np.asarray(votes / np.maximum(votes.sum(axis=1, keepdims=True), COPIES))


def vote(patches: Patches, written: Flags) -> Floats:
    """[n, 10]: each digit's share of the readings. Cells that aren't `written` are not sent."""
    inks = {int(i): ink for i in np.flatnonzero(written) if (ink := _ink(patches[i])) is not None}
    votes = np.zeros((len(patches), 10))
    if inks:
        pages = (_page(list(inks.values()), *style) for style in STYLES)
        votes[list(inks)] = np.mean([_read_page(page, len(inks)) for page in pages], axis=0)
    return votes


def read(patches: Patches) -> Reading:
    empty, clutter = blank_and_clutter(halve(patches))
    digits = softmax(VOTE_WEIGHT * vote(patches, empty < 0.5))
    chances = np.zeros((len(patches), 12))
    chances[:, :10] = digits * (1 - empty - clutter)[:, None].clip(0)
    chances[:, EMPTY], chances[:, UNREADABLE] = empty, clutter
    return Reading(chances, np.zeros((len(patches), 1), np.float16))
