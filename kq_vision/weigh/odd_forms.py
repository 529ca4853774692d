"""Odd forms: a digit that one writer's way of writing makes the reader take for another.

The reader is sure of such cells, so no confidence shows them. The counts do: over a player's
sheets one digit is too rare for the dice and another too common, or the game's other sheets hold
other counts. The cells that are read as the common digit are then split into two clusters of
shapes, and one answer says which is which.
Two clusters alone raise no suspicion, and neither does one answer, which may mend a slip.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kq_vision.arrays import Chances, Flags, Floats, Integers
from kq_vision.networks.handwriting_model import handwriting_model
from kq_vision.networks.run import softmax
from kq_vision.weigh.clues import DICE, KEPT
from kq_vision.weigh.handwriting import NO_LABEL, Lesson

MISREAD_SHARES = np.array([0.6, 0.8, 0.97])  # of the digit's cells; each is as likely
# Log odds of the evidence for a form.
EVEN = 4.0  # from here on, it is likelier than not
NOTICED = 7.0  # the dice alone reach it on fewer than one sheet in a hundred
EXAMPLE, MAX_EXAMPLES = 5.0, 2  # for each cell of which a person said so; one sheet can be blurred
DENIAL = -5.0  # for a cell that a person found rightly read, times the form's share of such cells
EACH_MISSING = 2.5  # for each cell that another sheet of the game has as the other digit
# Sums of the differences between two sheets' counts, to which each joker or misreading adds 2.
SHARED_THROWS = 6  # sheets with their own throws hardly ever come so close
NEARLY_EQUAL = 3  # apart from a form; it is stricter, as one of ninety forms may fit by chance
# The split into two clusters.
PARTIAL_SHARES = np.array([0.2, *MISREAD_SHARES])  # one form may be read as several digits
SHARPNESS = 14.0  # log odds for each unit of mean cosine
USUAL_COSINE, FEW_CELLS = 0.2, 1.5  # a cluster counts as having so many more cells of this cosine
ROUNDS = 4
SUSPECT_FLOOR = 0.3  # until a person has spoken, either cluster may be the odd one


class OddForm(NamedTuple):
    """The writer's `digit`, which the reader takes for `read`."""

    read: int
    digit: int
    shares: Floats  # [n]: for each cell, the chance that a `read` there is this form
    example: int | None  # the cell to ask about; None once a person has said what the form is


def _dice_odds(counts: Integers) -> Floats:
    """[read, digit]: how much likelier the counts [10] are with such a form, as log odds."""
    shares = MISREAD_SHARES[:, None, None]
    each = counts[:, None] * np.log1p(shares * DICE / DICE[:, None]) + counts * np.log(1 - shares)
    return np.asarray(np.logaddexp.reduce(each) - np.log(len(shares)))


def _missing(counts: Integers, others: Sequence[Integers]) -> Integers:
    """[read, digit]: count the cells that another sheet has as `digit` in place of `read`.

    It is -1 where that would not make any of them share this sheet's throws.
    """
    missing, refuted = np.full((10, 10), -1), np.zeros((10, 10), bool)
    for other in others:
        surplus = counts - other
        moved, apart = np.minimum(surplus[:, None], -surplus).clip(0), np.abs(surplus).sum()
        missing = np.maximum(missing, np.where(apart - 2 * moved <= NEARLY_EQUAL, moved, -1))
        refuted |= (moved == 0) & (apart <= SHARED_THROWS)
    return np.where(refuted, 0, missing)


def _labelled(sheets: Sequence[Lesson]) -> Integers:
    """[read, label]: count the labelled cells."""
    counts = np.zeros((10, 10), int)
    for sheet in sheets:
        both = (sheet.read != NO_LABEL) & (sheet.labels != NO_LABEL)
        np.add.at(counts, (sheet.read[both], sheet.labels[both]), 1)
    return counts


def _cosines(shapes: Floats, digit: int) -> Floats:
    """[n, n]: how alike the shapes are in what sets one way of writing this digit from another."""
    model = handwriting_model()
    own = (shapes - model.means[digit]) @ model.whitening[digit]
    own /= np.linalg.norm(own, axis=1, keepdims=True) + 1e-9
    cosines = own @ own.T
    np.fill_diagonal(cosines, 0)
    return np.asarray(cosines)


def _likeness(cosines: Floats, members: Floats) -> Floats:
    """[n]: each cell's mean cosine to the other `members` [n] of a cluster."""
    others = members.sum() - members
    return np.asarray((cosines @ members + FEW_CELLS * USUAL_COSINE) / (others + FEW_CELLS))


def _split(cosines: Floats, odd: Flags, plain: Flags, share: float) -> Floats:
    """[n]: each cell's chance of being in the `odd` cells' cluster, which has about this share."""
    chances = np.select([odd, plain], [1, 0], share)
    members = odd.astype(float)  # at first, or the larger cluster would take the example over
    for _ in range(ROUNDS):
        margin = _likeness(cosines, members) - _likeness(cosines, 1 - chances)
        odds = share / (1 - share) * np.exp(SHARPNESS * margin)
        members = chances = np.select([odd, plain], [1, 0], odds / (1 + odds))
    return chances


