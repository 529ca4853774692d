"""Notice *odd forms*: a digit that one person writes so that the reader takes it for another.

The reader is sure of such cells, so their chances don't give them away. The counts do: over a
player's sheets, one digit is too rare for the dice and another too common, or the game's other
sheets hold other counts. The cells that are read as the common digit are then split into two
clusters of shapes, and one answer says which cluster is which.

A form is never suspected just because the shapes fall into two clusters. One answer alone isn't
enough either, as it may only correct a slip of the pen.

Many arrays here are [10, 10], with one value for each possible form. The first index is the digit
that is *read*, and the second the *digit* that the writer meant.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kq_vision.arrays import Chances, Flags, Floats, Integers
from kq_vision.networks.handwriting_model import handwriting_model
from kq_vision.networks.run import softmax
from kq_vision.weigh.clues import DICE, GUESS_WEIGHT
from kq_vision.weigh.handwriting import NO_LABEL, Lesson

# The share of a digit's cells that an odd form makes the reader misread. These three values are
# taken to be equally likely.
MISREAD_SHARES = np.array([0.6, 0.8, 0.97])

# The evidence for a form, in log odds.
EVEN = 4.0  # With more evidence than this, the form is likelier than not.
# A form with more than this is acted on. Luck with the dice gives this much on fewer than one sheet
# in a hundred.
NOTICED = 7.0
EXAMPLE = 5.0  # For each cell that a person corrected from the one digit to the other.
MAX_EXAMPLES = 2  # No more than so many count, as they may all come from one blurred sheet.
# For each cell in which a person confirmed the digit that was read. It is multiplied by the share
# of such cells that would have the form.
DENIAL = -5.0
# For each cell that the form would explain, if another sheet of the game has more of the digit
# meant and fewer of the digit read.
EACH_MISSING = 2.5

# The distance between two sheets is the sum of the differences between their counts of each digit.
# Each joker or misreading adds 2 to it.
SHARED_THROWS = 6  # Sheets with different throws hardly ever come within this distance.
# The distance that may remain once a form is allowed for. It is stricter, as one of the ninety
# forms may fit by chance.
NEARLY_EQUAL = 3

# Splitting the cells into two clusters.
PARTIAL_SHARES = np.array([0.2, *MISREAD_SHARES])  # One form may be read as several digits.
# On simulated writers with an odd form, the chances fit best between 14 and 18.
SHARPNESS = 16.0  # Log odds for each unit of mean cosine.
# A cluster counts as having FEW_CELLS more members with the USUAL_COSINE, to steady a small one.
USUAL_COSINE = 0.2
FEW_CELLS = 1.5
ROUNDS = 4
SUSPECT_FLOOR = 0.3  # Until a person has answered, any cell has at least this chance of being odd.


class OddForm(NamedTuple):
    """A writer's way of writing `digit`, which the reader takes for the digit `read`."""

    read: int
    digit: int
    shares: Floats  # [n]: for each cell, the chance that a `read` there is this form
    example: int | None  # The cell to ask about, or None once a person has explained the form.


def _dice_odds(counts: Integers) -> Floats:
    """Give the log odds of each form [read, digit], from how often each digit was read [10]."""
    shares = MISREAD_SHARES[:, None, None]
    by_share = counts[:, None] * np.log1p(shares * DICE / DICE[:, None]) + counts * np.log(
        1 - shares
    )
    return np.asarray(np.logaddexp.reduce(by_share) - np.log(len(shares)))


def _missing(counts: Integers, others: Sequence[Integers]) -> Integers:
    """Count the cells that each form [read, digit] must change to match another sheet's counts.

    `counts` [10] are this sheet's digits, and `others` those of the game's other sheets. The result
    is -1 where the form would not make any other sheet share this sheet's throws, and 0 where
    another sheet shares them without it.
    """
    missing = np.full((10, 10), -1)
    refuted = np.zeros((10, 10), bool)
    for other in others:
        surplus = counts - other
        moved = np.minimum(surplus[:, None], -surplus).clip(0)
        apart = np.abs(surplus).sum()
        missing = np.maximum(missing, np.where(apart - 2 * moved <= NEARLY_EQUAL, moved, -1))
        refuted |= (moved == 0) & (apart <= SHARED_THROWS)
    return np.where(refuted, 0, missing)


