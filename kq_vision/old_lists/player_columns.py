"""Decide which columns are players, in a list that has a row for each game.

A column is a player's if it holds numbers, unless its heading or its numbers show it to be
something else. Families invent headings freely, so the numbers are the stronger test: a column that
can be worked out from the others, such as their sum, is no player's whatever it is called.

Each way to work out a column is a "pattern", and a row in which a pattern holds is a "hit". A real
player's totals give some hits too, so the test asks how likely that many hits are by luck.
"""

import itertools
import logging
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from kq_rules.standings import name_key
from kq_vision.old_lists.cells import CONFIRMED, is_away, is_broken, whole_number
from kq_vision.old_lists.headings import Heading, player_in
from kq_vision.old_lists.sections import Section
from kq_vision.old_lists.tables import Row

log = logging.getLogger(__name__)

# For each pattern, the chance that a real player's total gives a hit in one game. These suit totals
# that spread by about 12 points. That of an average is doubled, as it may be rounded either way.
# A "twin" equals another column, a "lead" is the highest number minus the second highest, and a
# "spread" is the highest minus the lowest.
LUCK_BY_PATTERN = {
    "sum": 0.01,
    "running total": 0.02,
    "max": 0.03,
    "min": 0.03,
    "twin": 0.03,
    "lead": 0.04,
    "spread": 0.04,
    "average": 0.06,
}
# A column is clearly no player's if the chance of getting its hits by luck is below CLEAR_LUCK,
# which takes three or four hits. At least CLEAR_SHARE of its rows must be hits; the rest may be
# slips.
CLEAR_LUCK = 2e-5
CLEAR_SHARE = 0.7
# If a column meets only these weaker limits, the list is refused. Its hits are too many for luck,
# but too few to leave the column out without asking.
SUSPECT_LUCK = 1e-3
SUSPECT_SHARE = 0.5
HEADING_LUCK = 0.02  # "Max" and "Min" may be names, so such a heading counts for about one hit.
MIN_NUMBERS = 3  # It takes this many to show that a column holds row numbers, ranks or the like.
TESTED_ROWS = 100  # Only this many of a column's numbers are tested. They are plenty for a pattern.

Numbers = dict[int, int]  # The numbers of one row by their column, without zeros.
# What a column can be worked out as, from at least two other numbers in its row.
_FORMULAS: dict[str, Callable[[list[int]], float]] = {
    "sum": sum,
    "max": max,
    "min": min,
    "average": lambda numbers: sum(numbers) / len(numbers),
    "lead": lambda numbers: max(numbers) - sorted(numbers)[-2],
    "spread": lambda numbers: max(numbers) - min(numbers),
}


# If A is the difference of B and C, then B is the sum of A and C. So a difference shows that one of
# the three is no player, but not which.
_DIFFERENCES = ("lead", "spread")


class _Fit(NamedTuple):
    """How well a column follows from others in one way."""

    pattern: str
    hits: int  # The number of rows in which the pattern holds.
    tested: int  # The number of rows in which it can be tested.
    is_one_way: bool  # False if one of the other columns could as well be the one worked out.


class _Suspect(NamedTuple):
    """A column that may be no player's. Suspects are compared field by field, in this order."""

    share: float  # The share of the tested rows that are hits.
    heading_agrees: bool  # The heading names the pattern, as "Max" does.
    is_twin: bool  # Two equal columns outweigh a formula that either of them would fit.
    is_one_way: bool
    column: int
    is_clear: bool


def player_columns(section: Section, rows: Sequence[Row], plausible: range) -> dict[int, str]:
    """Return each player's name by their column. Raises `KqError` if a column is unclear.

    `rows` are the section's rows that may be games, and `plausible` is the range of real totals.
    """
    columns = [
        column
        for column in section.filled_columns
        if column != section.date_column and _may_be_player(section, rows, column)
    ]
    # Small numbers beside real totals count something else, such as ranks, wins or jokers. If there
    # are only small numbers, they are left for the checks of the totals, which say what is wrong.
    real = [column for column in columns if not _is_always_small(rows, column, plausible)]
    table = [numbers_in(row, real) for row in rows]
    while (worked_out := _worked_out_column(section, rows, table, real)) is not None:
        real.remove(worked_out)
    columns = real or columns

    players: dict[int, str] = {}
    for column in columns:
        name = player_in(section.header.cell(column))
        if not name:
            row = next(row for row in rows if not is_away(row.cell(column)))
            raise section.refusal("list.no-heading", row, column)
        if name_key(name) in map(name_key, players.values()):
            raise section.refusal("list.name-twice", section.header, column)
        players[column] = name
    for column in section.columns(Heading.DATE):
        starts_second_list = section.date_column < column < max(players, default=0)
        if starts_second_list and min(players) < column and section.holds_dates(column):
            raise section.refusal("list.side-by-side", section.header, column)
    return players


def numbers_in(row: Row, columns: Sequence[int]) -> Numbers:
    """Return the numbers that a row has in these columns."""
    return {column: number for column in columns if (number := whole_number(row.cell(column)))}


