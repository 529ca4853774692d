"""Compare a sheet's cells with the points that its player wrote into the bars.

A bar is a checksum of its line, made by someone who saw the real sheet but sometimes miscounts.
`weigh_with_bars` uses the bars to improve the cells' chances, and `check_bars` uses the cells to
find miscounted bars. The argument `bars` is always a result of `digits.bars.read_bars`.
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
# The groups of bars that stand together. Each group is believed or not as a whole, because it may
# hold something else, such as the last game's points.
GROUPS = (set("123456"), set(COLUMN_NAMES), set(DIAGONALS))
SLIP = 0.02  # The chance of one particular wrong number in a bar, relative to the right one.
ODD_SLIP = 0.004  # The same for a number that no line can score, such as 4 for a full house.
BLIND_FIT = 0.2  # How often a bar fits a line by luck. An empty or unclear bar gets this too.
# A bar's number is clear if it has at least this chance once its line's points are weighed in,
# which favours the right number heavily. Among 2,200 simulated bars, the only misread numbers that
# came near this chance were 0s.
CLEARLY_READ = 0.8
CLEAR_ZERO = 0.97  # A 0 needs more, as what remains of a faint digit can pass for a dash.
# The bars are believed if those that agree with their lines outnumber the others by so many. Bars
# that are left over from the last game rarely manage that.
LEAD = 3
# A cell with less doubt keeps its chances, unless a bar that disagrees makes it a question.
WORTH_WEIGHING = 0.002
RULED_OUT = 1e-4  # A digit with a lower chance isn't tried.
# If the bars support a cell's guess but leave more than this share of its doubt, they are ignored.
# A bar that really tests a digit leaves far less.
SLIGHT_SUPPORT = 0.2
# For each other cell of a line, its second likeliest digit is tried too if it has a higher chance
# than this.
RUNNER_UP = 0.02
# If two cells have the same guess and the same rival digit, and one really holds the rival, this is
# the chance that the other does too.
TOGETHER = 0.5
# This share of a cell's chances goes to a rival digit, to raise a question. And if the bars change
# a cell's guess to a digit that is less sure than `CLEAR`, the cell's earlier chances are mixed
# back in with this weight.
SUSPICION = 0.2
# A digit with this chance is a plausible other reading of a cell, if it would explain a bar.
# At this chance, a SLIP of the player is about seventy times as likely as the misreading.
PLAUSIBLE_BEFORE_BARS = 3e-4
# The limit for a plausible digit once `weigh_with_bars` has run. If a bar fits another digit but
# doesn't fit the cell's guess, the weighing multiplies that digit's chance by about 1 / SLIP. So
# the limit is raised by the same factor.
PLAUSIBLE_AFTER_BARS = PLAUSIBLE_BEFORE_BARS / SLIP
# An *open* cell is one that is still in doubt. A line with more open cells than this could have
# nearly any points, so its bar is never called miscounted.
MAX_OPEN_CELLS = 2
MAX_SUSPECTS = 2  # At most so many cells are asked about for one bar.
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


class BarCheck(NamedTuple):
    """What there is to say about a sheet's bars."""

    kind: Literal["nothing", "all-right", "miscounted", "most-disagree"]
    miscounted: tuple[Miscount, ...] = ()
    # With miscounted lines: the written bars that couldn't be checked, so more may be wrong.
    unchecked: tuple[str, ...] = ()
    suspects: tuple[int, ...] = ()  # Open cells whose other reading would explain a bar.


def _filled_bars(bars: Chances, digits: Sequence[int], rules: Rules) -> dict[str, Chances]:
    """Pick the written bars of the lines that count and have no empty cell, by the line's name."""
    counted = counted_lines(rules)
    return {
        name: bar
        for (name, cells), bar in zip(LINES.items(), bars, strict=True)
        if cells in counted
        and bar.argmax() != NOTHING
        and all(digits[cell] != EMPTY for cell in cells)
    }


def _points(name: str, digits: Sequence[int], rules: Rules) -> int:
    """Score the line with this name."""
    return score_line((digits[cell] for cell in LINES[name]), rules).points


@cache  # It takes 0.2 ms, and is needed for every digit that is tried in every line.
def _slips(rules: Rules) -> Floats:
    """Give the relative chance of each entry [ENTRIES] in a bar whose points are wrong."""
    chances = np.full(ENTRIES, ODD_SLIP)
    for line in KINDS_OF_LINE:
        chances[min(score_line(map(int, line), rules).points, LARGER)] = SLIP
    chances[[NOTHING, UNCLEAR]] = BLIND_FIT
    return chances


def _support(bar: Chances, points: int, rules: Rules) -> Floats:
    """Rate how well each entry [ENTRIES] fits both the bar's ink and a line with these points.

    The sum of the result is the likelihood of the points.
    """
    prior = _slips(rules).copy()
    prior[min(points, LARGER)] = 1
    return np.asarray(bar * prior)


