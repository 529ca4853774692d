"""What an odd form that was learned later says about a kept game. It asks, and changes nothing."""

from dataclasses import replace

from kq_rules.sheet import CELL_NAMES
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.sheets import Game, OpenCells, Sheet, digits_by_cell
from kq_vision.weigh.questions import total_range

WORTH_A_LOOK = 0.1  # the chance that a cell has the form


def _leaders(game: Game) -> set[str]:
    return {placing.sheet for placing in game.ranking if placing.rank == 1}


def _opened(sheet: Sheet, options: dict[str, list[int]], game: Game) -> Sheet:
    """The same digits and total, with further cells uncertain."""
    options = options | sheet.options
    digits = [digit or 0 for digit in digits_by_cell(sheet).values()]
    by_number = {CELL_NAMES.index(cell): each for cell, each in options.items()}
    return replace(
        sheet,
        uncertain=list(dict.fromkeys([*options, *sheet.uncertain])),
        options=options,
        total_range=total_range(digits, by_number, game.rules),
    )


def with_hindsight(game: Game, unscored: UnscoredGame, key: str) -> Game:
    """Add a question about the sheet `key`, if its odd forms could change who won.

    In the `unscored`, that sheet has its player's hand as it is known now.
    """
    evidence = next(entry.best for entry in unscored.photographed if entry.id == key)
    sheet = next(sheet for sheet in game.sheets if sheet.id == key)
    if not evidence.forms or not sheet.score or sheet.dropped:
        return game
    again = score_game(unscored)
    if _leaders(again) == _leaders(game) and all(doubt.sheet != key for doubt in again.doubts):
        return game
    digits, options = list(digits_by_cell(sheet).values()), {}
    for form in evidence.forms:
        for cell in (-form.shares).argsort().tolist():
            is_open = cell not in evidence.answered_cells and digits[cell] == form.read
            if is_open and form.shares[cell] > WORTH_A_LOOK:
                options[CELL_NAMES[cell]] = [form.read, form.digit]
    if not options:
        return game
    question = OpenCells(key, list(options)[:1])
    return replace(
        game,
        sheets=[_opened(each, options, game) if each is sheet else each for each in game.sheets],
        questions=[question, *(each for each in game.questions if each.sheet != key)],
    )
