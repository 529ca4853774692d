"""What every digit reader gives."""

from collections.abc import Callable
from dataclasses import dataclass

from kq_vision.imaging.patches import Array

EMPTY, UNREADABLE = 10, 11  # the classes after the digits 0..9


@dataclass(frozen=True)
class Reading:
    chances: Array  # [n, 12], as if every digit were as likely as any other
    shapes: Array  # float16 [n, m]: unit vectors, close where two cells look alike; or zeros


# From large patches, uint8 [n, 96, 96], upright.
Reader = Callable[[Array], Reading]