def _clear_entry(bar: Chances, points: int, rules: Rules) -> int | None:
    """Give the number in the bar of a line with these points, or None if it isn't clear."""
    support = _support(bar, points, rules)
    entry = int(support.argmax())
    needed = CLEAR_ZERO if entry == 0 else CLEARLY_READ
    if entry > LARGER or support[entry] < needed * support.sum():
        return None
    return entry


def _compare(
    filled: Mapping[str, Chances], digits: Sequence[int], rules: Rules
) -> tuple[list[str], list[Miscount]]:
    """List the lines whose bars clearly agree with these digits, and those that clearly don't."""
    agreeing = []
    disagreeing = []
    for name, bar in filled.items():
        points = _points(name, digits, rules)
        entry = _clear_entry(bar, points, rules)
        if entry == min(points, LARGER):
            agreeing.append(name)
        elif entry is not None:
            disagreeing.append(Miscount(name, entry, points))
    return agreeing, disagreeing


def _believed(agreeing: Sequence[str], disagreeing: Sequence[Miscount]) -> set[str]:
    """Pick the lines whose bars are taken to be about this sheet, because most bars fit it."""
    if len(agreeing) < len(disagreeing) + LEAD:
        return set()
    wrong = {miscount.line for miscount in disagreeing}
    believed = set()
    for group in GROUPS:
        if len(group.intersection(agreeing)) >= max(len(group & wrong), 1):
            believed |= group
    return believed


def _options(other_chances: Chances, cell_chances: Chances, digit: int) -> list[tuple[int, float]]:
    """List another cell's likeliest digits and their chances, supposing this cell holds `digit`.

    The two cells aren't independent. A writer's odd 8 is misread as a 0 in every cell, and a pair
    of 8s scores the same as a pair of 0s.
    """
    chances = other_chances[:EMPTY].copy()
    if other_chances.argmax() == cell_chances.argmax() != digit:
        together = TOGETHER * min(other_chances[digit] / cell_chances[digit], 1)
        chances *= 1 - together
        chances[digit] += together
    first, second = np.argsort(-chances)[:2].tolist()
    tried = [first, second] if chances[second] > RUNNER_UP else [first]
    return [(option, chances[option]) for option in tried]


def _likelihood(
    bar: Chances, digit: int, cell_chances: Chances, others: Sequence[Chances], rules: Rules
) -> float:
    """Rate how well a line's bar fits this digit in one of its cells, whatever the others hold."""
    likelihood = 0.0
    untried = 1.0
    for choice in itertools.product(*(_options(other, cell_chances, digit) for other in others)):
        digits, chances = zip(*choice, strict=True)
        points = score_line([digit, *digits], rules).points
        likelihood += math.prod(chances) * _support(bar, points, rules).sum()
        untried -= math.prod(chances)
    return likelihood + max(untried, 0) * BLIND_FIT


def _weigh_cell(
    cell: int, chances: Chances, filled: Mapping[str, Chances], rules: Rules
) -> Chances:
    """Give one cell's chances [11], once the bars of the lines through it are weighed in."""
    cell_chances = chances[cell]
    weighed = chances[cell].copy()
    digits = np.flatnonzero(cell_chances[:EMPTY] > RULED_OUT).tolist()
    odds = cell_chances[digits]
    for name, bar in filled.items():
        if cell in LINES[name]:
            others = [chances[other] for other in LINES[name] if other != cell]
            odds = odds * [_likelihood(bar, digit, cell_chances, others, rules) for digit in digits]
    weighed[digits] = cell_chances[digits].sum() * odds / odds.sum()
    if weighed.argmax() != cell_chances.argmax() and weighed.max() < CLEAR:
        # The ink says one thing and the bars lean to another: a person decides.
        return np.asarray((1 - SUSPICION) * weighed + SUSPICION * cell_chances)
    # If the bars lower the doubt only a little, ignore them. So small a gain may rest on wrong
    # guesses for the line's other cells.
    doubt_left = (1 - weighed[cell_chances.argmax()]) / (1 - cell_chances.max())
    return np.asarray(cell_chances if SLIGHT_SUPPORT < doubt_left < 1 else weighed)


def _fits(name: str, written: int, digits: Sequence[int], rules: Rules) -> bool:
    """Tell whether the line with this name has the points that are written in its bar."""
    return min(_points(name, digits, rules), LARGER) == written


def _with_digit(digits: Sequence[int], cell: int, digit: int) -> list[int]:
    """Copy a sheet's digits, with one cell changed."""
    return [*digits[:cell], digit, *digits[cell + 1 :]]


def _digits_called_for(
    cell: int, disagreeing: Sequence[Miscount], digits: Sequence[int], rules: Rules
) -> list[int]:
    """List the digits for a cell that would make all disagreeing lines through it fit their bars.

    The list is empty unless at least two lines through the cell disagree.
    """
    crossing = [miscount for miscount in disagreeing if cell in LINES[miscount.line]]
    if len(crossing) < 2:
        return []
    fitting = []
    for digit in range(10):
        changed = _with_digit(digits, cell, digit)
        if all(_fits(line, written, changed, rules) for line, written, _ in crossing):
            fitting.append(digit)
    return fitting


