"""Define the result of reading a photo: one `Sighting` for each sheet in it."""

from dataclasses import dataclass, field

import numpy as np

from kq_rules.lines import SIZE
from kq_rules.sheet import CELLS
from kq_vision.arrays import Chances, Flags, Points, check_shapes
from kq_vision.digits.bars import ENTRIES
from kq_vision.digits.reader import UNREADABLE, Reading
from kq_vision.locate.bars import BARS


def _no_cells() -> Flags:
    return np.zeros(CELLS, bool)


@dataclass(frozen=True, eq=False)
class FieldCandidate:
    """A position that a sheet's field may have in the photo, with what is read there."""

    crossings: Points  # [7, 7, 2], as in `Sighting`
    reading: Reading
    cut: Flags  # [36]: the photo's edge runs through the cell
    chance: float  # The chance that this is the true position.


@dataclass(frozen=True, eq=False)
class Sighting:
    """One sheet as one photo shows it. The flags are [36], in reading order."""

    index: int  # Its number among the photo's sheets, from 0.
    crossings: Points  # [7, 7, 2] in the photo, where [0, 0] is the outer corner of A1
    reading: Reading
    # The cells that would hold another digit if the field lay at another candidate.
    contested: Flags = field(default_factory=_no_cells)
    cut: Flags = field(default_factory=_no_cells)  # The photo's edge runs through these cells.
    twelves: Flags = field(default_factory=_no_cells)  # These hold a "12" or a joker's sign.
    inverted: bool = False  # The ink is light and the paper dark.
    shaken: bool = False  # The camera moved, and the cells read poorly.
    beside_unread_sheet: bool = False  # The photo holds another sheet, which can't be scored.
    foreign: bool = False  # It may be another game's score pad, by its digits or its words.
    margins: str = ""  # The sides with bars or headings, such as "right bottom".
    # Empty unless the field's position is in doubt. Then it has every serious candidate, the
    # likeliest first, and `reading` is a mix of their readings.
    candidates: tuple[FieldCandidate, ...] = ()
    bars: Chances | None = None  # [BARS, ENTRIES]: what is written in the bars, if anything

    def __post_init__(self) -> None:
        cells = dict.fromkeys(("contested", "cut", "twelves"), (CELLS,))
        check_shapes(self, crossings=(SIZE + 1, SIZE + 1, 2), **cells)
        check_shapes(self.reading, chances=(CELLS, UNREADABLE + 1), shapes=(CELLS, None))
        if self.bars is not None:
            check_shapes(self, bars=(BARS, ENTRIES))

    @property
    def unreadable(self) -> Flags:
        """The cells that hold something which is probably no digit, such as a scribble."""
        return self.reading.chances[:, UNREADABLE] > 0.5
