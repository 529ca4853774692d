"""Use a player's learned handwriting: to tell whose sheet it is, and to read its cells better.

Both work on the cells' shapes, which are unit vectors [m] that are close where two cells look
alike. What is learned from one sheet is a `Lesson`, and a player's lessons are their `Handwriting`.

Whose sheet is it? From each shape, take away what that digit has in common for all writers, and
even out the directions in which one writer varies. What is left, summed by digit, is a `Portrait`.
Two portraits are compared digit by digit, and a logistic regression turns their cosines into log
odds.

Which digit is it? A cell's chance for a digit rises if the cell is more like the player's samples
of that digit than like everybody's. The cell is compared with the samples' mean, which one mistyped
answer hardly moves. The cell is also compared with the nearest samples, because many people write
a digit in two ways, and the mean is like neither way.

Most samples were never checked by a person, and some may be wrong: 5s that were taken for 3s teach
that more 5s are 3s. So the handwriting settles a doubtful cell only if *trusted* samples point to
the same digit. A sample is trusted if a person confirmed it, or if another player's sheet with the
same throws holds its digit just as often.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from kq_vision.arrays import Chances, Flags, Floats, Integers, check_shapes
from kq_vision.digits.reader import EMPTY, Reading
from kq_vision.networks.handwriting_model import HandwritingModel, handwriting_model
from kq_vision.networks.models import SHIPPED
from kq_vision.weigh.clues import (
    GUESS_WEIGHT,
    NO_RESEMBLANCE,
    CellAnswers,
    Weights,
    keep_clear_digits,
    weigh,
)
from kq_vision.weigh.questions import doubtful_cells

NO_LABEL = -1
HALF_WEIGHT_SAMPLES = 2  # With so many samples of a digit, their mean is trusted by half.
# The higher this is, the more the nearest sample alone decides how close a cell is to a digit. On
# held-out writers, values from 8 to 16 read equally well.
NEAREST_SHARPNESS = 12
ORDINARY_DOUBT = 0.05  # If the true digit had a higher chance, misreading it was no surprise.
# A player needs so many lessons before one can be dropped as somebody else's. If just two lessons
# differ, nobody knows which sheet was given the wrong name.
FEWEST_TO_OUTVOTE = 3
# A handwriting has been checked once a person has confirmed samples of so many different digits.
# Nearly every full sheet holds at least seven, and a scribble or two may teach nothing.
FEWEST_CHECKED_DIGITS = 5


class Portrait(NamedTuple):
    """What sets one writer's digits apart from everybody's."""

    sums: Floats  # [10, m]: for each digit, the sum of its samples' whitened shapes
    counts: Floats  # [10]: the number of samples of each digit

    @staticmethod
    def of(shapes: Floats, shares: Chances, model: HandwritingModel | None = None) -> "Portrait":
        """Make a portrait from shapes [n, m], and each one's share [n, 10] in each digit."""
        model = model or handwriting_model()
        shares = (shares * shapes.any(axis=1, keepdims=True)).astype(np.float32)
        counts = shares.sum(axis=0)
        personal = shares.T @ shapes.astype(np.float32) - counts[:, None] * model.means
        return Portrait((personal[:, None] @ model.whitening)[:, 0], counts)

    @staticmethod
    def pooled(parts: Sequence["Portrait"]) -> "Portrait":
        """Combine several portraits of one writer."""
        return Portrait(*(np.sum(arrays, axis=0) for arrays in zip(*parts, strict=True)))

    def clues(self, other: "Portrait") -> Floats:
        """Compute the three inputs of the regression that compares two portraits.

        They are the weighted sum of the digits' cosines, the sum to expect if one writer made both,
        and a constant.
        """
        ours, theirs = (
            portrait.counts / (portrait.counts + HALF_WEIGHT_SAMPLES) for portrait in (self, other)
        )
        lengths = np.linalg.norm(self.sums, axis=1) * np.linalg.norm(other.sums, axis=1)
        cosines = (self.sums * other.sums).sum(axis=1) / (lengths + 1e-9)
        return np.array([cosines @ np.sqrt(ours * theirs), ours @ theirs, 1])

    def same_writer(self, other: "Portrait") -> float:
        """Give the log odds that one person wrote both portraits, and not two people."""
        return float(self.clues(other) @ handwriting_model().same_writer)


