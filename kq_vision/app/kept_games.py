"""A kept game's totals and doubts, worked out again from what the scorebook holds."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from kq_rules import Rules, score_sheet
from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.games.winner import contenders
from kq_vision.sheets import Doubt
from kq_vision.store.scorebook import NO_DIGIT, KeptGame, KeptSheet
from kq_vision.weigh.questions import total_range

_ONE_MISSING = ("unread-photo", "cut-off-sheet")  # each such doubt stands for one sheet


def free_id(wanted: str, is_taken: Callable[[str], object]) -> str:
    while is_taken(wanted):
        wanted = hashlib.sha256(wanted.encode()).hexdigest()[: len(wanted)]
    return wanted


def _scored(sheet: KeptSheet, rules: Rules) -> KeptSheet:
    if NO_DIGIT in sheet.digits:
        return replace(sheet, total=None)
    rows = ([digit or 0 for digit in row] for row in sheet.rows)
    return replace(sheet, total=score_sheet(rows, rules).total)


def _range(sheet: KeptSheet, game: KeptGame) -> tuple[int, int]:
    """A cell that was doubted may hold any digit: the other sheets may have spoken against it."""
    if not sheet.options:
        return sheet.total or 0, sheet.total or 0
    doubted = {cell for d in game.doubts if game.doubted(d) is sheet for cell in d.cells}
    options = {
        CELL_NAMES.index(cell): range(10) if cell in doubted else digits
        for cell, digits in sheet.options.items()
    }
    return total_range(list(map(int, sheet.digits)), options, game.rules)


def _still_holds(doubt: Doubt, game: KeptGame) -> bool:
    sheet = game.doubted(doubt)
    if doubt.code in ("same-player", "incomplete-sheet", "uncertain-cells"):
        return False  # `_doubts` finds them anew
    if doubt.code == "lone-sheet":
        return len(game.sheets) == 1
    if doubt.code == "place-in-doubt":
        return sheet is not None and bool(sheet.options)
    return sheet is not None or doubt.code not in ("retake", "stray-sheet")


def _doubts(game: KeptGame) -> Iterator[Doubt]:
    yield from (doubt for doubt in game.doubts if _still_holds(doubt, game))
    deciding = contenders({s.id: _range(s, game) for s in game.sheets if s.total is not None})
    first_of: dict[str, str] = {}
    for sheet in game.sheets:
        if sheet.named_by and first_of.setdefault(name_key(sheet.player), sheet.id) != sheet.id:
            yield Doubt("same-player", sheet.id)
        if sheet.total is None:
            yield Doubt("incomplete-sheet", sheet.id)
        elif sheet.id in deciding:
            yield Doubt("uncertain-cells", sheet.id, tuple(sheet.options))


def _results(sheets: Sequence[KeptSheet]) -> list[tuple[str, int]]:
    return sorted((sheet.digits, sheet.total or 0) for sheet in sheets)


def _no_less_sure(new: KeptGame, old: KeptGame) -> bool:
    """Ranges are cruder than the chances by which the old game's winners were found sure."""
    before = {sheet.id: sheet for sheet in old.sheets}
    return not any(doubt.code == "uncertain-cells" for doubt in old.doubts) and [
        (s.id, s.total, s.options.keys() <= before.get(s.id, s).options.keys()) for s in new.sheets
    ] == [(s.id, s.total, True) for s in old.sheets]


def _by_id(game: KeptGame) -> dict[str, KeptSheet]:
    return {sheet.id: sheet for sheet in game.all_sheets}


def revised(game: KeptGame, sheets: Iterable[KeptSheet], rules: Rules | None = None) -> KeptGame:
    """With these in place of all its sheets. A ranking that a person accepted must be the same."""
    rules = rules or game.rules
    new = replace(game, rules=rules).holding(_scored(sheet, rules) for sheet in sheets)
    if rules == game.rules and _by_id(new) == _by_id(game):
        return game
    doubts, joined = list(_doubts(new)), len(new.all_sheets) - len(game.all_sheets)
    if _no_less_sure(new, game):
        doubts = [doubt for doubt in doubts if doubt.code != "uncertain-cells"]
    for doubt in [d for d in doubts if d.code in _ONE_MISSING][: max(joined, 0)]:
        doubts.remove(doubt)
    stands = game.stands and _results(new.sheets) == _results(game.sheets)
    return replace(new, doubts=tuple(doubts), stands=stands)
