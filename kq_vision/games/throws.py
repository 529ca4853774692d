"""The game check: sheets that share their throws correct each other.

The unknown is the game's `throws`: how often each digit came up, jokers being the rest of the 36.
Each sheet holds those digits, any digit for each joker, and now and then a slip of the pen. The
likely throws are found by local search, and every sum below runs over all that were tried.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kq_rules.dice import JOKER_CHANCE, THROW_CHANCES
from kq_rules.sheet import CELLS
from kq_vision.imaging.patches import Array
from kq_vision.networks.run import softmax
from kq_vision.weigh.clues import DICE, keep_clear_digits

SLIP_CHANCE = 0.0015  # for each cell: one sheet in twenty holds a wrongly noted throw
ROUGH_READINGS, ROUGH_SLIP_CHANCE = 40, 0.003  # for sorting many sheets into games
FAINTEST_READING = 2e-5  # against the sheet's likeliest; the other sheets can't lift one from there
MAX_READINGS = 1000  # for each sheet: enough for three covered cells
SEARCH_WIDTH, SEARCH_ROUNDS = 3, 5

_LOG_FACTORIAL = np.concatenate([[0], np.log(np.arange(1, 2 * CELLS + 1)).cumsum()])
_ONE = np.vstack([np.zeros(10, int), np.eye(10, dtype=int)])
_STEPS = np.vstack([_ONE, -_ONE[1:]])
_MOVES = np.unique((_ONE[:, None] - _ONE).reshape(-1, 10), axis=0)


@dataclass(frozen=True)
class Check:
    chances: list[Array]  # for each sheet, [36, 11] as `hand.weigh` gives them
    throws: Array  # int [10], the likeliest


def count_digits(digits: Array) -> Array:
    """int [..., 36] to [..., 10]."""
    return np.asarray((digits[..., None] == np.arange(10)).sum(axis=-2))


def _log_sum(values: Array, axis: int) -> Array:
    top = values.max(axis=axis, keepdims=True)
    return np.asarray(np.log(np.exp(values - top).sum(axis=axis)) + top.squeeze(axis))


def _log_multinomial(counts: Array) -> Array:
    return np.asarray(_LOG_FACTORIAL[counts.sum(axis=-1)] - _LOG_FACTORIAL[counts].sum(axis=-1))


def _log_prior(throws: Array) -> Array:
    every = np.column_stack([throws, CELLS - throws.sum(axis=1)])
    return np.asarray(_log_multinomial(every) + every @ np.log([*THROW_CHANCES, JOKER_CHANCE]))


def _log_ratio(throws: Array, counts: Array, slip: float) -> Array:
    """[throws, counts]: how much likelier a sheet's counts are after these throws than any."""
    surplus = counts - throws[:, None]
    extra, missing = surplus.clip(0), (-surplus).clip(0)
    picks = _log_multinomial(extra) - np.log(10) * extra.sum(axis=2)
    slips = (missing * np.log(slip * throws.clip(1))[:, None] - _LOG_FACTORIAL[missing]).sum(axis=2)
    slips -= CELLS * slip  # the other cells have none
    return np.asarray(picks + slips - _log_multinomial(counts) - counts @ np.log(DICE))


def _around(centres: Array, moves: Array) -> Array:
    near = (centres[:, None] + moves).reshape(-1, 10)
    near = near[(near >= 0).all(axis=1) & (near.sum(axis=1) <= CELLS)]
    return np.asarray(near[np.unique(near @ (CELLS + 1) ** np.arange(10), return_index=True)[1]])


