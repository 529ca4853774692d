"""Sheets that share their throws recognise and correct each other.

The model. The unknown is a game's `throws`, int [10]: how often each digit came up, jokers being
the rest of the 36. Its prior is the dice's multinomial. A sheet holds those digits in any order,
any digit for each joker, and now and then a slip of the pen. So only its `counts`, int [10], say
anything about the throws, and the sheets are independent once the throws are given.

The method. A sheet's doubts become its `Fillings`, the likeliest ways to fill all its cells. The
likely throws are found by local search, and every sum runs over all throws that were tried. The sum
over all throws and fillings is the evidence that the sheets share their throws. Leaving one sheet's
fillings out of the sum gives each of those fillings a new weight, and so gives that sheet's new
chances.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kq_rules.dice import JOKER_CHANCE, THROW_CHANCES
from kq_rules.sheet import CELLS
from kq_vision.arrays import Chances, Floats, Integers
from kq_vision.networks.run import softmax
from kq_vision.weigh.clues import DICE, keep_clear_digits

SLIP_CHANCE = 0.0015  # for each cell: one sheet in twenty holds a wrongly noted throw
# A rough search is quicker, for sorting many sheets into games. It allows for more slips instead.
ROUGH_FILLINGS = 40
ROUGH_SLIP_CHANCE = 0.003
# A filling is dropped if its chance is below this share of the likeliest filling's. The other
# sheets couldn't make so faint a filling likely.
FAINTEST = 2e-5
MAX_FILLINGS = 1000  # for each sheet: enough for three covered cells
SEARCH_WIDTH = 3  # the likeliest throws, whose neighbours the next round tries
SEARCH_ROUNDS = 5
# Two sheets that share their throws differ by at most so many digits, apart from cells that may be
# misread. Jokers cause most of the difference.
MAX_DIFFERENT_DIGITS = 4.5

_LOG_FACTORIAL = np.concatenate([[0], np.log(np.arange(1, 2 * CELLS + 1)).cumsum()])
# These tables are indexed by how often a digit was thrown, and how often it is on the sheet.
_THROWN, _WRITTEN = np.indices((CELLS + 1, CELLS + 1))
_MISSING, _EXTRA = (_THROWN - _WRITTEN).clip(0), (_WRITTEN - _THROWN).clip(0)
_LOG_WAYS = (
    _MISSING * np.log(_THROWN.clip(1)) - _EXTRA * np.log(10) - _LOG_FACTORIAL[_MISSING + _EXTRA]
)
_AS_NUMBER = (CELLS + 1) ** np.arange(10, dtype=np.int64)  # makes one number of ten counts
_ONE = np.vstack([np.zeros(10, int), np.eye(10, dtype=int)])
_STEPS = np.vstack([_ONE, -_ONE[1:]])  # a throw becomes a joker, or a joker a throw
_MOVES = (_ONE[:, None] - _ONE).reshape(-1, 10)  # the same, or one throw becomes another


class CrossCheck(NamedTuple):
    """What weighing a game's sheets together gave."""

    chances: list[Chances]  # for each sheet, [36, 11]
    throws: Integers  # [10]: how often each digit was most likely thrown


def count_digits(digits: Integers) -> Integers:
    """Count each digit: int [..., 36] to [..., 10]."""
    return np.asarray((digits[..., None] == np.arange(10)).sum(axis=-2))


def digit_chances(chances: Chances) -> Chances:
    """Turn cells' chances [36, 11 or 12] into chances [36, 10] of digits alone.

    A cell that is empty or unreadable may hold any digit, as likely as the dice make it.
    """
    return np.asarray(chances[:, :10] + chances[:, 10:].sum(axis=1, keepdims=True) * DICE)


def different_digits(some: Sequence[Chances], others: Sequence[Chances]) -> Floats:
    """Count by how many digits each of `some` sheets [n] differs from each of the `others` [m].

    Each sheet is given as its cells' chances. Only how often each digit occurs matters, and the
    cells that may be misread are taken off. Returns [n, m].
    """

    def counts_and_doubts(sheets: Sequence[Chances]) -> tuple[Floats, Floats]:
        digits = np.array([digit_chances(sheet) for sheet in sheets]).reshape(-1, CELLS, 10)
        return digits.sum(axis=1), (1 - digits.max(axis=2)).sum(axis=1)

    counts, doubts = counts_and_doubts(some)
    other_counts, other_doubts = counts_and_doubts(others)
    apart = np.abs(counts[:, None] - other_counts).sum(axis=2) / 2
    return np.asarray(apart - np.add.outer(doubts, other_doubts))


