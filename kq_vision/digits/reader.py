"""What every digit reader gives."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kq_vision.arrays import Chances, Flags, Floats, Patches, check_shapes
from kq_vision.sheets import EMPTY as EMPTY

UNREADABLE = EMPTY + 1  # a reading's classes are the digits 0..9, and these two


@dataclass(frozen=True)
class Reading:
    chances: Chances  # [n, 12], as if every digit were as likely as any other
    shapes: Floats  # float16 [n, m]: unit vectors, close where two cells look alike; or zeros
    # [n, 4]: the chances of "10", "11", "12" and any other number of two digits. `chances` counts
    # the first two as 0 and 1, and the others as unreadable. None from a reader that can't tell.
    numbers: Floats | None = None
    # Each [n], or None likewise. A sign for a joker, such as a J or a star, counts as unreadable,
    # and a digit that is written back to front as that digit.
    signs: Floats | None = None
    back_to_front: Floats | None = None

    def __post_init__(self) -> None:
        check_shapes(self, chances=(None, UNREADABLE + 1), shapes=(len(self.chances), None))

    @property
    def twelves(self) -> Flags:
        """The cells that say "joker", with a 12 or a sign, and not which digit it stands for."""
        joker = np.zeros(len(self.chances))
        if self.numbers is not None:
            joker += self.numbers[:, 2]
        if self.signs is not None:
            joker += self.signs
        return joker > 0.5


# From large patches, uint8 [n, 96, 96], upright.
Reader = Callable[[Patches], Reading]
