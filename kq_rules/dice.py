"""How often each digit is written on a sheet.

The sum of two dice is written as it is, except that 10 becomes 0 and 11 becomes 1. A sum of 12 is
a joker, for which each player picks any digit.
"""

JOKER_CHANCE = 1 / 36
_SUM_BY_DIGIT = (10, 11, 2, 3, 4, 5, 6, 7, 8, 9)
# For each digit from 0 to 9, the chance that the dice call for it. Of the 36 ways in which two dice
# can fall, six give a sum of 7, and each step away from 7 has one way fewer.
THROW_CHANCES = tuple((6 - abs(dice_sum - 7)) / 36 for dice_sum in _SUM_BY_DIGIT)
# For each digit, the chance that a cell holds it, if players pick all digits equally for a joker.
DIGIT_CHANCES = tuple(chance + JOKER_CHANCE / 10 for chance in THROW_CHANCES)
