"""What the scorebook tells, and what a person can change in it. No photo is needed."""

from collections.abc import Sequence

from kq_rules.standings import Standing, standings
from kq_vision.sheets import winners
from kq_vision.store.scorebook import KeptGame


def book_standings(games: Sequence[KeptGame]) -> list[Standing]:
    """Without sheets that have no player."""
    return standings(
        (sheet.player, sheet.total, sheet.id in won)
        for game in games
        for won in [winners(game.ranking, game.decided)]
        for sheet in game.sheets
        if sheet.total is not None and sheet.named_by
    )