def _log_sum(values: Floats, axis: int) -> Floats:
    """Add up numbers that are given as logs, and return the log of their sum."""
    top = values.max(axis=axis, keepdims=True)
    return np.asarray(np.log(np.exp(values - top).sum(axis=axis)) + top.squeeze(axis))


def _log_multinomial(counts: Integers) -> Floats:
    """The log of the number of orders in which counts [..., kinds] can come."""
    return np.asarray(_LOG_FACTORIAL[counts.sum(axis=-1)] - _LOG_FACTORIAL[counts].sum(axis=-1))


def _log_prior(throws: Integers) -> Floats:
    """The log chance [n] of each of the throws [n, 10]."""
    every = np.column_stack([throws, CELLS - throws.sum(axis=1)])
    return np.asarray(_log_multinomial(every) + every @ np.log([*THROW_CHANCES, JOKER_CHANCE]))


def _log_ratio(throws: Integers, counts: Integers, slip: float) -> Floats:
    """The log odds [n, m] of counts [m, 10] after throws [n, 10], against any throws.

    Digits beyond the throws were picked freely, for jokers or by a slip; missing ones are slips.
    """
    indices = (CELLS + 1) * throws.T[:, :, None] + counts.T[:, None]  # [10, n, m]
    slips = _MISSING.take(indices).sum(axis=0)
    picks = CELLS - throws.sum(axis=1)[:, None] + slips
    odds = _LOG_WAYS.take(indices).sum(axis=0) + _LOG_FACTORIAL[picks] + slips * np.log(slip)
    odds -= CELLS * slip  # The other cells have no slip.
    return np.asarray(odds - _log_multinomial(counts) - counts @ np.log(DICE))


def _around(centres: Integers, moves: Integers) -> Integers:
    """List the possible throws [n, 10] one move from any of the centres, each once."""
    near = (centres[:, None] + moves).reshape(-1, 10)
    near = near[(near >= 0).all(axis=1) & (near.sum(axis=1) <= CELLS)]
    return np.asarray(near[np.unique(near @ _AS_NUMBER, return_index=True)[1]])


