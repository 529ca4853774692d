"""What reading a photo hands on."""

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
    """One way in which a sheet's field may lie in the photo, and what it then reads."""

    crossings: Points
    reading: Reading
    cut: Flags
    chance: float


@dataclass(frozen=True, eq=False)
class Sighting:
    """One sheet as one photo shows it. The flags are [36], in reading order."""

    index: int  # among the photo's sheets
    crossings: Points  # [7, 7, 2] in the photo; [0, 0] is the outer corner of A1
    reading: Reading
    contested: Flags = field(default_factory=_no_cells)  # would differ if the field lay otherwise
    cut: Flags = field(default_factory=_no_cells)  # the photo's edge runs through it
    twelves: Flags = field(default_factory=_no_cells)  # holds "12" or a sign, for a joker
    inverted: bool = False  # light ink on dark
    beside_cut_sheet: bool = False  # the photo holds another sheet, which can't be scored
    foreign: bool = False  # it may be another game's pad, by its digits or its words
    margins: str = ""  # the sides with bars or headings, such as "right bottom"
    # Where its place is in doubt: each serious one, its own first. `reading` is then their mix.
    candidates: tuple[FieldCandidate, ...] = ()
    bars: Chances | None = None  # [14, 16]: what the player wrote there, if anything

    def __post_init__(self) -> None:
        cells = dict.fromkeys(("contested", "cut", "twelves"), (CELLS,))
        check_shapes(self, crossings=(SIZE + 1, SIZE + 1, 2), **cells)
        check_shapes(self.reading, chances=(CELLS, UNREADABLE + 1), shapes=(CELLS, None))
        if self.bars is not None:
            check_shapes(self, bars=(BARS, ENTRIES))

    @property
    def unreadable(self) -> Flags:
        return self.reading.chances[:, UNREADABLE] > 0.5