def _labelled(sheets: Sequence[Lesson]) -> Integers:
    """Count the labelled cells by what was read and what the label says, [read, label]."""
    counts = np.zeros((10, 10), int)
    for sheet in sheets:
        both = (sheet.read != NO_LABEL) & (sheet.labels != NO_LABEL)
        np.add.at(counts, (sheet.read[both], sheet.labels[both]), 1)
    return counts


def _cosines(shapes: Floats, digit: int) -> Floats:
    """Compare shapes in what sets one way of writing this digit apart from another, [n, n]."""
    model = handwriting_model()
    whitened = (shapes - model.means[digit]) @ model.whitening[digit]
    whitened /= np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-9
    cosines = whitened @ whitened.T
    np.fill_diagonal(cosines, 0)
    return np.asarray(cosines)


def _likeness(cosines: Floats, members: Floats) -> Floats:
    """Give each cell's mean cosine to the other members of a cluster. `members` [n] are weights."""
    others = members.sum() - members
    return np.asarray((cosines @ members + FEW_CELLS * USUAL_COSINE) / (others + FEW_CELLS))


def _split(cosines: Floats, odd: Flags, plain: Flags, share: float) -> Floats:
    """Give each cell's chance [n] of belonging to the odd form's cluster.

    `odd` and `plain` flag the cells that are known to be in it and outside it, and `share` is the
    share of all cells that it is expected to have.
    """
    chances = np.select([odd, plain], [1, 0], share)
    # Start from the known cells alone, or the larger cluster would take the example over.
    members = odd.astype(float)
    for _ in range(ROUNDS):
        margin = _likeness(cosines, members) - _likeness(cosines, 1 - chances)
        odds = share / (1 - share) * np.exp(SHARPNESS * margin)
        members = chances = np.select([odd, plain], [1, 0], odds / (1 + odds))
    return chances


def _clearest(cosines: Floats, plain: Flags, share: float) -> Floats:
    """Rate how clearly each cell is in a cluster of this share, and unlike the `plain` cells."""
    nearest = -np.sort(-cosines, axis=1)[:, : max(round(share * len(cosines)) - 1, 1)]
    return np.asarray(nearest.mean(axis=1) - _likeness(cosines, plain + share * ~plain))


def _odd_share(counts: Integers, read: int, digit: int) -> float:
    """Estimate what share of the cells that are read as `read` have the form."""
    misread = PARTIAL_SHARES * DICE[digit]
    log_weights = counts[read] * np.log(DICE[read] + misread) - counts.sum() * misread
    return float(softmax(log_weights) @ (misread / (misread + DICE[read])))


def _confirmed(lesson: Lesson, read: int) -> Flags:
    """Among a lesson's cells that are read as `read`, flag those that a person confirmed.

    An old lesson doesn't record which cells were confirmed, so its labels have to do. But if it was
    made before the form was noticed, nearly all these cells are wrongly labelled `read`. So the
    labels count only if at most half of these cells have that label.
    """
    if lesson.confirmed is not None:
        return np.asarray(lesson.confirmed[lesson.read == read] == read)
    labelled = lesson.labels[lesson.read == read] == read
    return np.asarray(labelled & (2 * labelled.sum() <= len(labelled)))


