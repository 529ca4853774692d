"""Decide when a game on the page has all its sheets, which come in one by one.

That is decided once, and then stored. So nothing that happens to another game can reopen it.
"""

from collections.abc import Sequence
from datetime import datetime

from kq_vision.book.database import Database
from kq_vision.book.nearby_games import earlier_that_evening
from kq_vision.book.verdicts import load_summaries
from kq_vision.games.unscored_game import UnscoredGame, has_everyone_of
from kq_vision.sheets import GameSummary

# A game with only these doubts may have no winner yet, but it is clear who played.
_DOUBTS_ABOUT_CELLS = {"incomplete-sheet", "place-in-doubt", "uncertain-cells"}


def _has_known_players(game: GameSummary) -> bool:
    return game.decided or {doubt.code for doubt in game.doubts} <= _DOUBTS_ABOUT_CELLS


def expected_players(db: Database, game_id: str, played: datetime) -> Sequence[str]:
    """List who played the last complete game before this one, on the same evening.

    A sheet without a player gives an empty name. Last week's players say nothing about tonight's,
    so for an evening's first game the list is empty, and a person must say that everyone is in.
    """
    earlier = load_summaries(db, set(earlier_that_evening(db, played)) - {game_id})
    for game in reversed(earlier):
        if game.counted and _has_known_players(game):
            return ["" if sheet.unnamed else sheet.player for sheet in game.counted]
    return []


def has_all_sheets(db: Database, game: UnscoredGame) -> bool:
    """Tell whether a person said that no sheet is missing, or everyone who is expected is in."""
    expected = expected_players(db, game.id, game.played or game.entered)
    return game.closed or has_everyone_of(game, expected)
