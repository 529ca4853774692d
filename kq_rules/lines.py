"""The points of one row, column or diagonal."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from kq_rules.house_rules import DEFAULT_RULES, Rules

SIZE = 6
_OF_A_KIND = {2: "pair", 3: "triple", 4: "four", 5: "five", 6: "six"}
_LADDER = (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0)  # 0 is low or high, and nothing wraps
STRAIGHTS = {
    name: [_LADDER[start : start + length] for start in range(len(_LADDER) - length + 1)]
    for name, length in (("long_straight", 6), ("short_straight", 5))
}


@dataclass(frozen=True)
class Combination:
    """`name` is its key under `[points]`, such as "full_house"."""

    name: str
    digits: tuple[int, ...]
    points: int


@dataclass(frozen=True)
class LineScore:
    """A line's points, and the combinations that make them up, the best first."""

    points: int
    combinations: tuple[Combination, ...]


def _shapes(digits: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Each combination that these digits hold, the larger ones first."""
    for name, runs in STRAIGHTS.items():
        for run in runs:
            if set(run) <= set(digits):
                yield name, run
    counts = {digit: digits.count(digit) for digit in digits}
    for digit, count in counts.items():
        for other in counts:
            if count >= 3 and other != digit and counts[other] >= 2:
                yield "full_house", (digit,) * 3 + (other,) * 2
        for size in range(count, 1, -1):
            yield _OF_A_KIND[size], (digit,) * size


def _splits(digits: tuple[int, ...], rules: Rules) -> Iterator[tuple[Combination, ...]]:
    yield ()
    for name, used in _shapes(digits):
        left = list(digits)
        for digit in used:
            left.remove(digit)
        if name == "short_straight" and rules.pair_with_straight and left[0] in used:
            left *= 2
        first = Combination(name, used, getattr(rules.points, name))
        for rest in _splits(tuple(left), rules):
            if rules.pair_with_four or not {"four", "pair"} <= {name, *(c.name for c in rest)}:
                yield (first, *rest)


@lru_cache(maxsize=8192)  # there are 5,005 lines once order is ignored
def _best_split(digits: tuple[int, ...], rules: Rules) -> LineScore:
    best = max(
        _splits(digits, rules), key=lambda split: (sum(c.points for c in split), -len(split))
    )
    return LineScore(sum(c.points for c in best), tuple(sorted(best, key=lambda c: -c.points)))


def score_line(digits: Iterable[int], rules: Rules = DEFAULT_RULES) -> LineScore:
    """Score six digits by their best split. Raises `ValueError` for anything but six of 0..9."""
    line = list(digits)
    if len(line) != SIZE or any(isinstance(d, bool) or d not in range(10) for d in line):
        raise ValueError(f"a line is six digits from 0 to 9, not {line!r}")
    return _best_split(tuple(sorted(map(int, line))), rules)
