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
from kq_vision.game.hand import DICE
from kq_vision.onnx import softmax
from kq_vision.patches import Array

SLIP_CHANCE = 0.0015  # for each cell: one sheet in twenty holds a wrongly noted throw
MISREAD_CHANCE = 0.008  # for each cell, slips included, where only the best guesses are compared
CLEAR = 0.99  # a digit read this surely can be called into doubt, but is never changed
FAINTEST_READING = 2e-5  # against the sheet's likeliest; the other sheets can't lift one from there
MAX_READINGS = 400  # for each sheet: enough for two covered cells and some doubt besides
SEARCH_WIDTH, SEARCH_ROUNDS = 3, 4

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
    return np.asarray(picks + slips - _log_multinomial(counts) - counts @ np.log(DICE))


def _around(centres: Array, moves: Array) -> Array:
    near = (centres[:, None] + moves).reshape(-1, 10)
    near = near[(near >= 0).all(axis=1) & (near.sum(axis=1) <= CELLS)]
    return np.asarray(near[np.unique(near @ (CELLS + 1) ** np.arange(10), return_index=True)[1]])


def _first_guesses(counts: Array) -> Array:
    """The digits that all sheets hold, that all but one hold, and that most hold."""
    return np.asarray(np.sort(counts, axis=0)[[0, min(1, len(counts) - 1), (len(counts) - 1) // 2]])


def shared_evidence(counts: Array) -> float:
    """Log odds that the sheets' digit counts [n, 10] add for their sharing the throws."""
    throws = _around(_first_guesses(counts), _STEPS)
    ratios = _log_ratio(throws, counts, MISREAD_CHANCE)
    return float(_log_sum(_log_prior(throws) + ratios.sum(axis=1), 0))


class _Readings:
    """A sheet's likeliest readings as a whole, with the different digit counts among them."""

    def __init__(self, chances: Array) -> None:
        self.digits, self.weights = chances[:, :10].argmax(axis=1)[None], np.ones(1)
        odds = chances[:, :10] / chances[:, :10].sum(axis=1, keepdims=True)
        for cell in np.argsort(odds.max(axis=1)):
            weights = np.outer(self.weights, odds[cell]).ravel()
            kept = np.argsort(-weights)[:MAX_READINGS]
            kept = kept[weights[kept] > FAINTEST_READING * weights.max()]
            self.digits, self.weights = self.digits[kept // 10], weights[kept]
            self.digits[:, cell] = kept % 10
        self.counts, which = np.unique(count_digits(self.digits), axis=0, return_inverse=True)
        self.which = which.ravel()
        self.log_weights = np.log(np.bincount(self.which, self.weights) / self.weights.sum())

    def joint(self, throws: Array) -> Array:
        return np.asarray(_log_ratio(throws, self.counts, SLIP_CHANCE) + self.log_weights)

    def digit_chances(self, count_chances: Array) -> Array:
        weights = self.weights * (count_chances / np.bincount(self.which, self.weights))[self.which]
        return np.asarray(np.tensordot(weights, self.digits[..., None] == np.arange(10), 1))


def _search(sheets: list[_Readings]) -> Array:
    throws = _around(_first_guesses(count_digits(np.array([s.digits[0] for s in sheets]))), _STEPS)
    best = None
    for _ in range(SEARCH_ROUNDS):
        fit = _log_prior(throws) + sum(_log_sum(sheet.joint(throws), 1) for sheet in sheets)
        leaders = throws[np.argsort(-fit)[:SEARCH_WIDTH]]
        throws = _around(leaders, _MOVES)
        if best is not None and (leaders[0] == best).all():
            break
        best = leaders[0]
    return throws


def _keep_clear_digits(before: Array, after: Array) -> Array:
    overturned = (before.max(axis=1) >= CLEAR) & (before.argmax(axis=1) != after.argmax(axis=1))
    return np.asarray(np.where(overturned[:, None], 0.55 * before + 0.45 * after, after))


def cross_check(chances: Sequence[Array], prior_log_odds: float) -> Check:
    """Weigh complete sheets together, as far as it is likely that they share their throws."""
    sheets = [_Readings(sheet) for sheet in chances]
    throws = _search(sheets)
    joints = [sheet.joint(throws) for sheet in sheets]
    fits = [_log_sum(joint, 1) for joint in joints]
    total = _log_prior(throws) + sum(fits)
    weighed = []
    for before, sheet, joint, fit in zip(chances, sheets, joints, fits, strict=True):
        together = _log_sum(joint + (total - fit)[:, None], 0)
        # This sheet may be a stray, and a reading that wasn't tried keeps its first chance.
        belongs = _log_sum(total, 0) - _log_sum(total - fit, 0) + prior_log_odds
        trust = sheet.weights.sum() * (1 + np.tanh(belongs / 2)) / 2
        untried = before[:, :10].copy()
        tried = sheet.digit_chances(np.exp(sheet.log_weights)) * trust
        after = before.copy()
        after[:, :10] = trust * sheet.digit_chances(softmax(together)) + (untried - tried).clip(0)
        weighed.append(_keep_clear_digits(before, after / after.sum(axis=1, keepdims=True)))
    return Check(weighed, throws[total.argmax()])
