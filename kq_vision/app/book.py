"""What the scorebook tells. Loads neither OpenCV nor NumPy."""

from collections.abc import Sequence
from datetime import date

from kq_rules.standings import Standing, name_key, standings
from kq_vision.app.parsing import MAX_LISTED
from kq_vision.errors import UsageError
from kq_vision.report.book_view import BookView
from kq_vision.sheets import winners
from kq_vision.store.scorebook import KeptGame, KeptSheet
from kq_vision.store.stores import Stores

LAST = ("last", "letztes")


def book_standings(games: Sequence[KeptGame]) -> list[Standing]:
    """Without sheets that have no player."""
    return standings(
        (sheet.player, sheet.total, sheet.id in won)
        for game in games
        for won in [winners(game.ranking, game.decided)]
        for sheet in game.sheets
        if sheet.total is not None and sheet.named_by
    )


def find_game(text: str, games: Sequence[KeptGame]) -> KeptGame:
    """By its id, or the last one that was played."""
    key = name_key(text).lstrip("#")
    for game in reversed(games):
        if key == game.id or (key in LAST and game.sheets):
            return game
    raise UsageError("book.game-unknown" if games else "book.no-games", game=text)


def find_kept_sheet(text: str, games: Sequence[KeptGame]) -> tuple[KeptGame, KeptSheet]:
    """By its id, or by a name or file that only one sheet of these games has."""
    key, every = name_key(text), [(game, sheet) for game in games for sheet in game.all_sheets]
    meant = [(game, sheet) for game, sheet in every if key.lstrip("#") in (sheet.id, *sheet.photos)]
    meant = meant or [(game, sheet) for game, sheet in every if key == name_key(sheet.player)]
    if len(meant) != 1:
        raise UsageError("book.sheet-unclear" if meant else "book.sheet-unknown", sheet=text)
    return meant[0]


def find_player(text: str, names: Sequence[str]) -> str:
    """As it is spelt in `names`."""
    for name in names:
        if name_key(name) == name_key(text):
            return name
    listed = list({name_key(name): name for name in names}.values())
    problem = "book.player-unknown" if names else "book.no-games"
    more = ["…"] * (len(listed) > MAX_LISTED)
    raise UsageError(problem, player=text, players=", ".join(listed[:MAX_LISTED] + more))


def look_up(
    stores: Stores, since: date | None = None, game: str | None = None, player: str | None = None
) -> BookView:
    """All games, or those that fit all that is given."""
    games = stores.scorebook.games() if game is None else stores.scorebook.everything()
    known, is_empty = stores.hands.players(), not games
    if game is not None:
        games = [find_game(game, games)]
    if player is not None:
        player = find_player(player, [*stores.scorebook.players(), *known])
        games = [each for each in games if each.sheets_of(player)]
    if since:
        games = [each for each in games if each.played.date() >= since]
    table = book_standings(games)
    if player is not None:
        table = [each for each in table if name_key(each.player) == name_key(player)]
        known = {name: count for name, count in known.items() if name_key(name) == name_key(player)}
    return BookView(games, table, known, since, player, game is not None, is_empty)
