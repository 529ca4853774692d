"""What two dice put on a sheet: 10 is written as 0, 11 as 1, and 12 is a joker."""

JOKER_CHANCE = 1 / 36
# By digit. A sum of s comes up in 6 - |s - 7| of 36 throws.
THROW_CHANCES = tuple((6 - abs(total - 7)) / 36 for total in (10, 11, *range(2, 10)))
# By digit, if jokers are spread evenly.
DIGIT_CHANCES = tuple(chance + JOKER_CHANCE / 10 for chance in THROW_CHANCES)
