"""Hold a sheet's cells against the points that its player wrote into the bars.

A bar is a checksum of its line, made by someone who saw the real sheet and slips now and then.
`weigh_with_bars` lets the bars speak about the cells, and `check_bars` the cells about the bars.
`bars` is always what `digits.bars.read_bars` gives.
"""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from kq_rules import Rules, score_line
from kq_rules.sheet import CELLS, COLUMN_NAMES, COLUMNS, DIAGONALS, ROWS, counted_lines
from kq_vision.arrays import Chances, Floats
from kq_vision.digits.bars import ENTRIES, LARGER, NOTHING, UNCLEAR
from kq_vision.digits.reader import EMPTY
from kq_vision.weigh.clues import CLEAR, keep_clear_digits

# The cells of each line, by its name, in the order of the bars.
LINES = {
    **{str(number): row for number, row in enumerate(ROWS, 1)},
    **dict(zip(COLUMN_NAMES, COLUMNS, strict=True)),
    **DIAGONALS,
}
# Bars that stand together. One group may be something else, such as headings or last game's points.
GROUPS = (set("123456"), set(COLUMN_NAMES), set(DIAGONALS))
SLIP = 0.02  # the chance of one particular wrong number in a bar, against the right one
ODD_SLIP = 0.004  # the same for a number that no line can score, such as 4 for a full house
BLIND_FIT = 0.2  # how often a bar fits a line by luck; so also what an unread bar is worth
CLEARLY_READ = 0.97  # chance of a bar's number, given its line; misread odd forms come close to it
LEAD = 3  # more bars must agree than disagree, by so many; the last game's rarely manage that
WORTH_WEIGHING = 0.002  # a cell's doubt; with less, only two bars together can raise a question
RULED_OUT = 1e-4  # a digit's chance, below which it isn't tried
SLIGHT_SUPPORT = 0.2  # share of a cell's doubt; a bar that really tests a digit leaves far less
RUNNER_UP = 0.02  # chance, from which a neighbour's second digit is tried too
TOGETHER = 0.5  # chance that two cells which are read and doubted alike are also wrong alike
SUSPICION = 0.2  # share of a cell's chances that goes to a rival digit; enough for a question
# One line of each kind that the rules tell apart.
KINDS_OF_LINE = (
    *("135790", "113579", "113357", "113355", "111357", "111335", "111333"),
    *("111135", "111133", "111113", "111111", "123457", "123455", "123456"),
)


class Miscount(NamedTuple):
    """A line whose bar differs from its points."""

    line: str  # "1" to "6", "A" to "F", "main" or "anti"
    written: int
    points: int


class Verdict(NamedTuple):
    """What there is to say about a sheet's bars."""

    kind: Literal["nothing", "all-right", "miscounted", "most-disagree"]
    miscounted: tuple[Miscount, ...] = ()


def _filled_bars(bars: Chances, digits: Sequence[int], rules: Rules) -> dict[str, Chances]:
    """By line, the written bars of the lines that count and have no empty cell."""
    counted = counted_lines(rules)
    return {
        name: bar
        for (name, cells), bar in zip(LINES.items(), bars, strict=True)
        if cells in counted
        and bar.argmax() != NOTHING
        and all(digits[cell] != EMPTY for cell in cells)
    }


def _points(name: str, digits: Sequence[int], rules: Rules) -> int:
    return score_line((digits[cell] for cell in LINES[name]), rules).points


@cache
def _slips(rules: Rules) -> Floats:
    """[ENTRIES]: how likely each entry is where it isn't the line's points."""
    chances = np.full(ENTRIES, ODD_SLIP)
    for line in KINDS_OF_LINE:
        chances[min(score_line(map(int, line), rules).points, LARGER)] = SLIP
    chances[[NOTHING, UNCLEAR]] = BLIND_FIT
    return chances


def _support(bar: Chances, points: int, rules: Rules) -> Floats:
    """[ENTRIES]: how well each entry fits both the ink and a line of these points.

    Its sum is the likelihood of the points.
    """
    prior = _slips(rules).copy()
    prior[min(points, LARGER)] = 1
    return np.asarray(bar * prior)


def _clear_entry(bar: Chances, points: int, rules: Rules) -> int | None:
    """The number in the bar of a line of these points, where that is clear."""
    support = _support(bar, points, rules)
    entry = int(support.argmax())
    if entry > LARGER or support[entry] < CLEARLY_READ * support.sum():
        return None
    return entry


def _compare(
    filled: Mapping[str, Chances], digits: Sequence[int], rules: Rules
) -> tuple[list[str], list[Miscount]]:
    """The lines whose bars clearly agree with these digits, and those whose bars clearly don't."""
    agreeing, disagreeing = [], []
    for name, bar in filled.items():
        points = _points(name, digits, rules)
        entry = _clear_entry(bar, points, rules)
        if entry == min(points, LARGER):
            agreeing.append(name)
        elif entry is not None:
            disagreeing.append(Miscount(name, entry, points))
    return agreeing, disagreeing


def _believed(agreeing: Sequence[str], disagreeing: Sequence[Miscount]) -> set[str]:
    """The lines whose bars are taken to be about this sheet, as most others fit it."""
    if len(agreeing) < len(disagreeing) + LEAD:
        return set()
    wrong = {each.line for each in disagreeing}
    believed = set()
    for group in GROUPS:
        if len(group.intersection(agreeing)) >= max(len(group & wrong), 1):
            believed |= group
    return believed


