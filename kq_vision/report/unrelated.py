"""Tell an evening's games from a pile of unrelated sheets, which is shown as one table."""

from kq_vision.sheets import Game, ScanResult

# A pile has at least this many sheets that share no game with another. One or two such sheets may
# only have been sorted into the wrong game, and are shown in full.
MIN_UNRELATED_SHEETS = 3


def is_part_of_a_game(game: Game) -> bool:
    """Tell whether a game has several sheets, counting those that only the scorebook has."""
    return len(game.counted) > 1 or any(doubt.code == "kept-sheet" for doubt in game.doubts)


def is_mostly_unrelated(result: ScanResult) -> bool:
    """Tell whether most of a scan's sheets share no game with another sheet."""
    sheet_count = sum(len(game.counted) for game in result.games)
    alone = sum(len(game.counted) for game in result.games if not is_part_of_a_game(game))
    return alone >= MIN_UNRELATED_SHEETS and 2 * alone > sheet_count