def _clearest(cosines: Floats, plain: Flags, share: float) -> Floats:
    """[n]: how clearly each cell is in a cluster of this share, and unlike the `plain` ones."""
    nearest = -np.sort(-cosines, axis=1)[:, : max(round(share * len(cosines)) - 1, 1)]
    return np.asarray(nearest.mean(axis=1) - _likeness(cosines, plain + share * ~plain))


def _odd_share(counts: Integers, read: int, digit: int) -> float:
    """The share of the cells read so that have the form, by how many too many there are."""
    misread = PARTIAL_SHARES * DICE[digit]
    log_weights = counts[read] * np.log(DICE[read] + misread) - counts.sum() * misread
    return float(softmax(log_weights) @ (misread / (misread + DICE[read])))


def _confirmed(lesson: Lesson, read: int) -> Flags:
    """Flag the cells read so of which a person said that this is right.

    A lesson from before the form was noticed has that label nearly everywhere, and wrongly.
    """
    labelled = lesson.labels[lesson.read == read] == read
    return np.asarray(labelled & (2 * labelled.sum() <= len(labelled)))


def _form(sheets: Sequence[Lesson], read: int, digit: int, odds: float, missing: int) -> OddForm:
    """Find which cells of the first sheet have the form."""
    cells = np.flatnonzero(sheets[0].read == read)
    shapes = np.concatenate([each.shapes[each.read == read] for each in sheets])
    labels = np.concatenate([each.labels[each.read == read] for each in sheets])
    cosines, odd, plain = _cosines(shapes, read), labels == digit, labels == read
    plain = np.concatenate([plain[: len(cells)], *(_confirmed(e, read) for e in sheets[1:])])
    share = _odd_share(np.sum([each.counts for each in sheets], axis=0), read, digit)
    shares = np.zeros(len(sheets[0].read))
    if odd.any():
        shares[cells] = _split(cosines, odd, plain, share)[: len(cells)] / (1 + np.exp(EVEN - odds))
        return OddForm(read, digit, shares, None)
    if missing > 1:
        share = missing / (len(cells) + 0.5)  # below 1, as a joker may be among them
    unanswered = np.flatnonzero(labels[: len(cells)] == NO_LABEL)
    example = unanswered[_clearest(cosines, plain, share)[unanswered].argmax()]
    odd[example] = True
    split = _split(cosines, odd, plain, share)[: len(cells)]
    shares[cells] = (1 - KEPT) * split.clip(SUSPECT_FLOOR)
    return OddForm(read, digit, shares, int(cells[example]))


def _odds(sheets: Sequence[Lesson]) -> Floats:
    """[read, digit]: the log odds for each form, by the dice and by the cells labelled so."""
    odds = _dice_odds(np.sum([each.counts for each in sheets], axis=0))
    odds += EXAMPLE * _labelled(sheets).clip(max=MAX_EXAMPLES)
    np.fill_diagonal(odds, -np.inf)
    return odds


def _likeliest(odds: Floats, examples: Integers) -> Iterator[tuple[int, int]]:
    """Pick the forms that are noticed. One explains its digits' counts, but no other examples."""
    odds = odds.copy()
    while odds.max() > NOTICED:
        read, digit = divmod(int(odds.argmax()), 10)
        yield read, digit
        odds[read] = odds[examples[:, digit] == 0, digit] = -np.inf


def known_forms(lessons: Sequence[Lesson]) -> set[tuple[int, int]]:
    """Find a player's forms of which a lesson holds an example, each as `read` and `digit`."""
    if not lessons:
        return set()
    examples = _labelled(lessons)
    return {form for form in _likeliest(_odds(lessons), examples) if examples[form]}


def odd_forms(
    sheet: Lesson, lessons: Sequence[Lesson], others: Sequence[Integers] = ()
) -> list[OddForm]:
    """Find the odd forms on a sheet, whose labels are just its answers.

    `lessons` are its writer's, and `others` the counts [10] of the game's other sheets.
    """
    sheets = [sheet, *lessons]
    odds, missing = _odds(sheets), _missing(sheet.counts, others)
    # Equal counts refute a suspicion. A single missing cell says nothing, as it may be a joker.
    game = np.select([missing == 0, missing > 1], [-np.inf, EACH_MISSING * missing], 0)
    answered, examples = _labelled([sheet]), _labelled(sheets)
    denials = np.diag(answered)[:, None] * DICE / (DICE + DICE[:, None])
    suspected = odds + game + DENIAL * denials
    odds = np.where(examples > 0, odds + game.clip(0), suspected)
    return [
        _form(sheets, read, digit, odds[read, digit], missing[read, digit])
        for read, digit in _likeliest(odds, examples)
        if sheet.counts[read] > answered[read].sum() or answered[read, digit]
    ]


def with_forms(chances: Chances, forms: Sequence[OddForm]) -> Chances:
    """[n, 11]: move each form's share of the chances. A suspected one changes no clear digit."""
    chances = chances.copy()
    for form in forms:
        moved = form.shares * chances[:, form.read]
        chances[:, form.read] -= moved
        chances[:, form.digit] += moved
    return chances
