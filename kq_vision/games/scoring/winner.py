"""Work out how sure a game's winners and totals are, and on which cells that depends."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_vision.arrays import Chances
from kq_vision.sheets import Sheet, digits_by_cell
from kq_vision.weigh.questions import points_with

SURE = 0.99  # A game is decided if its winners are right with at least this chance.
# An uncertain cell is asked about if its chance of making the total wrong is above this. Then at
# least one answer in five puts a total right.
WORTH_ASKING = 0.2
# It is also asked about if more points than this are at stake, which means that it is expected to
# put the total off by so many. This catches an unlikely digit that would make or break a long
# combination.
POINTS_AT_STAKE = 0.5
# The limit for a game without shared throws that needs a person anyway. Nothing else checks its
# cells, and one more question takes only a moment. In simulated seasons, a limit of 0.3 leaves one
# total in 40 wrong.
FEW_POINTS_AT_STAKE = 0.1
# A digit with less chance in a cell is ignored. All such digits together can't outweigh `SURE`.
SMALLEST_CHANCE = 1e-4

Spread = Mapping[int, float]  # the chance of each number of points


def deciding_cells(
    sheets: Sequence[Sheet], chances: Mapping[str, Chances], rules: Rules
) -> dict[str, list[str]]:
    """Find, by sheet's id, the cells that must be answered before the winners are sure.

    Cells are taken to move a total independently of each other. That doesn't hold for several
    unreadable cells, which may well make a combination together. So all such cells are deciding,
    unless the winners are the same over the whole range of their sheet's total.
    """
    totals = {sheet.id: sheet.total for sheet in sheets if sheet.total is not None}
    if len(totals) < 2:
        return {}
    leaders = [sheet for sheet, total in totals.items() if total == max(totals.values())]
    shifts = {s.id: _shifts(s, chances[s.id], rules) if s.score else {} for s in sheets}
    contenders = _contenders({sheet.id: sheet.total_range for sheet in sheets if sheet.total_range})
    deciding = {
        sheet.id: list(sheet.unreadable)
        for sheet in sheets
        if sheet.id in contenders and len(sheet.unreadable) > 1
    }

    def unasked(sheet: str) -> list[str]:
        return [cell for cell in shifts[sheet] if cell not in deciding.get(sheet, ())]

    def spread(sheet: str, confirmed: str = "") -> Spread:
        """Give a sheet's possible totals, if its deciding and `confirmed` cells are as guessed."""
        cells = [cell for cell in unasked(sheet) if cell != confirmed]
        return _add_up(totals[sheet], (shifts[sheet][cell] for cell in cells))

    # Keep adding the cell whose answer would make the leaders surest.
    while _chance_of(leaders, spreads := {sheet: spread(sheet) for sheet in totals}) < SURE:
        chance_after = {}
        for sheet in shifts:
            for cell in unasked(sheet):
                answered = {**spreads, sheet: spread(sheet, cell)}
                chance_after[sheet, cell] = _chance_of(leaders, answered)
        sheet, cell = max(chance_after, key=chance_after.__getitem__)
        deciding.setdefault(sheet, []).append(cell)
    return deciding


def cells_for_total(sheet: Sheet, chances: Chances, rules: Rules, limit: float) -> list[str]:
    """Find the cells whose answers may well put the total right, the most points at stake first.

    A cell with more points at stake than `limit` is among them, however likely its guess is.
    """
    if not sheet.score:
        return []
    stakes = {}
    for cell, spread in _shifts(sheet, chances, rules).items():
        stake = sum(chance * abs(points) for points, chance in spread.items())
        if cell in sheet.uncertain and (stake > limit or 1 - spread[0] > WORTH_ASKING):
            stakes[cell] = stake
    return sorted(stakes, key=stakes.__getitem__, reverse=True)


def _shifts(sheet: Sheet, chances: Chances, rules: Rules) -> dict[str, Spread]:
    """Find the cells that can move a sheet's total, each with the chance of each move in points."""
    digits = [digit or 0 for digit in digits_by_cell(sheet).values()]
    rivals = chances[:, :10] * (np.arange(10) != np.array(digits)[:, None])
    shifts: dict[str, Spread] = {}
    for cell in np.flatnonzero(rivals.max(axis=1) > SMALLEST_CHANCE).tolist():
        points = points_with(digits, cell, digits[cell], rules)
        spread: defaultdict[int, float] = defaultdict(float)
        for digit in np.flatnonzero(rivals[cell] > SMALLEST_CHANCE).tolist():
            spread[points_with(digits, cell, digit, rules) - points] += rivals[cell, digit]
        spread[0] += 1 - sum(spread.values())
        if len(spread) > 1:
            shifts[CELL_NAMES[cell]] = spread
    return shifts


def _add_up(total: int, shifts: Iterable[Spread]) -> Spread:
    """Give the chance of each total, when each of the shifts moves it independently."""
    spread = {total: 1.0}
    for shift in shifts:
        shifted: defaultdict[int, float] = defaultdict(float)
        for points, chance in spread.items():
            for move, share in shift.items():
                shifted[points + move] += chance * share
        spread = shifted
    return spread


def _chance_of(leaders: Sequence[str], spreads: Mapping[str, Spread]) -> float:
    """Give the chance that exactly the `leaders` have the highest total. Sheets go by their id."""

    def chance_of_fitting(sheet: str, highest: int) -> float:
        if sheet in leaders:
            return spreads[sheet].get(highest, 0)
        return sum(chance for total, chance in spreads[sheet].items() if total < highest)

    return sum(
        math.prod(chance_of_fitting(sheet, highest) for sheet in spreads)
        for highest in spreads[leaders[0]]
    )


def _contenders(ranges: Mapping[str, tuple[int, int]]) -> list[str]:
    """List the sheets whose totals could change who wins, within these ranges (lowest, highest)."""
    floor = max((low for low, _ in ranges.values()), default=0)
    could_win = [sheet for sheet, (_, high) in ranges.items() if high >= floor]
    if len(could_win) < 2:
        return []
    return [sheet for sheet in could_win if ranges[sheet][0] < ranges[sheet][1]]
