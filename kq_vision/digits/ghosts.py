"""Tell a wiped digit's ghost from faint ink, which takes the whole sheet and not one cell."""

from dataclasses import replace

import numpy as np

from kq_vision.arrays import Patches
from kq_vision.digits.reader import EMPTY, Reading
from kq_vision.photos.patches import MARGIN_PX, halve, paper_level

INSET_PX = MARGIN_PX + 5  # of an ordinary patch: clear of the gridlines
INK_PIXELS = 12  # the darkest of a cell's middle; the thinnest digit has more
# Each pair runs from "surely a ghost" to "surely not".
FAINT = (0.13, 0.17)  # share of the paper's brightness; light pencil has 0.2
FAINT_BESIDE_OTHERS = (0.2, 0.3)  # share of the sheet's strong ink
FAINT_SHEET = (0.095, 0.125)  # the strong ink itself; blur takes pencil down to the upper end
MANY_EMPTY_CELLS = 6  # a sheet with so many is wiped or half filled
GLARE_BRIGHTNESS = 1.08  # against the sheet's usual paper; a digit under glare is faint too


def without_ghosts(reading: Reading, patches: Patches) -> Reading:
    """For a sheet's large patches. What was read from a ghost goes to "empty"."""
    middles = halve(patches)[:, INSET_PX:-INSET_PX, INSET_PX:-INSET_PX]
    paper = paper_level(middles)
    darkest = np.partition(middles.reshape(len(middles), -1), INK_PIXELS, axis=1)[:, INK_PIXELS]
    ink = 1 - darkest / paper
    strong = max(np.sort(ink)[-len(ink) // 6], 1e-3)

    wiped = (reading.chances[:, EMPTY] > 0.5).sum() >= MANY_EMPTY_CELLS
    wiped = max(wiped, np.interp(strong, FAINT_SHEET, (1, 0)))
    outshone = np.interp(ink / strong, FAINT_BESIDE_OTHERS, (1, 0))
    outshone *= paper < GLARE_BRIGHTNESS * np.sort(paper)[len(paper) // 2]
    ghost = np.interp(ink, FAINT, (1, 0)) * np.maximum(wiped, outshone)

    chances = reading.chances.copy()
    chances[:, EMPTY] += ghost * chances[:, :EMPTY].sum(axis=1)
    chances[:, :EMPTY] *= 1 - ghost[:, None]
    return replace(reading, chances=chances)
