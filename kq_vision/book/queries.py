"""Find the games, sheets and standings that a person asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from kq_rules import Rules
from kq_rules.standings import Standing, name_key
from kq_vision.book.database import ANY, Database
from kq_vision.book.lessons import lessons_by_player
from kq_vision.book.players import colours, find_player, guests
from kq_vision.book.sheet_rows import games_holding, sheets_holding
from kq_vision.book.verdicts import encode_rules, load_games, load_summaries
from kq_vision.days import as_day
from kq_vision.errors import GoneError, UsageError
from kq_vision.games.records import Records, records_of
from kq_vision.sheets import Game, GameSummary, Sheet, standings_of

LAST = ("last", "letztes")
# To find the record for one line, this many games with the best lines are loaded in full. One isn't
# enough, because its best line may be a guest's, or depend on an uncertain cell.
BEST_LINE_GAMES = 20


@dataclass(frozen=True)
class Filter:
    """Which games a person asked for. The days `since` and `until` are both included."""

    since: date | None = None
    until: date | None = None
    player: str | None = None
    game: str | None = None  # As a person typed it. See `find_games`.


ALL_GAMES = Filter()


@dataclass(frozen=True)
class BookView:
    """The part of the scorebook that a person asked for."""

    filter: Filter
    games: Sequence[GameSummary]  # The earliest first. With `filter.game`, each is a `Game`.
    standings: list[Standing]
    records: Records
    known: dict[str, int]  # For each player, from how many sheets the handwriting was learned.
    guests: list[str]
    colours: dict[str, int]  # The number of each player's colour, keyed by `name_key`.
    is_empty: bool  # True if the whole scorebook has no game, and not only this part.


def game_ids(db: Database, since: date | None = None, until: date | None = None) -> list[str]:
    """List the ids of the games between two days, which are both included."""
    first = (since or date.min).isoformat()
    last = (until or date.max).isoformat()
    return db.column("SELECT id FROM games WHERE day BETWEEN ? AND ?", first, last)


def years(db: Database) -> list[int]:
    """List the years in which games were played, the latest first."""
    return db.column("SELECT DISTINCT cast(day AS INTEGER) FROM games ORDER BY 1 DESC")


def last_played_on(db: Database, day: date) -> datetime | None:
    """Return when a day's last game was played, or None if the day has no game."""
    played = db.value("SELECT max(played) FROM games WHERE day = ?", day.isoformat())
    return datetime.fromisoformat(played) if played else None


def rescorable(db: Database, rules: Rules, since: date = date.min) -> list[str]:
    """Find the games that were scored by other rules, and can be scored again.

    A game with a known total can't, because nobody knows the digits that gave that total.
    """
    return db.column(
        """SELECT id FROM games WHERE rules != ? AND day >= ?
        AND id NOT IN (SELECT game FROM sheets WHERE total IS NOT NULL)""",
        encode_rules(rules),
        since.isoformat(),
    )


def count_unrescorable(db: Database, rules: Rules, since: date = date.min) -> int:
    """Count the games that were scored by other rules, and that `rescorable` leaves out."""
    sql = "SELECT count(*) FROM games WHERE rules != ? AND day >= ?"
    by_other_rules: int = db.value(sql, encode_rules(rules), since.isoformat())
    return by_other_rules - len(rescorable(db, rules, since))


def load_game(db: Database, game_id: str) -> Game:
    """Load one game with its digits. Raises `GoneError` if it isn't there."""
    for game in load_games(db, [game_id]):
        return game
    raise GoneError("web.not-kept")


def _last_game_id(db: Database, among: Filter) -> str:
    """Find the last game that fits a filter. The id is empty if there is none."""
    if among.game is not None:
        games = chosen_games(db, among)
        return games[-1].id if games else ""
    # Going back day by day spares loading the whole scorebook.
    for text in db.column("SELECT DISTINCT day FROM games ORDER BY day DESC"):
        day = date.fromisoformat(text)
        is_chosen = (among.since or day) <= day <= (among.until or day)
        if is_chosen and (games := chosen_games(db, Filter(day, day, among.player))):
            return games[-1].id
    return ""


def means_last(text: str) -> bool:
    """Tell whether a person has written "last" for a game, in either language."""
    return name_key(text).lstrip("#") in LAST


