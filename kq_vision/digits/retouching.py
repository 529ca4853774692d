"""Give a sheet that reads poorly a second chance, by retouching its cells.

Some faults spoil all cells in the same way: a shaken phone, a trembling pen, the hollow strokes of
a scanner app, or paper that has slipped in the sleeve which bears the ink. Each has a *retouch*
that undoes it.

Slipped paper can be measured, and is put right by centring each cell on its ink (`slipping.py`).

The other three faults are hard to tell apart. So the scanner tries all three retouches, and uses
the best retouch if it clearly lowers the sheet's doubt. Each of the three retouches changes the
strokes, and can make a wrong digit look clear. So the reading from before the retouch is mixed into
the result, and a cell that was read differently before usually stays in doubt.
"""

import logging
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from kq_vision.arrays import Patches, Points
from kq_vision.digits.cutting import straighten
from kq_vision.digits.hollow import with_filled_strokes
from kq_vision.digits.reader import UNREADABLE, Reader, Reading
from kq_vision.digits.shaking import without_echo
from kq_vision.digits.slipping import centred, has_slipped
from kq_vision.photos.photo import Photo

log = logging.getLogger(__name__)

# A sheet's *doubt* is the number of cells that are expected to be misread. This many of the worst
# cells are left out, since no retouch helps against scribbles or a covered row.
WORST_CELLS = 6
WORTH_RETOUCHING = 0.1  # With less doubt, a retouch saves hardly any questions.
DOUBT_LEFT = 0.7  # A retouch must leave less than this share of the doubt, or its gain may be luck.
# The first reading's weight, if the retouched reading has a weight of 1. The more doubt the first
# reading has, the further this is lowered.
FIRST_READING_WEIGHT = 0.5
SPOILED_CELLS = 3  # Only this many cells keep the first reading's chance of being unreadable.

# The sigma of a blur that evens out a stroke's wiggles and keeps its loops open, in pixels of a
# large patch.
TREMOR_PX = 1.7

# A retouch cuts out the cells between some crossings as large patches, and improves them.
Retouch = Callable[[Photo, Points], Patches]


def steadied(photo: Photo, crossings: Points) -> Patches:
    """Cut out the cells, and undo the blur of a shaken phone."""
    return without_echo(straighten(photo, crossings))


def smoothed(photo: Photo, crossings: Points) -> Patches:
    """Cut out the cells, and even out trembling or ragged strokes."""
    patches = straighten(photo, crossings)
    return np.array([cv2.GaussianBlur(patch, (0, 0), TREMOR_PX) for patch in patches])


def filled(photo: Photo, crossings: Points) -> Patches:
    """Cut out the cells, and fill in strokes of which a scanner app has left only the outline."""
    return with_filled_strokes(straighten(photo, crossings))


# These retouches change the strokes, whereas `centred` only moves the cells.
STROKE_RETOUCHES = (steadied, smoothed, filled)


def _doubt(reading: Reading) -> float:
    """Give the number of cells that are expected to be misread, leaving out the very worst."""
    return float(np.sort(1 - reading.clarity)[:-WORST_CELLS].sum())


def best_retouch(photo: Photo, crossings: Points, reading: Reading, read: Reader) -> Retouch | None:
    """Find the retouch that makes a field clearest. Return None if none is needed, or none helps.

    `reading` is what was read between the `crossings` so far.
    """
    # A reader that gives no shapes is Tesseract, which is slow, and unsure of every sheet.
    if _doubt(reading) < WORTH_RETOUCHING or not reading.shapes.any():
        return None
    # Read the plain cells again, as `reading` may also doubt turned digits and cut-off cells.
    before = _doubt(read(straighten(photo, crossings)))
    fallback = None  # What to return if none of the `STROKE_RETOUCHES` does better.
    if has_slipped(photo, crossings):
        when_centred = _doubt(read(centred(photo, crossings)))
        log.info("centred, the cells' doubt goes from %.1f to %.1f", before, when_centred)
        # A shaken photo can seem to have slipped, so the other retouches are still tried.
        if when_centred < before:
            fallback = centred
            before = when_centred
    if before < WORTH_RETOUCHING:
        return fallback
    after = {retouch: _doubt(read(retouch(photo, crossings))) for retouch in STROKE_RETOUCHES}
    best = min(STROKE_RETOUCHES, key=after.__getitem__)
    if after[best] >= DOUBT_LEFT * before:
        return fallback
    log.info("%s, the cells' doubt falls from %.1f to %.1f", best.__name__, before, after[best])
    return best


def with_first_reading(retouched: Reading, first: Reading) -> Reading:
    """Mix a share of a sheet's `first` reading into the reading of its `retouched` cells."""
    earlier = first.chances.copy()
    # The sheet's fault makes every cell look a little spoiled. Only the worst may really be.
    earlier[np.argsort(earlier[:, UNREADABLE])[:-SPOILED_CELLS], UNREADABLE] = 0
    mixed = retouched.chances + FIRST_READING_WEIGHT / (1 + _doubt(first)) * earlier
    return replace(retouched, chances=mixed / mixed.sum(axis=1, keepdims=True))