class Fillings:
    """A sheet's likeliest fillings, by beam search over its cells, the most doubtful first.

    `digits` [k, 36] are the fillings and `weights` [k] their chances. `counts` [m, 10] are the
    different digit counts among them, and `log_weights` [m] the logs of their shares. `which` [k]
    gives each filling's row in `counts`.
    """

    def __init__(self, chances: Chances, rough: bool = False) -> None:
        """Search the fillings, in which an empty cell may get any digit.

        A `rough` search keeps only a few fillings, and makes up for that with a higher chance of a
        slip.
        """
        limit = ROUGH_FILLINGS if rough else MAX_FILLINGS
        odds = digit_chances(chances)
        self.digits = odds.argmax(axis=1).astype(np.int8)[None]
        self.weights = np.ones(1)
        doubt = 1 - odds.max(axis=1)
        self.slip = ROUGH_SLIP_CHANCE + doubt.mean() if rough else SLIP_CHANCE
        for cell in np.argsort(-doubt)[: (doubt > FAINTEST).sum()]:
            weights = np.outer(self.weights, odds[cell]).ravel()
            likeliest = np.argsort(-weights)[:limit]
            likeliest = likeliest[weights[likeliest] > FAINTEST * weights.max()]
            self.digits = self.digits[likeliest // 10]
            self.weights = weights[likeliest]
            self.digits[:, cell] = likeliest % 10
        counts = count_digits(self.digits)
        _, first, self.which = np.unique(
            counts @ _AS_NUMBER, return_index=True, return_inverse=True
        )
        self.counts = counts[first]
        self.log_weights = np.log(np.bincount(self.which, self.weights) / self.weights.sum())

    def joint(self, throws: Integers) -> Floats:
        """The log weight [n, m] of each of the counts under each of the throws [n, 10]."""
        return np.asarray(_log_ratio(throws, self.counts, self.slip) + self.log_weights)

    def tried_share(self, count_chances: Chances) -> float:
        """The chance that the true filling is among these, once the counts have chances [m].

        The fillings that the search left out are taken to gain as much as the fainter half did.
        """
        gains = (count_chances / np.exp(self.log_weights))[self.which]
        faint = slice(len(gains) // 2, None)
        untried = (1 - self.weights.sum()) * np.average(gains[faint], weights=self.weights[faint])
        return float(self.weights.sum() / (self.weights.sum() + untried))

    def cell_chances(self, count_chances: Chances) -> Chances:
        """The cells' chances [36, 10], once the counts have these chances [m]."""
        weights = self.weights * (count_chances / np.bincount(self.which, self.weights))[self.which]
        return np.asarray(np.tensordot(weights, self.digits[..., None] == np.arange(10), 1))


def _search(sheets: Sequence[Fillings], moves: Integers) -> tuple[Integers, Floats]:
    """Find throws [n, 10] around the likeliest, with their log odds against unrelated sheets."""
    counts = count_digits(np.array([sheet.digits[0] for sheet in sheets]))
    # To start from: the digits that all sheets hold, all but one, most, and the surest sheet.
    starts = np.sort(counts, axis=0)[[0, 1, len(counts) // 2]]
    surest = counts[np.argmax([sheet.weights[0] for sheet in sheets])]
    throws = _around(np.vstack([starts, surest]), _STEPS)
    best = np.zeros(0)
    for remaining in reversed(range(SEARCH_ROUNDS)):
        fit = _log_prior(throws) + sum(_log_sum(sheet.joint(throws), 1) for sheet in sheets)
        leaders = throws[np.argsort(-fit)[:SEARCH_WIDTH]]
        if not remaining or np.array_equal(leaders[0], best):
            break
        throws = _around(leaders, moves)
        best = leaders[0]
    return throws, fit


# Grouping compares each sheet with the same few games many times, and this is most of its work.
@lru_cache(maxsize=8192)
def _log_odds_of_sharing(sheets: tuple[Fillings, ...]) -> float:
    """The log odds that all these sheets share their throws, against each having its own."""
    return float(_log_sum(_search(sheets, _STEPS)[1], 0)) if len(sheets) > 1 else 0.0


def sharing_log_odds(some: Sequence[Fillings], others: Sequence[Fillings]) -> float:
    """The log odds that the digits add for two sets of sheets sharing the same throws."""

    def sharing(sheets: Sequence[Fillings]) -> float:
        in_fixed_order = sorted(sheets, key=lambda sheet: sheet.digits[0].tobytes())
        return _log_odds_of_sharing(tuple(in_fixed_order))

    return sharing([*some, *others]) - sharing(some) - sharing(others)


def cross_check(chances: Sequence[Chances], prior_log_odds: float) -> CrossCheck:
    """Weigh complete sheets together, as far as it is likely that they share their throws.

    `chances` are each sheet's own [36, 11]. `prior_log_odds` say how likely a sheet is to share
    the game's throws before its digits are seen.
    """
    sheets = [Fillings(sheet) for sheet in chances]
    throws, total = _search(sheets, _MOVES)
    joints = [sheet.joint(throws) for sheet in sheets]
    fits = [_log_sum(joint, 1) for joint in joints]
    weighed = []
    for before, sheet, joint, fit in zip(chances, sheets, joints, fits, strict=True):
        together = softmax(_log_sum(joint + (total - fit)[:, None], 0))
        # The new chances count only as far as this sheet shares the others' throws. Fillings that
        # weren't tried keep their old share of the chances.
        belongs = _log_sum(total, 0) - _log_sum(total - fit, 0) + prior_log_odds
        trust = (1 + np.tanh(belongs / 2)) / 2
        tried = sheet.tried_share(together)
        alone = sheet.weights.sum() * sheet.cell_chances(np.exp(sheet.log_weights))
        untried = (before[:, :10] - alone).clip(1e-12)
        untried /= untried.sum(axis=1, keepdims=True)
        after = (1 - trust) * before
        after[:, :10] += trust * (tried * sheet.cell_chances(together) + (1 - tried) * untried)
        weighed.append(keep_clear_digits(before, after))
    return CrossCheck(weighed, throws[total.argmax()])
