"""One photo of one sheet: what was read in it, where it is from, and what a person said of it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import PurePath

import numpy as np

from kq_rules.house_rules import decode_text
from kq_vision.arrays import Chances, Flags, Integers
from kq_vision.digits.candidates import settle_position, telling_cell
from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.digits.sighting import Sighting
from kq_vision.games.answers import Answers
from kq_vision.games.throws import Fillings
from kq_vision.photos.sources import Source
from kq_vision.photos.times import PhotoTime
from kq_vision.weigh.clues import DICE, weigh
from kq_vision.weigh.handwriting import (
    NO_LABEL,
    Handwriting,
    Lesson,
    Portrait,
    guesses_of,
    shares_of,
    with_handwriting,
)
from kq_vision.weigh.odd_forms import OddForm, odd_forms, with_forms

# These stand in for an engine's name where a sighting was made from digits and not from a photo:
# a person typed them, or an old scorebook held them. Their chances need no weighing.
TYPED = "typed"
MIGRATED = "migrated"
# The share of a cell's chance that goes to a digit which only another photo shows there. It is
# below a half, so the cell keeps its digit and is asked about.
RIVAL_SHARE = 0.4


# A `SheetPhoto` is copied whenever it gets an answer or a handwriting, and each copy would weigh
# the same sighting again, at about 2 ms a time.
@lru_cache(maxsize=1024)
def _weigh_alone(sighting: Sighting) -> Chances:
    return weigh(sighting.reading, {})


@dataclass(frozen=True, eq=False)
class SheetPhoto:
    """One sheet as one photo shows it, with the photo's source, its time and a person's answers.

    A photo of a table with four sheets gives four of these. The last three fields are filled in
    later, as the sheet's other photos, its writer and its game become known.
    """

    id: str
    digest: str  # of the photo's content
    source: Source
    time: PhotoTime | None
    sighting: Sighting
    engine: str = "network"  # the digit reader that read it, or `TYPED` or `MIGRATED`
    sheets_in_photo: int = 1  # 0 if that isn't known
    # True if it was loaded from the scorebook, which keeps the file's name but not its folder.
    stored: bool = False
    # A picture of the field and its bars. It is empty for a `stored` photo, whose picture stays in
    # the scorebook.
    picture: bytes = b""
    answers: Answers = field(default_factory=dict)
    # For each cell on which the sheet's photos disagree, the digit that another photo shows.
    disputed: Mapping[int, int] = field(default_factory=dict)
    handwriting: Handwriting | None = None  # The known handwriting in which the sheet is written.
    others: tuple[Integers, ...] = ()  # for each other sheet of the game, its digits' counts [10]

    def answer(self, kind: str) -> str:
        """Return the value of the answer of this kind, or an empty string if there is none."""
        return str(self.answers[kind].value) if kind in self.answers else ""

    @property
    def dropped(self) -> bool:
        """Whether a person said that the sheet is to be left out of the ranking."""
        return "dropped" in self.answers

    @property
    def taken(self) -> datetime | None:
        """When the photo was taken, if that is known."""
        return self.time.taken if self.time else None

    @cached_property
    def answered_cells(self) -> dict[int, int]:
        """The digit, or `EMPTY`, that a person gave for each cell that they answered."""
        answers = self.answers.items()
        return {topic: answer.value for topic, answer in answers if isinstance(topic, int)}

    @property
    def disputed_answers(self) -> set[int]:
        """The answered cells in which one of the sheet's photos shows another digit."""
        return self.disputed.keys() & self.answered_cells.keys()

    def with_rivals(self, chances: Chances, cells: Iterable[int]) -> Chances:
        """Give the rival digit in each of these disputed cells a share of the chances [36, 11]."""
        chances = chances.copy()
        for cell in cells:
            chances[cell] *= 1 - RIVAL_SHARE
            chances[cell, self.disputed[cell]] += RIVAL_SHARE
        return chances

    @cached_property
    def seen(self) -> Chances:
        """The cells' chances [36, 11] from this photo alone, without answers or learning."""
        chances = self.sighting.reading.chances
        if self.engine in (TYPED, MIGRATED):
            return np.asarray(chances[:, :UNREADABLE] + chances[:, UNREADABLE:] * [*DICE, 0])
        return _weigh_alone(self.sighting)

    @cached_property
    def telling_cell(self) -> int | None:
        """The cell whose answer best confirms the field's position, if that is in doubt.

        A sighting may have contested cells without listing its candidate positions. Then this is
        the contested cell of middling clarity. The clearest cells read the same in several
        positions, and the faintest are hard to read in any.
        """
        if self.sighting.candidates:
            return telling_cell(self.sighting)
        clarity = self.sighting.reading.chances[:, :EMPTY].max(axis=1)
        cells = sorted(np.flatnonzero(self.sighting.contested).tolist(), key=clarity.item)
        return cells[len(cells) // 2] if cells else None

    @cached_property
    def contested(self) -> Flags:
        """Flags [36] for the cells that would differ if the field had another position.

        All flags are false once a person's answer for the `telling_cell` has confirmed the
        position.
        """
        sighting = self.sighting
        if sighting.candidates:  # `with_position_confirmed` has already weighed the answers
            return sighting.contested
        cell = self.telling_cell
        if cell is None or self.answered_cells.get(cell) != sighting.reading.chances[cell].argmax():
            return sighting.contested
        return np.zeros_like(sighting.contested)

    def with_position_confirmed(
        self, answers: Mapping[int, int], log_odds: Sequence[float] | None = None
    ) -> "SheetPhoto":
        """Weigh the field's candidate positions again, to confirm the position that was read.

        `answers` are digits by cell, and `log_odds` holds further evidence for each candidate.
        If the position that was read is still the likeliest, the result has the new chances, which
        may end the doubt. If another candidate wins, the photo is returned unchanged. Answers and
        pictures are tied to the position that was read, so only a person's change moves the field.
        """
        settled = settle_position(self.sighting, answers, log_odds)
        has_moved = not np.array_equal(settled.crossings, self.sighting.crossings)
        return self if has_moved else replace(self, sighting=settled)

    @cached_property
    def as_lesson(self) -> Lesson:
        """The sheet as a handwriting sample in which only the answered cells have a label."""
        reading = self.sighting.reading
        labels = np.full(len(reading.chances), NO_LABEL)
        for cell, value in self.answered_cells.items():
            if value != EMPTY:
                labels[cell] = value
        return Lesson(self.id, "", labels, reading.shapes, guesses_of(reading, self.seen, labels))

    @cached_property
    def forms(self) -> list[OddForm]:
        """The writer's odd forms that show on this sheet, such as a 7 that is read as a 4."""
        lessons = self.handwriting.lessons if self.handwriting else ()
        return odd_forms(self.as_lesson, lessons, self.others)

    @cached_property
    def chances(self) -> Chances:
        """The cells' chances [36, 11], with the answers, the handwriting and the other photos."""
        reading = self.sighting.reading
        answered = self.answered_cells
        chances = self.seen.copy()
        if answered and self.engine not in (TYPED, MIGRATED):
            chances = weigh(reading, answered)
        if self.handwriting:
            chances = with_handwriting(chances, reading, answered, self.handwriting)
        chances = self.with_rivals(with_forms(chances, self.forms), self.disputed)
        for cell, value in answered.items():
            chances[cell] = np.arange(EMPTY + 1) == value
        return chances

    @cached_property
    def portrait(self) -> Portrait:
        """What is particular about the writing on this sheet, for telling who wrote it."""
        reading = self.sighting.reading
        return Portrait.of(reading.shapes, shares_of(reading, self.seen))

    @cached_property
    def guesses(self) -> Integers:
        """The likeliest digit [36] of each cell, or `EMPTY`."""
        return np.asarray(self.chances.argmax(axis=1))

    @property
    def complete(self) -> bool:
        """Whether every cell holds a digit."""
        return bool((self.guesses != EMPTY).all())

    @cached_property
    def rough_fillings(self) -> Fillings:
        """The sheet's few likeliest fillings, which are enough to sort it into a game."""
        return Fillings(self.chances, rough=True)


def as_text(name: str) -> str:
    """Decode a file's name. A name from an old disk may not be UTF-8."""
    return decode_text(os.fsencode(name))


def file_label(sheet_photo: SheetPhoto) -> str:
    """Label a sheet with its file's stem, and with a number if the file holds several sheets."""
    parts = [as_text(PurePath(sheet_photo.source.label).stem).strip() or sheet_photo.id]
    if sheet_photo.source.page:
        parts.append(str(sheet_photo.source.page))
    if sheet_photo.sheets_in_photo > 1:
        parts.append(str(sheet_photo.sighting.index + 1))
    return " ".join(parts)