def _may_be_player(section: Section, rows: Sequence[Row], column: int) -> bool:
    """Tell whether a column's heading could be a name, and its cells could be totals.

    A mistyped or broken total counts too, so that it is reported and not passed over.
    """
    if section.kind(column):
        return False
    cells = [row.cell(column) for row in rows if not is_away(row.cell(column))]
    has_totals = any(re.match(r"\W?\d", cell) or is_broken(cell) for cell in cells)
    return has_totals and not _counts_up([n for n in map(whole_number, cells) if n])


def _counts_up(numbers: Sequence[int]) -> bool:
    """Tell whether a column numbers the games: 1, 2, 3, perhaps from 1 again on each evening."""
    steps = list(itertools.pairwise(numbers))
    if len(numbers) < MIN_NUMBERS or any(now not in (1, last + 1) for last, now in steps):
        return False
    # A numbering may carry on from an earlier list, but 41, 42, 43 could also be a player's totals.
    return max(numbers) > 1 and (numbers[0] == 1 or len(steps) > MIN_NUMBERS)


def _is_always_small(rows: Sequence[Row], column: int, plausible: range) -> bool:
    """Tell whether a column has several numbers, which are all below any real total."""
    cells = [row.cell(column) for row in rows if not is_away(row.cell(column))]
    if len(cells) < MIN_NUMBERS or any(cell.endswith(CONFIRMED) for cell in cells):
        return False
    return all((whole_number(cell) or plausible.start) < plausible.start for cell in cells)


def _worked_out_column(
    section: Section, rows: Sequence[Row], table: Sequence[Numbers], columns: Sequence[int]
) -> int | None:
    """Return the column that follows best from the others, if any clearly does.

    It has to be the best one. Beside a column of highest totals, a player who often wins also
    equals the highest of the other columns, only less often. Raises `KqError` for a suspect column.
    """
    headings = {column: section.header.cell(column).lower().rstrip(".") for column in columns}
    suspects = []
    for column in columns:
        if any(row.cell(column).endswith(CONFIRMED) for row in rows):
            continue
        # A heading such as "Max" hints at a formula only if no player's column follows it.
        is_behind_players = all(headings[c] in _FORMULAS for c in columns if c > column)
        heading = headings[column] if is_behind_players else ""
        for fit in _fits(table, column, columns):
            share = fit.hits / fit.tested
            heading_agrees = heading == fit.pattern and fit.is_one_way and share == 1
            luck = LUCK_BY_PATTERN[fit.pattern] ** fit.hits * math.comb(fit.tested, fit.hits)
            if heading_agrees:
                luck *= HEADING_LUCK
            if luck < SUSPECT_LUCK and share >= SUSPECT_SHARE:
                is_twin = fit.pattern == "twin"
                is_clear = luck < CLEAR_LUCK and share >= CLEAR_SHARE and fit.is_one_way
                suspects.append(
                    _Suspect(share, heading_agrees, is_twin, fit.is_one_way, column, is_clear)
                )
    if not suspects:
        return None
    best = max(suspects)
    if not best.is_clear:
        raise section.refusal("list.player-or-not", section.header, best.column)
    log.info("The column %r follows from others.", section.header.cell(best.column))
    return best.column


def _fits(table: Sequence[Numbers], column: int, columns: Sequence[int]) -> Iterator[_Fit]:
    """Yield how well a column follows from the other `columns` in each of the known ways."""
    rows = list(itertools.islice((row for row in table if column in row), TESTED_ROWS))
    others = {other for other in columns if other != column}
    # A formula usually rests on the columns to its left. Those to its right may be more formulas.
    to_the_left = {other for other in others if other < column}
    for sources in (to_the_left, others):
        cases = [(row[column], [row[other] for other in row if other in sources]) for row in rows]
        cases = [(number, inputs) for number, inputs in cases if len(inputs) > 1]
        for pattern, formula in _FORMULAS.items() if cases else ():
            # An average may be rounded either way.
            hits = sum(abs(number - formula(inputs)) < 1 for number, inputs in cases)
            is_one_way = sources == to_the_left and pattern not in _DIFFERENCES
            yield _Fit(pattern, hits, len(cases), is_one_way)

    # A running total either adds another column's number to its last value, or starts anew from it.
    added: Counter[int] = Counter()
    equal: Counter[int] = Counter()
    last = 0
    changes = 0
    for row in rows:
        if row[column] != last:  # It stays the same while its player is away.
            changes += 1
            equal.update(other for other in row if row[other] == row[column])
            added.update(other for other in row if last and row[other] == row[column] - last)
        last = row[column]
    for other in others:
        hits = added[other] + equal[other]
        if added[other]:
            yield _Fit("running total", min(hits, changes), changes, is_one_way=True)
        elif hits == changes > 0:  # Of two equal columns, there is no telling which is the copy.
            yield _Fit("twin", hits, changes, is_one_way=False)
