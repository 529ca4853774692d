"""Compare a file's games with those in the scorebook."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date

from kq_vision.book.database import Database
from kq_vision.book.queries import game_ids
from kq_vision.book.verdicts import load_summaries
from kq_vision.games.imported_games import Matches, Result, Results
from kq_vision.report.imported import Imported, KnownGame
from kq_vision.sheets import GameSummary


def results_of(game: GameSummary, twins: Mapping[str, str]) -> Results:
    """Reduce a stored game to what is compared.

    `twins` maps the id of a back-up's sheet to the kept sheet that was read from the same photo.
    """
    sheets = []
    for sheet in game.sheets:
        player = "" if sheet.unnamed else sheet.player
        sheets.append(Result(sheet.id, player, sheet.total, sheet.dropped, twins.get(sheet.id, "")))
    return Results(game.id, game.day or date.min, sheets)


def sort_out(db: Database, games: Sequence[Results], also: Collection[str]) -> Imported:
    """Compare a file's games with the kept ones, and decide what is to be added."""
    summaries = load_summaries(db, game_ids(db))
    kept = {game.id: game for game in summaries}
    kept_sheet_ids = {sheet.id for game in summaries for sheet in game.sheets}
    matches = Matches(games, [results_of(game, {}) for game in summaries])
    imported = Imported(ids={game.id for game in games})
    for game in games:
        if both := matches.same.get(game):
            gained = both.gains(kept_sheet_ids)
            imported.known.append(KnownGame(both, kept[both.kept.id].label, gained))
        elif (both := matches.similar.get(game)) and game.id not in also:
            imported.similar.append(KnownGame(both, kept[both.kept.id].label, gained=[]))
        else:
            imported.added.append(game)
    return imported
