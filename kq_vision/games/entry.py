"""A sheet on its way into a game: what was read, and what the person has said about it."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import numpy as np

from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.digits.sighting import Sighting
from kq_vision.imaging.patches import Array
from kq_vision.weigh.clues import Answers, weigh


@dataclass(frozen=True, eq=False)
class Entry:
    id: str
    digest: str  # of the photo's content
    index: int  # among the photo's sheets
    taken: datetime | None
    crossings: Array  # [7, 7, 2] as x, y in the photo
    reading: Reading
    contested: Array  # bool [36]: the field may lie otherwise, and then this cell would differ
    cut: Array  # bool [36]: the photo's edge runs through this cell
    beside_cut_sheet: bool = False
    sighting: "Sighting | None" = None
    photo: str = ""  # the path as it was given
    fallback_name: str = ""
    name: str = ""  # as the person gave it
    answers: Answers = field(default_factory=dict)

    @property
    def player(self) -> str:
        return self.name or self.fallback_name

    @property
    def centre(self) -> Array:
        return np.asarray(self.crossings[3, 3])

    @cached_property
    def chances(self) -> Array:
        """[36, 11], from this sheet alone."""
        return weigh(self.reading, self.answers)

    @cached_property
    def guesses(self) -> Array:
        return np.asarray(self.chances.argmax(axis=1))

    def is_unreadable(self, cell: int) -> bool:
        return bool(self.reading.chances[cell, UNREADABLE] > 0.5)

    @property
    def complete(self) -> bool:
        return bool((self.guesses != EMPTY).all())