def shares_of(reading: Reading, seen: Chances) -> Chances:
    """Give the weight with which each cell counts as a sample of each digit, [n, 10].

    `seen` has the cells' weighed chances. A scribble gets almost no weight for any digit.
    """
    return np.asarray(seen[:, :EMPTY] * reading.chances[:, :EMPTY].sum(axis=1, keepdims=True))


def _legible(reading: Reading) -> Flags:
    """Flag the cells that hold a single digit and have a shape."""
    return np.asarray((reading.chances[:, :EMPTY].sum(axis=1) > 0.5) & reading.shapes.any(axis=1))


def guesses_of(reading: Reading, seen: Chances, labels: Integers) -> Integers:
    """Give the digit that each legible cell is read as, and NO_LABEL for the other cells.

    `labels` are the cells' true digits, from `labels_of`. If the weighed chances in `seen` give a
    cell's label more than ORDINARY_DOUBT, the guess is that label. So a guess differs from its
    label only after a confident misreading, which is the sign of an odd form.
    """
    foreseen = (labels != NO_LABEL) & (seen[range(len(labels)), labels] > ORDINARY_DOUBT)
    guesses = np.where(foreseen, labels, seen[:, :EMPTY].argmax(axis=1))
    return np.where(_legible(reading), guesses, NO_LABEL)


def labels_of(reading: Reading, sure: Mapping[int, int]) -> Integers:
    """Give the digit that each cell teaches, or NO_LABEL.

    `sure` has the digits that were answered or needed no question, by cell. A scribble or a
    corrected slip of the pen teaches nothing, as its ink is no sample of the digit.
    """
    labels = np.full(len(reading.chances), NO_LABEL)
    legible = _legible(reading)
    for cell, value in sure.items():
        if value != EMPTY and legible[cell] and reading.chances[cell, value] > NO_RESEMBLANCE:
            labels[cell] = value
    return labels


@dataclass(frozen=True, eq=False)
class Lesson:
    """The samples of a player's handwriting from one sheet."""

    sheet: str
    player: str
    labels: Integers  # [n]: each cell's true digit, or NO_LABEL
    shapes: Floats  # [n, m]
    guesses: Integers | None = None  # [n], from `guesses_of`; None if they weren't stored
    # [n]: the label of each cell that a person answered, else NO_LABEL; None if that wasn't stored.
    confirmed: Integers | None = None
    # [n]: likewise for each cell whose digit another sheet of the game holds just as often.
    cross_checked: Integers | None = None

    def __post_init__(self) -> None:
        check_shapes(self, labels=(None,), shapes=(len(self.labels), None))

    @property
    def read(self) -> Integers:
        """The digit that the photo alone showed in each cell, or NO_LABEL."""
        return self.labels if self.guesses is None else self.guesses

    @property
    def trusted(self) -> Integers:
        """The labels that rest on more than the scanner's reading, and NO_LABEL elsewhere."""
        grids = [grid for grid in (self.confirmed, self.cross_checked) if grid is not None]
        return np.asarray(np.max([np.full_like(self.labels, NO_LABEL), *grids], axis=0))

    @property
    def counts(self) -> Integers:
        """How often each digit was read, [10]."""
        return np.bincount(self.read[self.read != NO_LABEL], minlength=10)

    @property
    def shares(self) -> Chances:
        """The labels as one-hot rows, [n, 10]. A cell without a label has a row of zeros."""
        return np.asarray(self.labels[:, None] == np.arange(10), np.float32)

    # Cached, as it takes 0.1 ms and every sheet is compared with every lesson several times.
    @cached_property
    def portrait(self) -> Portrait:
        """The portrait of the labelled cells."""
        return Portrait.of(self.shapes, self.shares)


