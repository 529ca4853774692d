"""How sure a game's winners and totals are, and on which cells that hangs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_vision.arrays import Chances
from kq_vision.sheets import Sheet, digits_by_cell
from kq_vision.weigh.questions import points_with

SURE = 0.99  # the chance that the winners are right, from which a game is decided
WORTH_ASKING = 0.2  # the chance that a cell puts its total off: one question in five mends one
SMALLEST_CHANCE = 1e-4  # of another digit in a cell; all below it together can't tip that

Spread = Mapping[int, float]  # the chance of each number of points


def _shifts(sheet: Sheet, chances: Chances, rules: Rules) -> dict[str, Spread]:
    """Work out for each cell that can move the total, by how much."""
    digits = [digit or 0 for digit in digits_by_cell(sheet).values()]
    others = chances[:, :10] * (np.arange(10) != np.array(digits)[:, None])
    shifts: dict[str, Spread] = {}
    for cell in np.flatnonzero(others.max(axis=1) > SMALLEST_CHANCE).tolist():
        now, spread = points_with(digits, cell, digits[cell], rules), defaultdict[int, float](float)
        for digit in np.flatnonzero(others[cell] > SMALLEST_CHANCE).tolist():
            spread[points_with(digits, cell, digit, rules) - now] += others[cell, digit]
        spread[0] += 1 - sum(spread.values())
        if len(spread) > 1:
            shifts[CELL_NAMES[cell]] = spread
    return shifts


def _added(total: int, shifts: Iterable[Spread]) -> Spread:
    spread = {total: 1.0}
    for shift in shifts:
        before, spread = spread, defaultdict(float)
        for points, chance in before.items():
            for more, share in shift.items():
                spread[points + more] += chance * share
    return spread


def _chance(spreads: Mapping[str, Spread], leaders: Sequence[str]) -> float:
    """The chance that just these sheets share the highest total."""
    return sum(
        math.prod(
            spread.get(best, 0)
            if sheet in leaders
            else sum(chance for total, chance in spread.items() if total < best)
            for sheet, spread in spreads.items()
        )
        for best in spreads[leaders[0]]
    )


def _contenders(ranges: Mapping[str, tuple[int, int]]) -> list[str]:
    """The sheets whose totals could, within these ranges, change who wins."""
    floor = max((low for low, _ in ranges.values()), default=0)
    within_reach = [sheet for sheet, (_, high) in ranges.items() if high >= floor]
    return [s for s in within_reach if ranges[s][0] < ranges[s][1] and len(within_reach) > 1]


def deciding_cells(
    sheets: Sequence[Sheet], chances: Mapping[str, Chances], rules: Rules
) -> dict[str, list[str]]:
    """Find, by sheet, the cells that must be answered before the winners are sure.

    Cells are taken to move the total independently. Several that nobody saw may well make a
    combination together, so their sheet's whole range must leave no other winner either.
    """
    totals = {sheet.id: sheet.total for sheet in sheets if sheet.total is not None}
    if len(totals) < 2:
        return {}
    leaders = [sheet for sheet, total in totals.items() if total == max(totals.values())]
    shifts = {s.id: _shifts(s, chances[s.id], rules) if s.score else {} for s in sheets}
    moving = _contenders({sheet.id: sheet.total_range for sheet in sheets if sheet.total_range})
    deciding = {s.id: list(s.unreadable) for s in sheets if s.id in moving and s.unreadable[1:]}

    def spread(sheet: str, *more: str) -> Spread:
        known = (*deciding.get(sheet, ()), *more)
        return _added(totals[sheet], (s for cell, s in shifts[sheet].items() if cell not in known))

    while _chance(spreads := {sheet: spread(sheet) for sheet in totals}, leaders) < SURE:
        left = [(s, cell) for s in shifts for cell in shifts[s] if cell not in deciding.get(s, ())]
        sheet, cell = max(left, key=lambda at: _chance({**spreads, at[0]: spread(*at)}, leaders))
        deciding.setdefault(sheet, []).append(cell)
    return deciding


def cells_for_total(sheet: Sheet, chances: Chances, rules: Rules) -> list[str]:
    """Find the cells whose answers may well put the total right, the likeliest first."""
    harmless = {cell: spread[0] for cell, spread in _shifts(sheet, chances, rules).items()}
    worth = [cell for cell in sheet.uncertain if 1 - harmless.get(cell, 1) > WORTH_ASKING]
    return sorted(worth, key=harmless.__getitem__)
