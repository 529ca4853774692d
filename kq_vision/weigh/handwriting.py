"""A known player's hand: whether a sheet is in it, and what it says about the sheet's cells.

Both work on the cells' `shapes`, unit vectors [m] that are close where two cells look alike.

Whose hand. Take from each shape what all writers' same digit has, and whiten what one writer varies
in. What is left, summed by digit, is a `Portrait`. Two portraits are compared digit by digit, and a
logistic regression turns their cosines into log odds.

Which digit. A cell's chance for a digit rises where it is more like the player's usual shape of
that digit than like everybody's. That shape is a mean, so one mistyped answer can't mislead.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from kq_vision.arrays import Chances, Flags, Floats, Integers, check_shapes
from kq_vision.digits.reader import EMPTY, Reading
from kq_vision.networks.handwriting_model import HandwritingModel, handwriting_model
from kq_vision.networks.models import SHIPPED
from kq_vision.weigh.clues import NO_RESEMBLANCE, Answers, Weights, weigh

NO_LABEL = -1
HALF_WEIGHT_SAMPLES = 2  # with so many of a digit, half of their mean is habit and half chance
ORDINARY_DOUBT = 0.05  # the chance of the true digit, from which a misreading is no surprise
FEWEST_TO_OUTVOTE = 3  # lessons; of two that differ, nobody knows which was wrongly named


class Portrait(NamedTuple):
    sums: Floats  # [10, m], by digit
    counts: Floats  # [10]

    @staticmethod
    def of(shapes: Floats, shares: Chances, model: HandwritingModel | None = None) -> "Portrait":
        """From shapes [n, m], and how far [n, 10] each is a sample of each digit."""
        model = model or handwriting_model()
        shares = (shares * shapes.any(axis=1, keepdims=True)).astype(np.float32)
        counts = shares.sum(axis=0)
        own = shares.T @ shapes.astype(np.float32) - counts[:, None] * model.means
        return Portrait((own[:, None] @ model.whitening)[:, 0], counts)

    @staticmethod
    def pooled(parts: Sequence["Portrait"]) -> "Portrait":
        return Portrait(*(np.sum(each, axis=0) for each in zip(*parts, strict=True)))

    def clues(self, other: "Portrait") -> Floats:
        """[3]: the weighted cosines' sum, the sum to expect if all were habit, and a constant."""
        ours, theirs = (each.counts / (each.counts + HALF_WEIGHT_SAMPLES) for each in (self, other))
        lengths = np.linalg.norm(self.sums, axis=1) * np.linalg.norm(other.sums, axis=1)
        cosines = (self.sums * other.sums).sum(axis=1) / (lengths + 1e-9)
        return np.array([cosines @ np.sqrt(ours * theirs), ours @ theirs, 1])

    def same_writer(self, other: "Portrait") -> float:
        """Log odds, against two different people."""
        return float(self.clues(other) @ handwriting_model().same_writer)


def shares_of(reading: Reading, seen: Chances) -> Chances:
    """[n, 10]: how far each cell is a sample of each digit. A scribble is none."""
    return np.asarray(seen[:, :EMPTY] * reading.chances[:, :EMPTY].sum(axis=1, keepdims=True))


def _legible(reading: Reading) -> Flags:
    return np.asarray((reading.chances[:, :EMPTY].sum(axis=1) > 0.5) & reading.shapes.any(axis=1))


def guesses_of(reading: Reading, seen: Chances, labels: Integers) -> Integers:
    """[n]: the digit that each legible cell is read as, and NO_LABEL for the others.

    Where the reading left room for the label, it is that: only a sure misreading is an odd form.
    """
    foreseen = (labels != NO_LABEL) & (seen[range(len(labels)), labels] > ORDINARY_DOUBT)
    guesses = np.where(foreseen, labels, seen[:, :EMPTY].argmax(axis=1))
    return np.where(_legible(reading), guesses, NO_LABEL)


