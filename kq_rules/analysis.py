"""What a sheet's digits could have scored: with two cells exchanged, and arranged freely.

The best exchange is exact, as there are only 630 pairs of cells to try. There are far too many
arrangements to try them all, so they are searched by simulated annealing. That search exchanges
random pairs of cells. It keeps every exchange that gains points, and at first also many that lose
some, which lets it leave a good arrangement for a better one. As the "temperature" falls, it
accepts fewer and fewer losses.
"""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement

from kq_rules.house_rules import DEFAULT_RULES, Rules
from kq_rules.lines import SIZE, STRAIGHTS, score_line
from kq_rules.sheet import CELL_NAMES, CELLS, as_rows, counted_lines, in_reading_order, score_sheet

SEED = 0  # Any fixed number will do. It makes the same sheet give the same result every time.
# The search is limited by a number of steps, not by time, so every computer gets the same result.
SEARCHES = 3
SWEEPS = 160  # In one sweep, every pair of cells is tried once.
# The temperature is measured in points. An exchange that loses as many points as the temperature is
# accepted about one time in three. This range did best on sheets of random throws.
FIRST_TEMPERATURE = 2.3
LAST_TEMPERATURE = 0.6

# A line's "tally" is one number that says how often the line holds each digit: every digit d adds
# 8**d to it. Lines with the same digits in any order have the same tally, and replacing a digit
# takes a single addition.
_TALLY_OF_DIGIT = tuple(8**digit for digit in range(10))


@dataclass(frozen=True)
class Swap:
    """An exchange of two cells, such as ("B3", "E5"), and the points that it gains."""

    cells: tuple[str, str]
    gain: int


@dataclass(frozen=True)
class Analysis:
    """What the 36 digits of a sheet could have scored.

    `best_found` is the highest total that the search found, and is not a proven maximum. `digits`
    is the arrangement that scores it, as six rows of six. `swap` is the best exchange of two cells
    on the sheet as it was played, or None if no exchange gains anything.
    """

    best_found: int
    digits: list[list[int]]
    swap: Swap | None


def analyse(rows: Iterable[Iterable[int]], rules: Rules = DEFAULT_RULES) -> Analysis:
    """Find the best exchange of two cells, and search briefly for the best arrangement.

    The same sheet and rules always give the same result. Raises `ValueError` unless `rows` is six
    rows of six digits.
    """
    digits = in_reading_order(rows)
    score_sheet(as_rows(digits), rules)  # This refuses anything that is not a digit.
    digits = [int(digit) for digit in digits]
    points = _points_by_tally(rules)
    exchanges = _exchanges(rules)

    best_digits = digits
    swap = None
    played_total = _total(digits, rules)
    for first, second, _, _ in exchanges:
        swapped = digits.copy()
        swapped[first], swapped[second] = digits[second], digits[first]
        gain = sum(points[tally] for tally in _tallies(swapped, rules)) - played_total
        if gain > (swap.gain if swap else 0):
            swap = Swap((CELL_NAMES[first], CELL_NAMES[second]), gain)
            best_digits = swapped

    # The searches start from the sorted digits, so that players with the same throws are all told
    # the same best total.
    generator = random.Random(SEED)
    candidates = [best_digits]
    for _ in range(SEARCHES):
        candidates.append(_anneal(sorted(digits), rules, points, generator))
    best_digits = max(candidates, key=lambda candidate: _total(candidate, rules))
    return Analysis(_total(best_digits, rules), as_rows(best_digits), swap)


def _total(digits: Sequence[int], rules: Rules) -> int:
    return score_sheet(as_rows(digits), rules).total


def _tallies(digits: Sequence[int], rules: Rules) -> list[int]:
    """Return the tally of each line that counts."""
    return [sum(_TALLY_OF_DIGIT[digits[cell]] for cell in line) for line in counted_lines(rules)]


def _points_by_tally(rules: Rules) -> dict[int, int]:
    """Make a table of the points of all 5,005 possible lines, by their tallies.

    Scoring every line would take longer than the search. But the points depend only on a line's
    pattern: how often its digits repeat, and how long its longest straight is. So only one line of
    each pattern is scored, and the others get the same points.
    """
    straights = [set(straight) for kind in STRAIGHTS.values() for straight in kind]
    points_by_pattern = {}
    points = {}
    for line in combinations_with_replacement(range(10), SIZE):
        counts = Counter(line)
        longest_straight = max((len(s) for s in straights if s <= counts.keys()), default=0)
        pattern = (longest_straight, *sorted(counts.values()))
        if pattern not in points_by_pattern:
            points_by_pattern[pattern] = score_line(line, rules).points
        points[sum(_TALLY_OF_DIGIT[digit] for digit in line)] = points_by_pattern[pattern]
    return points


def _exchanges(rules: Rules) -> list[tuple[int, int, list[int], list[int]]]:
    """List each pair of cells, with the lines through only the first and through only the second.

    Lines are given by their index in `counted_lines`. A line through both cells keeps its points
    when they are exchanged.
    """
    lines = counted_lines(rules)
    through = [{n for n, line in enumerate(lines) if cell in line} for cell in range(CELLS)]
    return [
        (a, b, sorted(through[a] - through[b]), sorted(through[b] - through[a]))
        for a, b in combinations(range(CELLS), 2)
    ]


def _anneal(
    digits: list[int], rules: Rules, points: dict[int, int], generator: random.Random
) -> list[int]:
    """Search once, rearranging `digits` in place. Return the best arrangement that was met."""
    exchanges = _exchanges(rules)
    tallies = _tallies(digits, rules)
    total = _total(digits, rules)
    best_total = total
    best_digits = digits.copy()
    # The temperatures suit the default points, so scale them by what the best line is worth here.
    scale = max(1, *points.values()) / DEFAULT_RULES.points.six
    for sweep in range(SWEEPS):
        cooling = (LAST_TEMPERATURE / FIRST_TEMPERATURE) ** (sweep / (SWEEPS - 1))
        temperature = scale * FIRST_TEMPERATURE * cooling
        for first, second, first_lines, second_lines in exchanges:
            change = _TALLY_OF_DIGIT[digits[second]] - _TALLY_OF_DIGIT[digits[first]]
            if not change:
                continue
            gain = 0
            for line in first_lines:
                gain += points[tallies[line] + change] - points[tallies[line]]
            for line in second_lines:
                gain += points[tallies[line] - change] - points[tallies[line]]
            if gain < 0 and generator.random() >= math.exp(gain / temperature):
                continue
            digits[first], digits[second] = digits[second], digits[first]
            for line in first_lines:
                tallies[line] += change
            for line in second_lines:
                tallies[line] -= change
            total += gain
            if total > best_total:
                best_total = total
                best_digits = digits.copy()
    return best_digits