def _options(other: Chances, own: Chances, digit: int) -> list[tuple[int, float]]:
    """Another cell's likeliest digits and their chances, supposing that this one holds `digit`.

    A hand's odd 8 is misread in every cell, and a pair of them scores the same as a pair of 0s.
    """
    chances = other[:EMPTY].copy()
    if other.argmax() == own.argmax() != digit:
        together = TOGETHER * min(other[digit] / own[digit], 1)
        chances *= 1 - together
        chances[digit] += together
    first, second = np.argsort(-chances)[:2].tolist()
    tried = [first, second] if chances[second] > RUNNER_UP else [first]
    return [(each, chances[each]) for each in tried]


def _likelihood(
    bar: Chances, digit: int, own: Chances, others: Sequence[Chances], rules: Rules
) -> float:
    """How well a line's bar fits this digit in one of its cells, whatever the others hold."""
    likelihood, untried = 0.0, 1.0
    for choice in itertools.product(*(_options(other, own, digit) for other in others)):
        digits, chances = zip(*choice, strict=True)
        points = score_line([digit, *digits], rules).points
        likelihood += math.prod(chances) * _support(bar, points, rules).sum()
        untried -= math.prod(chances)
    return likelihood + max(untried, 0) * BLIND_FIT


def _weigh_cell(
    cell: int, chances: Chances, filled: Mapping[str, Chances], rules: Rules
) -> Chances:
    """[11]: one cell's chances, given the bars of the lines through it."""
    own, weighed = chances[cell], chances[cell].copy()
    digits = np.flatnonzero(own[:EMPTY] > RULED_OUT).tolist()
    odds = own[digits]
    for name, bar in filled.items():
        if cell in LINES[name]:
            others = [chances[other] for other in LINES[name] if other != cell]
            odds = odds * [_likelihood(bar, digit, own, others, rules) for digit in digits]
    weighed[digits] = own[digits].sum() * odds / odds.sum()
    if weighed.argmax() != own.argmax() and weighed.max() < CLEAR:
        # The ink says one thing and the bars lean to another: a person decides.
        return np.asarray((1 - SUSPICION) * weighed + SUSPICION * own)
    # Slight support comes from guesses about the line's other cells, and must close no question.
    doubt_left = (1 - weighed[own.argmax()]) / (1 - own.max())
    return np.asarray(own if SLIGHT_SUPPORT < doubt_left < 1 else weighed)


def _digits_called_for(
    cell: int, disagreeing: Sequence[Miscount], digits: Sequence[int], rules: Rules
) -> list[int]:
    """Where two or more lines through a cell disagree, the digits that would put them all right."""
    crossing = [each for each in disagreeing if cell in LINES[each.line]]
    if len(crossing) < 2:
        return []
    found = []
    for digit in range(10):
        changed = [*digits[:cell], digit, *digits[cell + 1 :]]
        if all(min(_points(c.line, changed, rules), LARGER) == c.written for c in crossing):
            found.append(digit)
    return found


def weigh_with_bars(
    chances: Chances, bars: Chances | None, rules: Rules, answered: Collection[int] = ()
) -> Chances:
    """The cells' chances [36, 11], with the bars as evidence.

    A clear digit is never changed, but may become a question. Answered cells stay as they are.
    """
    if bars is None:
        return chances
    guesses = chances.argmax(axis=1).tolist()
    filled = _filled_bars(bars, guesses, rules)
    believed = _believed(*_compare(filled, guesses, rules))
    filled = {name: bar for name, bar in filled.items() if name in believed}
    if not filled:
        return chances

    weighed = chances.copy()
    for cell in np.flatnonzero(chances.max(axis=1) < 1 - WORTH_WEIGHING).tolist():
        weighed[cell] = _weigh_cell(cell, chances, filled, rules)
    weighed = keep_clear_digits(chances, weighed)

    guesses = weighed.argmax(axis=1).tolist()
    _, disagreeing = _compare(filled, guesses, rules)
    for cell in set(range(CELLS)) - set(answered):
        others = _digits_called_for(cell, disagreeing, guesses, rules)
        if others and weighed[cell].max() > 1 - SUSPICION:
            weighed[cell] *= 1 - SUSPICION
            weighed[cell, others] += SUSPICION / len(others)
    return weighed


def _may_be_misread(miscount: Miscount) -> bool:
    """Whether the number isn't known, or is the points with a digit lost or gained, as 1 for 10."""
    written, points = str(miscount.written), str(miscount.points)
    return miscount.written == LARGER or written in points or points in written


def check_bars(
    bars: Chances | None, digits: Sequence[int], open_cells: Collection[int], rules: Rules
) -> Verdict:
    """Mark a player's sums. `digits` are the 36 cells, with EMPTY for an empty one.

    Nothing is said about a bar that isn't clearly read, or about a line with an open cell.
    """
    if bars is None:
        return Verdict("nothing")
    filled = _filled_bars(bars, digits, rules)
    agreeing, disagreeing = _compare(filled, digits, rules)
    sure = [each for each in disagreeing if set(LINES[each.line]).isdisjoint(open_cells)]
    if len(sure) >= len(agreeing) + LEAD:
        return Verdict("most-disagree")
    believed = _believed(agreeing, disagreeing)
    miscounted = [each for each in sure if each.line in believed and not _may_be_misread(each)]
    if miscounted:
        return Verdict("miscounted", tuple(miscounted))
    if believed and len(agreeing) == len(filled) and not open_cells:
        return Verdict("all-right")
    return Verdict("nothing")
