"""What goes into the scoring of a sheet: a sighting, where it is from, and what a person said."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kq_vision.arrays import Chances, Integers
from kq_vision.digits.reader import EMPTY
from kq_vision.digits.sighting import Sighting
from kq_vision.games.throws import Candidates
from kq_vision.imaging.sources import Source
from kq_vision.imaging.times import PhotoTime
from kq_vision.weigh.clues import keep_clear_digits, weigh
from kq_vision.weigh.hands import Hand, Portrait, shares_of, with_hand


class Saying(NamedTuple):
    at: float  # of two, the later holds
    value: Any


# By cell, 0..9 or EMPTY. By "name", the player; by "game" and "retake", a sheet's id or OWN;
# by "dropped" and "complete" (no sheet is missing from its game), 1.
Said = Mapping[int | str, Saying]


@dataclass(frozen=True, eq=False)
class Evidence:
    id: str
    digest: str  # of the photo's content
    source: Source
    time: PhotoTime | None
    sighting: Sighting
    alone: bool = True  # in its photo
    said: Said = field(default_factory=dict)
    disputed: frozenset[int] = frozenset()  # answered, but a retake clearly shows another digit
    hand: Hand | None = None  # the known one that it is written in

    def told(self, kind: str) -> str:
        """What the person said of this kind, or nothing."""
        return str(self.said[kind].value) if kind in self.said else ""

    @property
    def taken(self) -> datetime | None:
        return self.time.clock if self.time and self.time.origin != "edit" else None

    @cached_property
    def answers(self) -> dict[int, int]:
        return {cell: said.value for cell, said in self.said.items() if isinstance(cell, int)}

    @cached_property
    def seen(self) -> Chances:
        """[36, 11], from the photo alone."""
        return weigh(self.sighting.reading, {})

    @cached_property
    def chances(self) -> Chances:
        """[36, 11], with the answers and the known hand."""
        reading = self.sighting.reading
        alone = weigh(reading, self.answers) if self.answers else self.seen
        if not self.hand:
            return alone
        return keep_clear_digits(alone, weigh(with_hand(reading, self.hand), self.answers))

    @cached_property
    def portrait(self) -> Portrait:
        return Portrait.of(
            self.sighting.reading.shapes, shares_of(self.sighting.reading, self.seen)
        )

    @cached_property
    def guesses(self) -> Integers:
        return np.asarray(self.chances.argmax(axis=1))

    @property
    def complete(self) -> bool:
        return bool((self.guesses != EMPTY).all())

    @cached_property
    def rough(self) -> Candidates:
        return Candidates(self.chances, rough=True)
