"""Once a field is read: is it a sheet of this game at all, and can enough of it be made out?"""

import math
from itertools import permutations

import numpy as np

from kq_rules.dice import DIGIT_CHANCES
from kq_rules.sheet import CELLS
from kq_vision.arrays import Floats
from kq_vision.digits.reader import EMPTY, Reading
from kq_vision.errors import NoSheetError
from kq_vision.locate.field import Field

# Numbers from 12 up. A game has one twelve on average, and a struck digit can pass for a number.
MIN_NUMBERS, NUMBER_SHARE = 4, 0.17  # cells; and their share of those that are written in
MIN_BEYOND_TWELVE = 2
FEWEST_DIGITS = 8  # legible ones, in a field that is in doubt; wood and cloth give a few
LEGIBLE = 0.7  # the chance of a cell's likeliest digit, from which it counts as made out
# Log odds of another game's digits against two dice's: for a doubt, which fewer than one true
# sheet in a thousand reaches; and for a refusal, where there is a second sign of another game.
FOREIGN, FOREIGN_WITH_ANOTHER_SIGN = 3.5, 2.0
FEWEST_WORDS = 6  # cells, as in a row of headings; a thumb on an unfinished sheet covers fewer
NUMBER_WEIGHT = 1.0  # log odds for each number above 12
ODD_HANDS = 0.2  # share of writers who have one digit that always reads as another
STRAY_DIGITS = 0.04  # share of the cells that hold just anything


def _misread_dice(written: int, read: int) -> Floats:
    shares = np.array(DIGIT_CHANCES)
    shares[read] += shares[written]
    shares[written] = 0
    return shares


# Each row is a way in which the digits 0..9 may be spread.
_DICE = np.array([DIGIT_CHANCES])
_MISREAD_DICE = np.array([_misread_dice(*pair) for pair in permutations(range(10), 2)])
_OTHER_GAMES = np.array(
    [
        *([mean**n / math.factorial(n) for n in range(10)] for mean in (1, 2, 3, 4)),  # counts
        [0.75**n for n in range(10)],  # points, of which few are many
        [1 <= n <= 6 for n in range(10)],  # one die, or marks at school
        [1] * 10,
    ]
)


def _likelihood(counts: Floats, spreads: Floats) -> float:
    shares = (1 - STRAY_DIGITS) * spreads / spreads.sum(axis=1, keepdims=True) + STRAY_DIGITS / 10
    return float(np.exp(np.log(shares) @ counts).mean())


def foreign_odds(reading: Reading) -> float:
    """Log odds that the legible digits come from another game, and not from two dice."""
    counts = (reading.chances[:, :EMPTY] > LEGIBLE).sum(axis=0)
    dice = (1 - ODD_HANDS) * _likelihood(counts, _DICE)
    dice += ODD_HANDS * _likelihood(counts, _MISREAD_DICE)
    numbers = 0 if reading.numbers is None else (reading.numbers[:, 3] > 0.5).sum()
    return math.log(_likelihood(counts, _OTHER_GAMES) / dice) + NUMBER_WEIGHT * float(numbers)


def is_foreign(field: Field, reading: Reading) -> bool:
    """Whether it may be another game's pad, by its digits or by more words than digits."""
    return field.clutter > max(field.digits, FEWEST_WORDS) or foreign_odds(reading) > FOREIGN


def _another_game(field: Field, reading: Reading, numbers: Floats) -> NoSheetError | None:
    twelves, others = numbers[:, 2:].sum(axis=0)
    written = CELLS - reading.chances[:, EMPTY].sum()
    many = twelves + others >= max(MIN_NUMBERS, NUMBER_SHARE * written)
    if many and others >= MIN_BEYOND_TWELVE:
        return NoSheetError("error.other-numbers")
    another_sign = field.in_larger_form or others >= MIN_BEYOND_TWELVE
    if another_sign and foreign_odds(reading) > FOREIGN_WITH_ANOTHER_SIGN:
        return NoSheetError("error.other-digits")
    return None


def refusal_of(field: Field, reading: Reading) -> NoSheetError | None:
    digits, empty = reading.chances[:, :EMPTY], reading.chances[:, EMPTY]
    if reading.numbers is None:  # such a reader is never sure, so only what hides a digit counts
        legible = digits.sum(axis=1) > 0.5
    elif refusal := _another_game(field, reading, reading.numbers):
        return refusal
    else:
        legible = digits.max(axis=1) > LEGIBLE
    if field.doubt and legible.sum() < FEWEST_DIGITS:
        return field.doubt
    if (legible | (empty > 0.5)).sum() < CELLS / 2:
        return NoSheetError("error.illegible", may_hold_sheet=True)
    return None