def _no_such_game(db: Database, text: str, day: date | None) -> UsageError:
    """Make the error for a text that names no game. `day` is the day that it names, if any."""
    if not game_ids(db):
        return UsageError("book.no-games")
    if means_last(text):
        return UsageError("book.none-found")
    if day and game_ids(db, day, day):
        return UsageError("book.game-number-unknown", game=text, day=day)
    if day and (last := load_summaries(db, [_last_game_id(db, ALL_GAMES)])):
        return UsageError("book.no-game-on-day", day=day, last_day=last[0].day)
    return UsageError("book.game-unknown", game=text)


def find_games(db: Database, text: str, among: Filter = ALL_GAMES) -> list[Game]:
    """Find the games that a person means: "last", an id, a day with a number ("…/2"), or a day.

    "Last" is the last of the games that fit `among`. Only a day can mean several games. Raises
    `UsageError` if there is none.
    """
    key = name_key(text).lstrip("#")
    written_day, _, number = key.partition("/")
    day = as_day(written_day)
    ids = [key]
    if means_last(text):
        ids = [_last_game_id(db, among)]
    elif day:
        of_day = load_summaries(db, game_ids(db, day, day))
        if number:
            ids = [game.id for game in of_day if str(game.number) == number]
        else:
            ids = [game.id for game in of_day if game.counted] or [game.id for game in of_day]
    if games := load_games(db, ids):
        return games
    raise _no_such_game(db, text, day)


def find_game(db: Database, text: str, among: Filter = ALL_GAMES) -> Game:
    """Find one game as `find_games` does. Raises `UsageError` if there are none or several."""
    game, *others = find_games(db, text, among)
    if others:
        raise UsageError("book.game-unclear", day=game.day, count=len(others) + 1)
    return game


def find_sheet(db: Database, text: str, within: Game | None) -> tuple[Game, Sheet]:
    """Find the sheet that a person means, and its game.

    The text is the id of any of the sheet's photos, or else its player's name. A name is looked for
    `within` one game, or in all games if that is None. Raises `UsageError` unless one sheet fits.
    """
    key = name_key(text).lstrip("#")
    sheet_id = min(sheets_holding(db, [key]), default=key)
    by_id = games_holding(db, [sheet_id])
    matches = []
    for summary in load_summaries(db, by_id or ([within.id] if within else game_ids(db))):
        for sheet in summary.sheets:
            has_name = not key or name_key(sheet.player) == name_key(text)
            if sheet.id == sheet_id if by_id else has_name:
                matches.append((summary.id, sheet.id))
    if len(matches) != 1:
        raise UsageError("book.sheet-unclear" if matches else "book.sheet-unknown", sheet=text)
    ((game_id, sheet_id),) = matches
    game = load_game(db, game_id)
    return game, next(sheet for sheet in game.sheets if sheet.id == sheet_id)


def chosen_games(db: Database, chosen: Filter) -> list[GameSummary]:
    """Load the games that fit a filter.

    A game whose sheets were all dropped is left out, unless the filter names just that game.
    """
    ids = game_ids(db, chosen.since, chosen.until)
    if chosen.game is None:
        games = [game for game in load_summaries(db, ids) if game.counted]
    elif means_last(chosen.game) and game_ids(db):  # If no game fits, that is no error here.
        games = list(load_games(db, [_last_game_id(db, replace(chosen, game=None))]))
    else:
        games = [game for game in find_games(db, chosen.game) if game.id in ids]
    if chosen.player is not None:
        games = [game for game in games if game.sheets_of(chosen.player)]
    return games


def _games_with_best_lines(db: Database, games: Sequence[GameSummary]) -> list[Game]:
    sql = f"SELECT id FROM verdicts WHERE id {ANY} AND best_line ORDER BY best_line DESC LIMIT ?"
    return load_games(db, db.column(sql, [game.id for game in games], BEST_LINE_GAMES))


def look_up(db: Database, chosen: Filter) -> BookView:
    """Load the chosen games with their standings and records. A guest shows only if asked for."""
    player = None if chosen.player is None else find_player(db, chosen.player)
    chosen = replace(chosen, player=player)
    games = chosen_games(db, chosen)
    guest_names = guests(db)
    lesson_counts = lessons_by_player(db)

    def is_shown(name: str) -> bool:
        return name_key(name) == name_key(player) if player else name_key(name) not in guest_names

    return BookView(
        filter=chosen,
        games=games,
        standings=[standing for standing in standings_of(games) if is_shown(standing.player)],
        records=records_of(games, _games_with_best_lines(db, games), is_shown),
        known={
            name: count for name, count in lesson_counts.items() if not player or is_shown(name)
        },
        guests=sorted(guest_names.values()),
        colours=colours(db),
        is_empty=not db.value("SELECT 1 FROM games"),
    )
