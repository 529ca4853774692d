"""The points of one line: a row, a column or a diagonal.

A line's six digits can be split into combinations in several ways. 555999 is two triples, or a
full house, or two pairs. Every split is tried, and the one with the most points counts.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from kq_rules.house_rules import DEFAULT_RULES, Rules

SIZE = 6  # The number of cells in a line.
SHORT_STRAIGHT = 5  # The number of digits in a short straight.
_NAME_BY_EQUAL_DIGITS = {2: "pair", 3: "triple", 4: "four", 5: "five", 6: "six"}
# A straight is a stretch of this ladder. A 0 can start or end it, but 9, 0, 1 doesn't wrap around.
_LADDER = (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0)
# The digits of every possible straight, by the name of its combination.
STRAIGHTS = {
    name: [_LADDER[start : start + length] for start in range(len(_LADDER) - length + 1)]
    for name, length in (("long_straight", SIZE), ("short_straight", SHORT_STRAIGHT))
}


@dataclass(frozen=True)
class Combination:
    """Some digits of a line that score together.

    `name` is the combination's key under `[points]` in the house rules, such as "full_house".
    """

    name: str
    digits: tuple[int, ...]
    points: int


@dataclass(frozen=True)
class LineScore:
    """A line's points, and the combinations that make them up, the most valuable first."""

    points: int
    combinations: tuple[Combination, ...]


def score_line(digits: Iterable[int], rules: Rules = DEFAULT_RULES) -> LineScore:
    """Score a line by its best split. Raises `ValueError` unless it is six digits from 0 to 9."""
    line = list(digits)
    if len(line) != SIZE or any(isinstance(d, bool) or d not in range(10) for d in line):
        raise ValueError(f"a line is six digits from 0 to 9, not {line!r}")
    return _best_split(tuple(sorted(map(int, line))), rules)


# The scanner tries many digits for each uncertain cell, and so scores the same lines again and
# again. With the digits sorted there are only 5,005 different lines, and the cache holds them all.
@lru_cache(maxsize=8192)
def _best_split(sorted_digits: tuple[int, ...], rules: Rules) -> LineScore:
    """Pick the split with the most points, and among equals that with the fewest combinations."""
    best = max(_splits(sorted_digits, rules), key=lambda split: (_points(split), -len(split)))
    most_valuable_first = sorted(best, key=lambda combination: -combination.points)
    return LineScore(_points(best), tuple(most_valuable_first))


def _points(split: Iterable[Combination]) -> int:
    return sum(combination.points for combination in split)


def _splits(digits: tuple[int, ...], rules: Rules) -> Iterator[tuple[Combination, ...]]:
    """Yield every set of combinations that the rules allow for the digits, the empty one too."""
    yield ()
    for name, used in _possible_combinations(digits):
        unused = list(digits)
        for digit in used:
            unused.remove(digit)
        if name == "short_straight" and rules.pair_with_straight and unused[0] in used:
            # The sixth digit may pair up with its twin in the straight. The twin then counts twice.
            unused.append(unused[0])
        first = Combination(name, used, getattr(rules.points, name))
        for rest in _splits(tuple(unused), rules):
            names = {name, *(combination.name for combination in rest)}
            if rules.pair_with_four or not {"four", "pair"} <= names:
                yield (first, *rest)


def _possible_combinations(digits: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Yield the name and the digits of each single combination that the digits hold."""
    counts = Counter(digits)
    if len(counts) >= SHORT_STRAIGHT:
        for name, straights in STRAIGHTS.items():
            for straight in straights:
                if set(straight) <= counts.keys():
                    yield name, straight
    for digit, count in counts.items():
        for other in counts:
            if count >= 3 and other != digit and counts[other] >= 2:
                yield "full_house", (digit,) * 3 + (other,) * 2
        for size in range(count, 1, -1):
            yield _NAME_BY_EQUAL_DIGITS[size], (digit,) * size