def _misreadings(
    miscount: Miscount,
    digits: Sequence[int],
    chances: Chances,
    agreeing: Sequence[str],
    rules: Rules,
) -> list[tuple[int, int]]:
    """List the plausible misreadings of one cell that would explain a bar, the likeliest first.

    Each item is a cell and the digit that the cell may really hold. That digit must leave the
    points of the `agreeing` lines as they are.

    `digits` are the sheet's present guesses. The `chances` [36, 11] must be from before the bars
    were weighed in. Otherwise a bar would make a digit plausible, and then be explained by that
    digit.
    """
    misreadings = []
    for cell in LINES[miscount.line]:
        crossing = [name for name in agreeing if cell in LINES[name]]
        for digit in np.flatnonzero(chances[cell, :EMPTY] > PLAUSIBLE_BEFORE_BARS).tolist():
            changed = _with_digit(digits, cell, digit)
            harmless = all(
                _points(name, changed, rules) == _points(name, digits, rules) for name in crossing
            )
            if harmless and _fits(miscount.line, miscount.written, changed, rules):
                misreadings.append((cell, digit))
    return sorted(misreadings, key=lambda misreading: -chances[misreading])


def weigh_with_bars(
    chances: Chances, bars: Chances | None, rules: Rules, answered: Collection[int] = ()
) -> Chances:
    """Weigh the cells' chances [36, 11] by the points that are written in the bars.

    A guess is never changed if its chance was at least `CLEAR`, or if its cell was not among the
    `doubtful_cells`. Such a cell may still become a question. Answered cells stay as they are.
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
    agreeing, disagreeing = _compare(filled, guesses, rules)
    rivals = {cell: _digits_called_for(cell, disagreeing, guesses, rules) for cell in range(CELLS)}
    # Before the player is blamed for a bar, ask about a cell that may have been misread.
    for miscount in disagreeing:
        for cell, digit in _misreadings(miscount, guesses, chances, agreeing, rules)[:MAX_SUSPECTS]:
            rivals[cell] = rivals[cell] or [digit]
    for cell, digits in rivals.items():
        if digits and cell not in answered and weighed[cell].max() > 1 - SUSPICION:
            weighed[cell] *= 1 - SUSPICION
            weighed[cell, digits] += SUSPICION / len(digits)
    return weighed


def _may_be_misread(miscount: Miscount) -> bool:
    """Tell whether the bar may be misread: above 12, or a digit lost or gained (1 for 10)."""
    written = str(miscount.written)
    points = str(miscount.points)
    return miscount.written == LARGER or written in points or points in written


def _may_be_explained(
    miscount: Miscount, digits: Sequence[int], options: Mapping[int, Sequence[int]], rules: Rules
) -> bool:
    """Tell whether some reading of a line's open cells gives the points in its bar."""
    line = LINES[miscount.line]
    if sum(cell in options for cell in line) > MAX_OPEN_CELLS:
        return True
    readings = itertools.product(*(options.get(cell, [digits[cell]]) for cell in line))
    totals = (score_line(reading, rules).points for reading in readings)
    return any(min(points, LARGER) == miscount.written for points in totals)


def check_bars(
    bars: Chances | None,
    digits: Sequence[int],
    open_cells: Collection[int],
    rules: Rules,
    chances: Chances | None = None,
) -> BarCheck:
    """Check a player's sums. `digits` are the 36 cells, with EMPTY for an empty one.

    A player is never blamed for a bar that isn't clearly read, nor for one that another reading of
    the `open_cells` would explain. An open cell may hold any digit that its `chances` [36, 11]
    from `weigh_with_bars` make plausible. If no `chances` are given, an open cell may hold any
    digit at all.
    """
    if bars is None:
        return BarCheck("nothing")
    plausible = np.ones((CELLS, EMPTY), bool)
    if chances is not None:
        plausible = chances[:, :EMPTY] > PLAUSIBLE_AFTER_BARS
    options = {cell: np.flatnonzero(plausible[cell]).tolist() for cell in open_cells}
    filled = _filled_bars(bars, digits, rules)
    agreeing, disagreeing = _compare(filled, digits, rules)
    believed = _believed(agreeing, disagreeing)

    sure: list[Miscount] = []
    suspects: set[int] = set()
    for miscount in disagreeing:
        if not _may_be_explained(miscount, digits, options, rules):
            sure.append(miscount)
        elif miscount.line in believed:
            suspects.update(options.keys() & LINES[miscount.line])
    if len(sure) >= len(agreeing) + LEAD:
        return BarCheck("most-disagree")
    miscounted = [slip for slip in sure if slip.line in believed and not _may_be_misread(slip)]
    if miscounted:
        checked = {*agreeing, *(slip.line for slip in miscounted)}
        unchecked = tuple(name for name in filled if name not in checked)
        return BarCheck("miscounted", tuple(miscounted), unchecked, tuple(sorted(suspects)))
    if believed and len(agreeing) == len(filled) and not open_cells:
        return BarCheck("all-right")
    return BarCheck("nothing", suspects=tuple(sorted(suspects)))