class Readings:
    """A sheet's likeliest readings as a whole, with the different digit counts among them."""

    def __init__(self, chances: Array, rough: bool = False) -> None:
        """A `rough` one keeps few readings, and counts the rest of its doubt as slips."""
        limit = ROUGH_READINGS if rough else MAX_READINGS
        self.digits, self.weights = chances[:, :10].argmax(axis=1)[None], np.ones(1)
        odds = chances[:, :10] / chances[:, :10].sum(axis=1, keepdims=True)
        doubt = 1 - odds.max(axis=1)
        self.slip = ROUGH_SLIP_CHANCE + doubt.mean() if rough else SLIP_CHANCE
        for cell in np.argsort(-doubt)[: (doubt > FAINTEST_READING).sum()]:
            weights = np.outer(self.weights, odds[cell]).ravel()
            kept = np.argsort(-weights)[:limit]
            kept = kept[weights[kept] > FAINTEST_READING * weights.max()]
            self.digits, self.weights = self.digits[kept // 10], weights[kept]
            self.digits[:, cell] = kept % 10
        self.counts, which = np.unique(count_digits(self.digits), axis=0, return_inverse=True)
        self.which = which.ravel()
        self.log_weights = np.log(np.bincount(self.which, self.weights) / self.weights.sum())

    def joint(self, throws: Array) -> Array:
        return np.asarray(_log_ratio(throws, self.counts, self.slip) + self.log_weights)

    def tried_share(self, count_chances: Array) -> float:
        """After the evidence. Readings not tried are taken to fare like the faintest that were."""
        gains = (count_chances / np.exp(self.log_weights))[self.which]
        faint = slice(len(gains) // 2, None)
        untried = (1 - self.weights.sum()) * np.average(gains[faint], weights=self.weights[faint])
        return float(self.weights.sum() / (self.weights.sum() + untried))

    def digit_chances(self, count_chances: Array) -> Array:
        weights = self.weights * (count_chances / np.bincount(self.which, self.weights))[self.which]
        return np.asarray(np.tensordot(weights, self.digits[..., None] == np.arange(10), 1))


def _search(sheets: Sequence[Readings], moves: Array) -> tuple[Array, Array]:
    """Throws [n, 10] around the likeliest, and the log odds of each against unrelated sheets."""
    counts = count_digits(np.array([sheet.digits[0] for sheet in sheets]))
    # To start from: the digits that all sheets hold, all but one, most, and the surest sheet.
    starts = np.sort(counts, axis=0)[[0, 1, len(counts) // 2]]
    surest = counts[np.argmax([sheet.weights[0] for sheet in sheets])]
    throws, best = _around(np.vstack([starts, surest]), _STEPS), np.zeros(0)
    for remaining in reversed(range(SEARCH_ROUNDS)):
        fit = _log_prior(throws) + sum(_log_sum(sheet.joint(throws), 1) for sheet in sheets)
        leaders = throws[np.argsort(-fit)[:SEARCH_WIDTH]]
        if not remaining or np.array_equal(leaders[0], best):
            break
        throws, best = _around(leaders, moves), leaders[0]
    return throws, fit


def shared_evidence(sheets: Sequence[Readings]) -> float:
    """Log odds that two or more sheets add for their sharing the throws."""
    return float(_log_sum(_search(sheets, _STEPS)[1], 0))


def cross_check(chances: Sequence[Array], prior_log_odds: float) -> Check:
    """Weigh complete sheets together, as far as it is likely that they share their throws."""
    sheets = [Readings(sheet) for sheet in chances]
    throws, total = _search(sheets, _MOVES)
    joints = [sheet.joint(throws) for sheet in sheets]
    fits = [_log_sum(joint, 1) for joint in joints]
    weighed = []
    for before, sheet, joint, fit in zip(chances, sheets, joints, fits, strict=True):
        together = softmax(_log_sum(joint + (total - fit)[:, None], 0))
        # This sheet may be a stray, and a reading that wasn't tried keeps its first chance.
        belongs = _log_sum(total, 0) - _log_sum(total - fit, 0) + prior_log_odds
        trust, tried = (1 + np.tanh(belongs / 2)) / 2, sheet.tried_share(together)
        alone = sheet.weights.sum() * sheet.digit_chances(np.exp(sheet.log_weights))
        untried = (before[:, :10] - alone).clip(1e-12)
        untried /= untried.sum(axis=1, keepdims=True)
        after = (1 - trust) * before
        after[:, :10] += trust * (tried * sheet.digit_chances(together) + (1 - tried) * untried)
        weighed.append(keep_clear_digits(before, after))
    return Check(weighed, throws[total.argmax()])