def _digits_among(grids: Iterable[Integers]) -> set[int]:
    """Find the digits that occur in any of these grids of labels."""
    return {digit for grid in grids for digit in grid.tolist()} - {NO_LABEL}


def is_checked(lessons: Sequence[Lesson]) -> bool:
    """Tell whether a person has confirmed samples of most digits in one player's lessons."""
    confirmed = [lesson.confirmed for lesson in lessons if lesson.confirmed is not None]
    return len(_digits_among(confirmed)) >= FEWEST_CHECKED_DIGITS


def _unit(vectors: Floats) -> Floats:
    """Scale each row to length 1."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Handwriting:
    """One player's handwriting, as learned from their sheets."""

    lessons: tuple[Lesson, ...]

    @cached_property
    def portrait(self) -> Portrait:
        """The portrait of all the lessons together."""
        return Portrait.pooled([lesson.portrait for lesson in self.lessons])

    def trusted_reading(self, shapes: Floats) -> Integers:
        """Read each of the shapes [n, m] by just the trusted samples.

        The result for a shape is the digit that `closeness` picks. The result is NO_LABEL if that
        digit, or the digit with the most similar `usual` shape, has no trusted sample.
        """
        lessons = tuple(replace(lesson, labels=lesson.trusted) for lesson in self.lessons)
        trusted = Handwriting(lessons)
        by_nearest = trusted.closeness(shapes).argmax(axis=1)
        by_usual = (shapes @ trusted.usual().T).argmax(axis=1)
        sampled = list(_digits_among(lesson.labels for lesson in lessons))
        is_sampled = np.isin(by_nearest, sampled) & np.isin(by_usual, sampled)
        return np.where(is_sampled, by_nearest, NO_LABEL)

    def usual(self, model: HandwritingModel | None = None) -> Floats:
        """Give the player's usual shape of each digit, [10, m].

        With few samples of a digit, its shape stays close to everybody's.
        """
        sums = sum(lesson.shares.T @ lesson.shapes.astype(np.float32) for lesson in self.lessons)
        return _unit(sums + HALF_WEIGHT_SAMPLES * (model or handwriting_model()).means)

    def closeness(self, shapes: Floats, model: HandwritingModel | None = None) -> Floats:
        """Measure how close each shape [n, m] is to the player's samples of each digit, [n, 10].

        This is an average of the cosines, in which the nearest samples count most. Everybody's mean
        shape counts as one more sample, so a digit that the player hasn't written has a value too.
        """
        everybody = (model or handwriting_model()).means
        samples = np.vstack([everybody, *(lesson.shapes for lesson in self.lessons)])
        shares = np.vstack([np.eye(10), *(lesson.shares for lesson in self.lessons)])
        weights = np.exp(NEAREST_SHARPNESS * (shapes @ samples.T))
        return np.asarray(np.log(weights @ shares / shares.sum(axis=0)) / NEAREST_SHARPNESS)

    def clues(self, reading: Reading, model: HandwritingModel | None = None) -> Floats:
        """Compute the inputs [n, 10, 5] of the regression that reads cells in this handwriting.

        For each cell and digit, they are the cosine to the player's usual shape, the cosine to
        everybody's, the `closeness`, the reader's log odds, and a constant. They are all 0 for a
        cell without a shape.
        """
        everybody = (model or handwriting_model()).means
        shapes = reading.shapes.astype(np.float32)
        cosines = [shapes @ usual.T for usual in (self.usual(model), _unit(everybody))]
        digits = reading.chances[:, :EMPTY] + 1e-9
        odds = np.log(digits / digits.max(axis=1, keepdims=True))
        inputs = np.stack(
            [*cosines, self.closeness(shapes, model), odds, np.ones_like(odds)], axis=2
        )
        return np.asarray(inputs * np.any(shapes, axis=1, keepdims=True)[..., None])


