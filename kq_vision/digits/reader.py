"""Define what every digit reader takes and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kq_vision.arrays import Chances, Flags, Floats, Patches, check_shapes
from kq_vision.sheets import EMPTY as EMPTY

UNREADABLE = EMPTY + 1  # A reading's classes are the digits 0 to 9, EMPTY and UNREADABLE.


@dataclass(frozen=True)
class Reading:
    """What a reader made of n cells, before the dice and the other cells are weighed in."""

    chances: Chances  # [n, 12], as if every digit were as likely as any other
    # Each cell's *shape*, float16 [n, m]: a unit vector. Cells that look alike have similar
    # vectors. A shape is all zeros where the reader gives none.
    shapes: Floats
    # The next three are None in a reading that an earlier release stored without them.
    # [n, 4]: the chances of "10", "11", "12" and any other number of two digits. `chances` counts
    # the first two as 0 and 1, and the others as unreadable.
    numbers: Floats | None = None
    # [n]: the chance of a sign for a joker, such as a J or a star. It counts as unreadable.
    signs: Floats | None = None
    # [n]: the chance of a digit that is written back to front. It counts as that digit.
    back_to_front: Floats | None = None

    def __post_init__(self) -> None:
        check_shapes(self, chances=(None, UNREADABLE + 1), shapes=(len(self.chances), None))

    @property
    def clarity(self) -> Floats:
        """For each cell, the chance of its likeliest digit, or of being empty if that is higher."""
        return np.asarray(self.chances[:, :UNREADABLE].max(axis=1))

    @property
    def twelves(self) -> Flags:
        """The cells that hold a 12 or a joker's sign, and so don't say which digit was chosen."""
        joker = np.zeros(len(self.chances))
        if self.numbers is not None:
            joker += self.numbers[:, 2]
        if self.signs is not None:
            joker += self.signs
        return joker > 0.5


# A reader takes large, upright patches, uint8 [n, 96, 96].
Reader = Callable[[Patches], Reading]
