"""Read the points that a player wrote into the bars around the field."""

import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Chances, Points
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reader, Reading
from kq_vision.locate.bars import BARS, FEWEST_BARS, Bar, Surroundings, find_bars
from kq_vision.photos.photo import Photo

# What a bar can hold, after the numbers 0 to 12. A dash counts as 0.
LARGER, NOTHING, UNCLEAR = 13, 14, 15
ENTRIES = UNCLEAR + 1
ROW_HEADINGS = list(range(1, SIZE + 1))  # rows that are numbered, in print or by hand
SURE_NUMBER = 0.9  # chance, from which the reader is believed whatever the writing's shape
DASH_CHANCE = 0.999  # that flat writing is a dash, and not the rest of a faint digit
_CERTAINLY = np.eye(ENTRIES, dtype=np.float32)  # by entry, the chances that leave no doubt


def _entries_of(reading: Reading) -> Chances:
    """[n, ENTRIES] from a reading, which counts "10" as 0, "11" as 1 and the rest as unreadable."""
    numbers = np.zeros((len(reading.chances), 4)) if reading.numbers is None else reading.numbers
    digits = reading.chances[:, :EMPTY].copy()
    digits[:, :2] -= numbers[:, :2]
    unclear = reading.chances[:, UNREADABLE] - numbers[:, 2:].sum(axis=1)
    return np.column_stack([digits, numbers, reading.chances[:, EMPTY], unclear]).clip(0)


def _entry(bar: Bar, as_read: Chances) -> Chances:
    """[ENTRIES] for one bar. The reader knows no dashes, and takes wiped numbers for ink."""
    if bar.flat and as_read[:NOTHING].max() < SURE_NUMBER:
        return np.asarray(DASH_CHANCE * _CERTAINLY[0] + (1 - DASH_CHANCE) * _CERTAINLY[UNCLEAR])
    if bar.faint and as_read.argmax() != NOTHING:
        return np.asarray(_CERTAINLY[UNCLEAR])
    return as_read


def read_bars(
    photo: Photo, crossings: Points, read: Reader, inverted: bool = False
) -> Chances | None:
    """[BARS, ENTRIES]: the chances of what each bar holds, or None where none is filled in.

    The bars are those of rows 1 to 6, columns A to F, main and anti. `inverted` is for light ink.
    """
    around = Surroundings(photo, crossings, inverted)
    bars = find_bars(around)
    if not bars:
        return None
    entries = _CERTAINLY[np.full(BARS, NOTHING)]
    as_read = _entries_of(read(around.cut(bar.box for bar in bars.values())))
    for (line, bar), chances in zip(bars.items(), as_read, strict=True):
        entries[line] = _entry(bar, chances)
        if around.is_cut_off(bar.box):  # half a 10 is a clear 1
            entries[line] = _CERTAINLY[UNCLEAR]
    if entries[:SIZE].argmax(axis=1).tolist() == ROW_HEADINGS:
        entries[:SIZE] = _CERTAINLY[NOTHING]
    return entries if (entries.argmax(axis=1) <= LARGER).sum() >= FEWEST_BARS else None