# Cached, as every sheet is compared with every player. Returning the same object also lets a sheet
# reuse the chances that it has cached for this handwriting.
@lru_cache(maxsize=256)
def handwriting_of(lessons: tuple[Lesson, ...]) -> Handwriting:
    """Build a handwriting from one player's lessons.

    A lesson that is unlike all the others comes from a wrongly named sheet, and is left out.
    """
    if len(lessons) < FEWEST_TO_OUTVOTE:
        return Handwriting(lessons)
    sums, counts = Handwriting(lessons).portrait
    fitting = []
    for lesson in lessons:
        others = Portrait(sums - lesson.portrait.sums, counts - lesson.portrait.counts)
        if lesson.portrait.same_writer(others) > 0:
            fitting.append(lesson)
    return Handwriting(tuple(fitting) if len(fitting) > 1 else lessons)


def with_clues(reading: Reading, clues: Floats, weights: Floats) -> Reading:
    """Adjust a reading's chances by the result of `Handwriting.clues` and its fitted weights."""
    chances = reading.chances.copy()
    chances[:, :EMPTY] *= np.exp(clues @ weights)
    return replace(reading, chances=chances / chances.sum(axis=1, keepdims=True))


def weigh_with_handwriting(
    reading: Reading, answers: CellAnswers, handwriting: Handwriting
) -> Chances:
    """Weigh a sheet as `weigh` does, but with its player's shapes in place of everybody's."""
    adjusted = with_clues(reading, handwriting.clues(reading), np.array(handwriting_model().digits))
    return weigh(adjusted, answers, Weights.of(SHIPPED)._replace(usual=handwriting.usual()))


def _mixed_keeping_guess(alone: Chances, helped: Chances) -> Chances:
    """Mix a cell's chances [11] without the handwriting (`alone`) and with it (`helped`).

    The two favour different digits. Both digits stay likely, and the digit that `alone` favours
    remains the guess.
    """
    mixed = GUESS_WEIGHT * alone + (1 - GUESS_WEIGHT) * helped
    rivals = [alone.argmax(), helped.argmax()]
    if mixed.argmax() != alone.argmax():
        mixed[rivals] = mixed[rivals].sum() * np.array([GUESS_WEIGHT, 1 - GUESS_WEIGHT])
    return np.asarray(mixed)


def with_handwriting(
    alone: Chances, reading: Reading, answers: CellAnswers, handwriting: Handwriting
) -> Chances:
    """Improve a sheet's chances [n, 11] with its player's handwriting.

    `alone` has the sheet's chances without any handwriting. The handwriting may call any cell into
    doubt. It may overturn or firm up a doubtful cell only if the cell looks most like the trusted
    samples of that very digit.
    """
    helped = keep_clear_digits(alone, weigh_with_handwriting(reading, answers, handwriting))
    by_trusted_samples = handwriting.trusted_reading(reading.shapes)
    for cell in doubtful_cells(alone):
        digit = helped[cell].argmax()
        if digit == by_trusted_samples[cell]:
            continue
        if digit != alone[cell].argmax():
            helped[cell] = _mixed_keeping_guess(alone[cell], helped[cell])
        elif helped[cell, digit] > alone[cell, digit]:
            helped[cell] = alone[cell]
    return helped


def least_usual_cells(reading: Reading, seen: Chances) -> list[int]:
    """Pick, for each digit on a sheet, the cell that is least like how most people write it.

    `seen` [n, 11] has the cells' weighed chances. The cells come in the order of their digits.
    """
    guesses = np.where(_legible(reading), seen[:, :EMPTY].argmax(axis=1), NO_LABEL)
    picked = []
    for digit, usual_shape in enumerate(handwriting_model().means):
        cells = np.flatnonzero(guesses == digit)
        if len(cells):
            picked.append(int(cells[(reading.shapes[cells] @ usual_shape).argmin()]))
    return picked