def _form(sheets: Sequence[Lesson], read: int, digit: int, odds: float, missing: int) -> OddForm:
    """Work out which cells of the first sheet have the form, and which of them to ask about."""
    cells = np.flatnonzero(sheets[0].read == read)
    shapes = np.concatenate([sheet.shapes[sheet.read == read] for sheet in sheets])
    labels = np.concatenate([sheet.labels[sheet.read == read] for sheet in sheets])
    cosines = _cosines(shapes, read)
    odd = labels == digit
    plain = labels == read
    plain = np.concatenate(
        [plain[: len(cells)], *(_confirmed(lesson, read) for lesson in sheets[1:])]
    )
    share = _odd_share(np.sum([sheet.counts for sheet in sheets], axis=0), read, digit)
    shares = np.zeros(len(sheets[0].read))
    if odd.any():
        shares[cells] = _split(cosines, odd, plain, share)[: len(cells)] / (1 + np.exp(EVEN - odds))
        return OddForm(read, digit, shares, None)
    if missing > 1:
        share = missing / (len(cells) + 0.5)  # This stays below 1, as one may be a joker.
    unanswered = np.flatnonzero(labels[: len(cells)] == NO_LABEL)
    example = unanswered[_clearest(cosines, plain, share)[unanswered].argmax()]
    odd[example] = True
    split = _split(cosines, odd, plain, share)[: len(cells)]
    shares[cells] = (1 - GUESS_WEIGHT) * split.clip(SUSPECT_FLOOR)
    return OddForm(read, digit, shares, int(cells[example]))


def _odds(sheets: Sequence[Lesson]) -> Floats:
    """Give the log odds of each form [read, digit], from the dice and from corrected cells."""
    odds = _dice_odds(np.sum([sheet.counts for sheet in sheets], axis=0))
    odds += EXAMPLE * _labelled(sheets).clip(max=MAX_EXAMPLES)
    np.fill_diagonal(odds, -np.inf)
    return odds


def _likeliest(odds: Floats, examples: Integers) -> Iterator[tuple[int, int]]:
    """Yield the forms that have enough evidence, as the digit read and the digit meant.

    A form explains the counts of both its digits. So it rules out all other forms with the same
    digit read. It also rules out the forms with the same digit meant, unless `examples` [read,
    digit] counts a corrected cell for them.
    """
    odds = odds.copy()
    while odds.max() > NOTICED:
        read, digit = divmod(int(odds.argmax()), 10)
        yield read, digit
        odds[read] = odds[examples[:, digit] == 0, digit] = -np.inf


def known_forms(lessons: Sequence[Lesson]) -> set[tuple[int, int]]:
    """Find a player's forms that a person has confirmed, as the digit read and the digit meant."""
    if not lessons:
        return set()
    examples = _labelled(lessons)
    return {form for form in _likeliest(_odds(lessons), examples) if examples[form]}


def odd_forms(
    sheet: Lesson, lessons: Sequence[Lesson], others: Sequence[Integers] = ()
) -> list[OddForm]:
    """Find the odd forms on a sheet.

    `sheet` is given as a `Lesson` in which only the answered cells have labels. `lessons` are the
    lessons of its writer, and `others` has the counts [10] of each other sheet of the game.
    """
    sheets = [sheet, *lessons]
    odds = _odds(sheets)
    missing = _missing(sheet.counts, others)
    # Equal counts refute a suspicion. A single missing cell says nothing, as it may be a joker.
    game = np.select([missing == 0, missing > 1], [-np.inf, EACH_MISSING * missing], 0)
    answered = _labelled([sheet])
    examples = _labelled(sheets)
    denials = np.diag(answered)[:, None] * DICE / (DICE + DICE[:, None])
    suspected = odds + game + DENIAL * denials
    odds = np.where(examples > 0, odds + game.clip(0), suspected)
    return [
        _form(sheets, read, digit, odds[read, digit], missing[read, digit])
        for read, digit in _likeliest(odds, examples)
        if sheet.counts[read] > answered[read].sum() or answered[read, digit]
    ]


def with_forms(chances: Chances, forms: Sequence[OddForm]) -> Chances:
    """Move each form's share of the chances [n, 11] from the digit read to the digit meant.

    A form that is only suspected moves too little to change a clear digit.
    """
    chances = chances.copy()
    for form in forms:
        moved = form.shares * chances[:, form.read]
        chances[:, form.read] -= moved
        chances[:, form.digit] += moved
    return chances
