"""Find games, sheets and standings in the scorebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from kq_rules.standings import Standing, name_key
from kq_vision.book.database import ANY, Database
from kq_vision.book.lessons import known_hands
from kq_vision.book.players import colours, find_player, guests
from kq_vision.book.records import Records, records_of
from kq_vision.book.verdicts import load_games
from kq_vision.errors import UsageError
from kq_vision.parsing import as_day
from kq_vision.sheets import Game, Sheet, standings_of

LAST = ("last", "letztes")
BEST_LINE_GAMES = 20  # looked at in full; the very best line may be a guest's, or unsure


@dataclass(frozen=True)
class Filter:
    """Which games a person asked for. Both days count."""

    since: date | None = None
    until: date | None = None
    player: str | None = None
    game: str | None = None  # as a person typed it


@dataclass(frozen=True)
class BookView:
    """The part of the scorebook that was asked for."""

    filter: Filter
    games: list[Game]  # the earliest first; with their digits only where one game was asked for
    standings: list[Standing]
    records: Records
    known: dict[str, int]  # by player, the sheets from which the hand was learned
    guests: list[str]
    colours: dict[str, int]  # by `name_key`
    is_empty: bool  # the whole scorebook, and not only this part


def game_ids(db: Database, since: date | None = None, until: date | None = None) -> list[str]:
    days = (since or date.min).isoformat(), (until or date.max).isoformat()
    return db.column("SELECT id FROM games WHERE day BETWEEN ? AND ?", *days)


def find_game(db: Database, text: str) -> Game:
    """Find the game that a person means: "last", an id, or a day with the game's number on it."""
    key = name_key(text).lstrip("#")
    written, _, number = key.partition("/")
    if key in LAST:
        days = db.column("SELECT DISTINCT day FROM games ORDER BY day DESC")
        for each in map(date.fromisoformat, days):
            if games := [g for g in load_games(db, game_ids(db, each, each), False) if g.counted]:
                key = games[-1].id
                break
    elif day := as_day(written):
        games = load_games(db, game_ids(db, day, day), digits=False)
        if len(games) > 1 and not number:
            raise UsageError("book.game-unclear", day=written, count=len(games))
        key = next((game.id for game in games if str(game.number) == (number or "1")), "")
    for game in load_games(db, [key]):
        return game
    raise UsageError("book.game-unknown" if game_ids(db) else "book.no-games", game=text)


def find_sheet(db: Database, text: str, within: Game | None) -> tuple[Game, Sheet]:
    """Find the sheet that a person means: by its id, or by its player `within` a game."""
    key = name_key(text).lstrip("#")
    key = db.value("SELECT sheet FROM sightings WHERE id = ?", key) or key
    if by_id := db.column("SELECT game FROM sheets WHERE id = ?", key):
        games = load_games(db, by_id)
    else:
        games = load_games(db, [within.id] if within else game_ids(db), digits=False)
    every = [(game, sheet) for game in games for sheet in game.sheets if not sheet.duplicate_of]
    meant = [(game, sheet) for game, sheet in every if sheet.id == key]
    meant = meant or [(g, s) for g, s in every if not key or name_key(s.player) == name_key(text)]
    if len(meant) != 1:
        raise UsageError("book.sheet-unclear" if meant else "book.sheet-unknown", sheet=text)
    (game,) = load_games(db, [meant[0][0].id])
    return game, next(sheet for sheet in game.sheets if sheet.id == meant[0][1].id)


def chosen_games(db: Database, chosen: Filter) -> list[Game]:
    """Load the games that fit the filter. One whose sheets were all dropped shows only alone."""
    ids = game_ids(db, chosen.since, chosen.until)
    if chosen.game is None:
        games = [game for game in load_games(db, ids, digits=False) if game.counted]
    else:
        games = [game for game in [find_game(db, chosen.game)] if game.id in ids]
    if chosen.player is not None:
        games = [game for game in games if game.sheets_of(chosen.player)]
    return games


def _with_best_lines(db: Database, games: Sequence[Game]) -> list[Game]:
    sql = f"SELECT id FROM verdicts WHERE id {ANY} AND best_line ORDER BY best_line DESC LIMIT ?"
    return load_games(db, db.column(sql, [game.id for game in games], BEST_LINE_GAMES))


def look_up(db: Database, chosen: Filter) -> BookView:
    """Load the chosen games with their standings and records. A guest shows only if asked for."""
    player = None if chosen.player is None else find_player(db, chosen.player)
    chosen = Filter(chosen.since, chosen.until, player, chosen.game)
    games, visiting = chosen_games(db, chosen), guests(db)

    def counts(name: str) -> bool:
        return name_key(name) == name_key(player) if player else name_key(name) not in visiting

    return BookView(
        filter=chosen,
        games=games,
        standings=[each for each in standings_of(games) if counts(each.player)],
        records=records_of(games, _with_best_lines(db, games), counts),
        known={name: n for name, n in known_hands(db).items() if not player or counts(name)},
        guests=sorted(visiting.values()),
        colours=colours(db),
        is_empty=not db.value("SELECT 1 FROM games"),
    )
