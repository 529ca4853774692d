"""What goes into the scoring of a sheet: a sighting, where it is from, and the answers on it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import PurePath

import numpy as np

from kq_rules.house_rules import decode_text
from kq_vision.arrays import Chances, Flags, Floats, Integers
from kq_vision.digits.candidates import telling_cell
from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.digits.sighting import Sighting
from kq_vision.games.answers import Answers
from kq_vision.games.throws import Candidates
from kq_vision.photos.sources import Source
from kq_vision.photos.times import PhotoTime
from kq_vision.weigh.clues import DICE, keep_clear_digits, weigh
from kq_vision.weigh.handwriting import (
    NO_LABEL,
    Handwriting,
    Lesson,
    Portrait,
    guesses_of,
    shares_of,
    weigh_with_handwriting,
)
from kq_vision.weigh.odd_forms import OddForm, odd_forms, with_forms

# In place of an engine, for a sighting made from digits. Its chances need no weighing.
TYPED, MIGRATED = "typed", "migrated"
MAX_DIFFERENT_DIGITS = 4.5  # between two sheets of a game, beyond their doubts: mostly jokers
RIVAL_SHARE = 0.4  # of a cell's chance, for a digit that only another photo shows there


@lru_cache(maxsize=1024)  # an answer, a name or a hand makes new evidence of the same sighting
def _weighed(sighting: Sighting) -> Chances:
    return weigh(sighting.reading, {})


@dataclass(frozen=True, eq=False)
class SheetPhoto:
    """One sighting, with all that is known about it."""

    id: str
    digest: str  # of the photo's content
    source: Source
    time: PhotoTime | None
    sighting: Sighting
    engine: str = "network"  # what read it
    sheets_in_photo: int = 1  # 0 where that isn't known
    stored: bool = False  # it comes from the scorebook, which has its file's name but no path
    picture: bytes = b""  # of the field and its bars; only the scorebook has a kept one's
    answers: Answers = field(default_factory=dict)
    disputed: Mapping[int, int] = field(default_factory=dict)  # by cell, what another photo shows
    handwriting: Handwriting | None = None  # the known one that it is written in
    others: tuple[Integers, ...] = ()  # how often the game's other sheets hold each digit

    def answer(self, kind: str) -> str:
        """The value of its answer of this kind, or nothing."""
        return str(self.answers[kind].value) if kind in self.answers else ""

    @property
    def dropped(self) -> bool:
        return "dropped" in self.answers

    @property
    def taken(self) -> datetime | None:
        return self.time.taken if self.time else None

    @cached_property
    def answered_cells(self) -> dict[int, int]:
        return {cell: each.value for cell, each in self.answers.items() if isinstance(cell, int)}

    @cached_property
    def seen(self) -> Chances:
        """The cells' chances [36, 11], from the photo alone."""
        chances = self.sighting.reading.chances
        if self.engine in (TYPED, MIGRATED):
            return np.asarray(chances[:, :UNREADABLE] + chances[:, UNREADABLE:] * [*DICE, 0])
        return _weighed(self.sighting)

    @cached_property
    def telling_cell(self) -> int | None:
        """The cell whose answer best confirms the field's place, if that is in doubt.

        Where the other places are unknown, it is the contested cell of middling clarity: on the
        clearest some places agree, and the faintest are hard to read in any.
        """
        if self.sighting.candidates:
            return telling_cell(self.sighting)
        clarity = self.sighting.reading.chances[:, :EMPTY].max(axis=1)
        cells = sorted(np.flatnonzero(self.sighting.contested).tolist(), key=clarity.item)
        return cells[len(cells) // 2] if cells else None

    @cached_property
    def contested(self) -> Flags:
        """The cells that hang on the field's place. None do once an answer has confirmed it."""
        cell, seen = self.telling_cell, self.sighting
        if seen.candidates:  # `field_place` has weighed the answers
            return seen.contested
        if (
            cell is not None
            and self.answered_cells.get(cell) == seen.reading.chances[cell].argmax()
        ):
            return np.zeros_like(seen.contested)
        return seen.contested

    @cached_property
    def as_lesson(self) -> Lesson:
        """What the photo shows, with just the answers for labels."""
        reading = self.sighting.reading
        labels = np.full(len(reading.chances), NO_LABEL)
        for cell, value in self.answered_cells.items():
            if value != EMPTY:
                labels[cell] = value
        return Lesson(self.id, "", labels, reading.shapes, guesses_of(reading, self.seen, labels))

    @cached_property
    def forms(self) -> list[OddForm]:
        """The writer's odd forms that show on this sheet."""
        return odd_forms(
            self.as_lesson, self.handwriting.lessons if self.handwriting else (), self.others
        )

    @cached_property
    def chances(self) -> Chances:
        """The cells' chances [36, 11], with the answers, the known hand and the other photos."""
        reading, answered = self.sighting.reading, self.answered_cells
        chances = self.seen.copy()
        if answered and self.engine not in (TYPED, MIGRATED):
            chances = weigh(reading, answered)
        if self.handwriting:
            chances = keep_clear_digits(
                chances, weigh_with_handwriting(reading, answered, self.handwriting)
            )
        chances = with_forms(chances, self.forms)
        for cell, digit in self.disputed.items():
            chances[cell] *= 1 - RIVAL_SHARE
            chances[cell, digit] += RIVAL_SHARE
        for cell, value in answered.items():
            chances[cell] = np.arange(EMPTY + 1) == value
        return chances

    @cached_property
    def portrait(self) -> Portrait:
        reading = self.sighting.reading
        return Portrait.of(reading.shapes, shares_of(reading, self.seen))

    @cached_property
    def guesses(self) -> Integers:
        return np.asarray(self.chances.argmax(axis=1))

    @property
    def complete(self) -> bool:
        return bool((self.guesses != EMPTY).all())

    @cached_property
    def rough(self) -> Candidates:
        """Its few likeliest fillings, which are enough to sort it into a game."""
        return Candidates(self.chances, rough=True)


def as_text(name: str) -> str:
    """Decode a file's name. One from an old disk may not be UTF-8."""
    return decode_text(os.fsencode(name))


def file_label(photo: SheetPhoto) -> str:
    """The file's stem, numbered where it holds several sheets."""
    parts = [as_text(PurePath(photo.source.label).stem).strip() or photo.id]
    if photo.source.page:
        parts.append(str(photo.source.page))
    if photo.sheets_in_photo > 1:
        parts.append(str(photo.sighting.index + 1))
    return " ".join(parts)


def different_digits(sheets: Sequence[SheetPhoto]) -> Floats:
    """Count [n, n] by how many digits two sheets differ, beyond what their doubts explain."""
    digits = np.array([each.chances[:, :10] + each.chances[:, 10:] * DICE for each in sheets])
    counts, doubts = digits.sum(axis=1), (1 - digits.max(axis=2)).sum(axis=1)
    apart = np.array([np.abs(counts - own).sum(axis=1) for own in counts]) / 2
    return np.asarray(apart - np.add.outer(doubts, doubts))
