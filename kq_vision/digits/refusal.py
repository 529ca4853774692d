"""Once a field is read: is it a sheet of this game at all, and can enough of it be made out?"""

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


def _is_another_game(numbers: Floats, written: float) -> bool:
    twelves, others = numbers[:, 2:].sum(axis=0)
    many = twelves + others >= max(MIN_NUMBERS, NUMBER_SHARE * written)
    return bool(many and others >= MIN_BEYOND_TWELVE)


def refusal_of(field: Field, reading: Reading) -> NoSheetError | None:
    digits, empty = reading.chances[:, :EMPTY], reading.chances[:, EMPTY]
    if reading.numbers is None:  # such a reader is never sure, so only what hides a digit counts
        legible = digits.sum(axis=1) > 0.5
    elif _is_another_game(reading.numbers, CELLS - empty.sum()):
        return NoSheetError("error.other-numbers")
    else:
        legible = digits.max(axis=1) > LEGIBLE
    if field.doubt and legible.sum() < FEWEST_DIGITS:
        return field.doubt
    if (legible | (empty > 0.5)).sum() < CELLS / 2:
        return NoSheetError("error.illegible", may_hold_sheet=True)
    return None
