"""Read the points that a player wrote into the bars around the field."""

import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Chances, Points
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reader, Reading
from kq_vision.locate.bars import BARS, FEWEST_BARS, Bar, Surroundings, find_bars
from kq_vision.photos.photo import Photo

# An *entry* is what a bar holds: one of the numbers 0 to 12, or one of these. A dash counts as 0.
LARGER = 13  # A number above 12.
NOTHING = 14
UNCLEAR = 15
ENTRIES = UNCLEAR + 1
ROW_HEADINGS = list(range(1, SIZE + 1))  # Bars that read like this are the rows' numbers.
SURE_NUMBER = 0.9  # A number with this chance is believed even if it has the shape of a dash.
# The chance that writing in the shape of a dash really is a dash, and not what remains of a faint
# digit.
DASH_CHANCE = 0.999
_CERTAINLY = np.eye(ENTRIES, dtype=np.float32)  # Row n has the chances of a certain entry n.


def entries_of(reading: Reading) -> Chances:
    """Turn a reading into the chances of each entry, [n, ENTRIES].

    A reading counts "10" as 0, "11" as 1 and larger numbers as unreadable, which is undone here.
    """
    numbers = np.zeros((len(reading.chances), 4)) if reading.numbers is None else reading.numbers
    digits = reading.chances[:, :EMPTY].copy()
    digits[:, :2] -= numbers[:, :2]
    unclear = reading.chances[:, UNREADABLE] - numbers[:, 2:].sum(axis=1)
    return np.column_stack([digits, numbers, reading.chances[:, EMPTY], unclear]).clip(0)


def _entry(bar: Bar, as_read: Chances) -> Chances:
    """Correct the chances [ENTRIES] that were read in one bar by the look of its writing.

    The reader knows no dashes, and takes wiped numbers for ink.
    """
    if bar.flat and as_read[:NOTHING].max() < SURE_NUMBER:
        return np.asarray(DASH_CHANCE * _CERTAINLY[0] + (1 - DASH_CHANCE) * _CERTAINLY[UNCLEAR])
    if bar.faint and as_read.argmax() != NOTHING:
        return np.asarray(_CERTAINLY[UNCLEAR])
    return as_read


def read_bars(
    photo: Photo, crossings: Points, read: Reader, inverted: bool = False
) -> Chances | None:
    """Read the bars around a field, or return None if they aren't filled in.

    The result [BARS, ENTRIES] has the chances of what each bar holds, for rows 1 to 6, columns A to
    F, and the main and anti diagonals. `inverted` is for light ink on dark paper.
    """
    around = Surroundings(photo, crossings, inverted)
    bars = find_bars(around)
    if not bars:
        return None
    entries = _CERTAINLY[np.full(BARS, NOTHING)]
    as_read = entries_of(read(around.cut(bar.box for bar in bars.values())))
    for (line, bar), chances in zip(bars.items(), as_read, strict=True):
        entries[line] = _entry(bar, chances)
        if around.is_cut_off(bar.box):  # Half of a 10 would be read as a clear 1.
            entries[line] = _CERTAINLY[UNCLEAR]
    if entries[:SIZE].argmax(axis=1).tolist() == ROW_HEADINGS:
        entries[:SIZE] = _CERTAINLY[NOTHING]
    return entries if (entries.argmax(axis=1) <= LARGER).sum() >= FEWEST_BARS else None
