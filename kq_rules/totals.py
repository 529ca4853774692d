"""Which totals can occur. Use these limits for any total that comes without its digits."""

import math
from dataclasses import asdict

from kq_rules.house_rules import DEFAULT_RULES, Rules
from kq_rules.lines import score_line
from kq_rules.sheet import counted_lines

# In points, under the default rules. Digits that are written down with no plan at all score about
# 30, and the best arrangement of a game's throws, found afterwards, scores 110 to 140.
LOWEST_REAL_TOTAL = 10
HIGHEST_REAL_TOTAL = 150

# An example of each way in which a line can score. Any other line scores the same as one of these
# examples, or scores nothing.
_KINDS_OF_LINE = (
    *("113579", "113357", "113355"),  # pairs
    *("111357", "111335", "111333"),  # triples
    *("111135", "111133", "111113", "111111"),  # four or more of a kind
    *("123458", "123455", "123456"),  # straights
)


def highest_possible_total(rules: Rules = DEFAULT_RULES) -> int:
    """Return the total of a sheet on which every line scores the most that a line can.

    No sheet scores more. Under the default rules it is 280, for 36 equal digits.
    """
    best_line = max(score_line(map(int, line), rules).points for line in _KINDS_OF_LINE)
    return best_line * len(counted_lines(rules))


def plausible_totals(rules: Rules = DEFAULT_RULES) -> range:
    """Return the totals that a real game gives, which is 10 to 150 under the default rules.

    A total outside this range is more likely a rank, a sum or a typing slip. It never includes 0.

    Players adapt to house rules, so the range is widened generously. Its upper end grows with the
    combination that gained the most in value, and its lower end shrinks with the one that lost the
    most. Both ends shrink where fewer diagonals count.
    """
    default_points = asdict(DEFAULT_RULES.points)
    factors = [points / default_points[name] for name, points in asdict(rules.points).items()]
    share_of_lines = len(counted_lines(rules)) / len(counted_lines(DEFAULT_RULES))
    lowest = math.floor(LOWEST_REAL_TOTAL * min(factors) * share_of_lines)
    highest = math.ceil(HIGHEST_REAL_TOTAL * max(factors) * share_of_lines)
    return range(max(lowest, 1), min(highest, highest_possible_total(rules)) + 1)
