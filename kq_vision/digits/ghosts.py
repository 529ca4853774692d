"""Tell a *ghost*, the faint trace of a wiped digit, from a digit in faint ink.

One cell alone can't show which it is, so its ink is compared with that of the whole sheet.
"""

from dataclasses import replace

import numpy as np

from kq_vision.arrays import Patches, middle_value
from kq_vision.digits.reader import EMPTY, Reading
from kq_vision.photos.patches import MARGIN_PX, halve, paper_level

INSET_PX = MARGIN_PX + 5  # This rim of an ordinary patch is left out, as the gridlines run there.
INK_PIXELS = 12  # A cell's ink is judged by so many darkest pixels. The thinnest digit has more.
# Each of these three ranges runs from "surely a ghost" to "surely not". A sheet's *strong ink* is
# the darkness that the darkest sixth of its cells reach.
FAINT = (0.13, 0.17)  # A cell's ink, as a share of the paper's brightness. Light pencil has 0.2.
FAINT_BESIDE_OTHERS = (0.2, 0.3)  # A cell's ink, as a share of the sheet's strong ink.
FAINT_SHEET = (0.095, 0.125)  # The sheet's strong ink. Blurred pencil is at the upper end.
MANY_EMPTY_CELLS = 6  # A sheet with so many empty cells is wiped or half filled.
# A cell whose paper is so much brighter than the sheet's is under glare, which makes ink faint too.
GLARE_BRIGHTNESS = 1.08


def without_ghosts(reading: Reading, patches: Patches) -> Reading:
    """Turn digits that were read from ghosts into empty cells, given the large patches."""
    middles = halve(patches)[:, INSET_PX:-INSET_PX, INSET_PX:-INSET_PX]
    paper = paper_level(middles)
    darkest = np.partition(middles.reshape(len(middles), -1), INK_PIXELS, axis=1)[:, INK_PIXELS]
    ink = 1 - darkest / paper
    strong = max(np.sort(ink)[-len(ink) // 6], 1e-3)

    wiped = (reading.chances[:, EMPTY] > 0.5).sum() >= MANY_EMPTY_CELLS
    wiped = max(wiped, np.interp(strong, FAINT_SHEET, (1, 0)))
    outshone = np.interp(ink / strong, FAINT_BESIDE_OTHERS, (1, 0))
    outshone *= paper < GLARE_BRIGHTNESS * middle_value(paper)
    ghost = np.interp(ink, FAINT, (1, 0)) * np.maximum(wiped, outshone)

    chances = reading.chances.copy()
    chances[:, EMPTY] += ghost * chances[:, :EMPTY].sum(axis=1)
    chances[:, :EMPTY] *= 1 - ghost[:, None]
    return replace(reading, chances=chances)
