"""Check a kept game again once one of its players' odd forms has been learned.

This may add a question to the game, but never changes a total.
"""

from dataclasses import replace

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.sheets import Game, OpenCells, Sheet, digits_by_cell
from kq_vision.total_range import total_range

WORTH_A_LOOK = 0.1  # a cell becomes uncertain from this chance that it has the odd form


def with_hindsight(game: Game, unscored: UnscoredGame, sheet_id: str) -> Game:
    """Add a question about one sheet of a kept game, if its odd forms could change who won.

    In `unscored`, that sheet has its player's handwriting as it is known now. If there is nothing
    to ask, the very same `game` comes back.
    """
    photo = next(sheet.best for sheet in unscored.photographed if sheet.id == sheet_id)
    sheet = next(sheet for sheet in game.sheets if sheet.id == sheet_id)
    if not photo.forms or not sheet.score or sheet.dropped:
        return game
    rescored = score_game(unscored)
    is_in_doubt = any(doubt.sheet == sheet_id for doubt in rescored.doubts)
    if _leaders(rescored) == _leaders(game) and not is_in_doubt:
        return game
    options = _cells_with_odd_form(photo, sheet)
    if not options:
        return game
    opened = _with_open_cells(sheet, options, game.rules)
    other_questions = [question for question in game.questions if question.sheet != sheet_id]
    return replace(
        game,
        sheets=[opened if other is sheet else other for other in game.sheets],
        questions=[OpenCells(sheet_id, list(options)[:1]), *other_questions],
    )


def _leaders(game: Game) -> set[str]:
    return {placing.sheet for placing in game.ranking if placing.rank == 1}


def _cells_with_odd_form(photo: SheetPhoto, sheet: Sheet) -> dict[str, list[int]]:
    """Find the unanswered cells that may have an odd form, the likeliest first.

    Returns, for each cell's name, the digit that was kept and the digit that it may be.
    """
    digits = list(digits_by_cell(sheet).values())
    options = {}
    for form in photo.forms:
        for cell in (-form.shares).argsort().tolist():
            is_open = cell not in photo.answered_cells and digits[cell] == form.read
            if is_open and form.shares[cell] > WORTH_A_LOOK:
                options[CELL_NAMES[cell]] = [form.read, form.digit]
    return options


def _with_open_cells(sheet: Sheet, options: dict[str, list[int]], rules: Rules) -> Sheet:
    """Make further cells of a sheet uncertain, and widen its range. Its digits and total stay."""
    options = options | sheet.options
    digits = [digit or 0 for digit in digits_by_cell(sheet).values()]
    by_number = {CELL_NAMES.index(cell): choices for cell, choices in options.items()}
    return replace(
        sheet,
        uncertain=list(dict.fromkeys([*options, *sheet.uncertain])),
        options=options,
        total_range=total_range(digits, by_number, rules),
    )