def labels_of(reading: Reading, sure: Mapping[int, int]) -> Integers:
    """[n]: what a sheet teaches. `sure` gives, by cell, what was answered or needed no question.

    Not a scribble, nor a slip that was put right: their ink is no sample of the digit.
    """
    labels = np.full(len(reading.chances), NO_LABEL)
    legible = _legible(reading)
    for cell, value in sure.items():
        if value != EMPTY and legible[cell] and reading.chances[cell, value] > NO_RESEMBLANCE:
            labels[cell] = value
    return labels


@dataclass(frozen=True, eq=False)
class Lesson:
    """One sheet of a player."""

    sheet: str
    player: str
    labels: Integers  # [n]: 0..9 or NO_LABEL
    shapes: Floats  # [n, m]
    guesses: Integers | None = None  # [n]: as `guesses_of` gave them; None where nobody noted them

    def __post_init__(self) -> None:
        check_shapes(self, labels=(None,), shapes=(len(self.labels), None))

    @property
    def read(self) -> Integers:
        """[n]: what the photo alone showed: 0..9 or NO_LABEL."""
        return self.labels if self.guesses is None else self.guesses

    @cached_property
    def counts(self) -> Integers:
        """[10]: how often each digit was read."""
        return np.bincount(self.read[self.read != NO_LABEL], minlength=10)

    @property
    def shares(self) -> Chances:
        return np.asarray(self.labels[:, None] == np.arange(10), np.float32)

    @cached_property
    def portrait(self) -> Portrait:
        return Portrait.of(self.shapes, self.shares)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Handwriting:
    lessons: tuple[Lesson, ...]

    @cached_property
    def portrait(self) -> Portrait:
        return Portrait.pooled([lesson.portrait for lesson in self.lessons])

    def usual(self, model: HandwritingModel | None = None) -> Floats:
        """[10, m]: each digit's shape in this hand; with few samples, much like everybody's."""
        sums = sum(lesson.shares.T @ lesson.shapes.astype(np.float32) for lesson in self.lessons)
        return _unit(sums + HALF_WEIGHT_SAMPLES * (model or handwriting_model()).means)

    def clues(self, reading: Reading, model: HandwritingModel | None = None) -> Floats:
        """[n, 10, 4]: a cell's cosine to this hand's digit, and to everybody's; the reader's own
        log odds, which then count for more or less; and 1. Zeros for a cell without a shape."""
        everybody, shapes = (model or handwriting_model()).means, reading.shapes.astype(np.float32)
        cosines = [shapes @ usual.T for usual in (self.usual(model), _unit(everybody))]
        digits = reading.chances[:, :EMPTY] + 1e-9
        odds = np.log(digits / digits.max(axis=1, keepdims=True))
        found = np.stack([*cosines, odds, np.ones_like(odds)], axis=2)
        return np.asarray(found * np.any(shapes, axis=1, keepdims=True)[..., None])


@lru_cache(maxsize=256)  # the same hand again keeps all that was weighed with it
def handwriting_of(lessons: tuple[Lesson, ...]) -> Handwriting:
    """One player's. A sheet unlike all the others was wrongly named, and is left out."""
    if len(lessons) < FEWEST_TO_OUTVOTE:
        return Handwriting(lessons)
    sums, counts = Handwriting(lessons).portrait
    fitting = tuple(
        lesson
        for lesson in lessons
        for own in [lesson.portrait]
        if own.same_writer(Portrait(sums - own.sums, counts - own.counts)) > 0
    )
    return Handwriting(fitting if fitting[1:] else lessons)


def with_clues(reading: Reading, clues: Floats, weights: Floats) -> Reading:
    chances = reading.chances.copy()
    chances[:, :EMPTY] *= np.exp(clues @ weights)
    return replace(reading, chances=chances / chances.sum(axis=1, keepdims=True))


def weigh_with_handwriting(reading: Reading, answers: Answers, hand: Handwriting) -> Chances:
    """As `weigh`, for a sheet in a known hand. A shape is then usual if it is so for that hand."""
    helped = with_clues(reading, hand.clues(reading), np.array(handwriting_model().digits))
    return weigh(helped, answers, Weights.of(SHIPPED)._replace(usual=hand.usual()))
