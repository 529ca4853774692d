"""What is new after a game: a family record, somebody's first win, or a new leader of the year.

News is judged against the whole scorebook, so that every sentence is still true when it is shown.
A record that has since been beaten is not announced. Guests make no news, as they are not in the
standings.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import takewhile

from kq_rules.standings import name_key
from kq_vision.book.database import Database
from kq_vision.book.queries import BookView, Filter, look_up
from kq_vision.book.verdicts import load_summaries
from kq_vision.sheets import GameSummary, SheetSummary
from kq_vision.words import Words

# In a young scorebook, any line and any two wins in a row are records. A record is announced only
# if it reaches the value given here: points for a game or a line, and wins for a run.
SMALLEST_RECORDS = {"best_game": 0, "best_line": 10, "longest_run": 3}
# Games from this period before an evening are looked at first. The period is long enough for every
# regular player to have won and lost, and for most results to have been beaten.
RECENT = timedelta(days=180)


def _family_sheets(game: GameSummary, guests: Collection[str]) -> Iterator[SheetSummary]:
    """Go through a game's sheets, leaving out guests' sheets and sheets that have no player."""
    for sheet in game.counted:
        if not sheet.unnamed and name_key(sheet.player) not in guests:
            yield sheet


def _highest_unsure_total(book: BookView) -> int:
    guests = set(map(name_key, book.guests))
    sheets = (sheet for game in book.games for sheet in _family_sheets(game, guests))
    return max((sheet.total or 0 for sheet in sheets if sheet.unsure), default=0)


def _records(book: BookView, new_games: Sequence[GameSummary], words: Words) -> Iterator[str]:
    """Announce the book's records that were set in the new games. An unsure total sets none."""
    new_ids = {game.id for game in new_games}
    for name, record in book.records._asdict().items():
        if not record or record.game.id not in new_ids or record.value < SMALLEST_RECORDS[name]:
            continue
        # Unsure totals don't count for the record of the best game. If an unsure total is at least
        # as high as the record, the record may not be the family's best, so it isn't announced.
        if name != "best_game" or record.value > _highest_unsure_total(book):
            yield words(f"news.{name}", player=record.player, value=record.value)


def _first_winners(
    games: Sequence[GameSummary], new_games: Sequence[GameSummary], guests: Collection[str]
) -> list[str]:
    """Find the players whose first win is in one of the new games."""
    new_ids = {game.id for game in new_games}
    earlier_winners: set[str] = set()
    first_winners = []
    for game in games:
        for sheet in _family_sheets(game, guests):
            # Leading an undecided game counts too, since that may yet turn out to be the first win.
            key = name_key(sheet.player)
            if key not in earlier_winners and len(game.ranking) > 1 and game.rank_of(sheet) == 1:
                earlier_winners.add(key)
                if game.id in new_ids:
                    first_winners.append(sheet.player)
    return first_winners


def _leaders(games: Sequence[GameSummary], guests: Collection[str]) -> dict[str, str]:
    """Find the players with the most wins. Returns their names by `name_key`."""
    wins: Counter[str] = Counter()
    names: dict[str, str] = {}
    for game in games:
        for sheet in _family_sheets(game, guests):
            if sheet.id in game.winners:
                wins[name_key(sheet.player)] += 1
                names[name_key(sheet.player)] = sheet.player
    most_wins = max(wins.values(), default=0)
    return {key: name for key, name in names.items() if wins[key] == most_wins}


def _new_leaders(
    games: Sequence[GameSummary],
    new_games: Sequence[GameSummary],
    guests: Collection[str],
    words: Words,
) -> Iterator[str]:
    """Announce who leads the year, if the new games put them in the lead and they still lead."""
    year = new_games[-1].day.year if new_games[-1].day else None
    new_ids = {game.id for game in new_games}
    of_year = [game for game in games if game.day and game.day.year == year]
    end = max((at + 1 for at, game in enumerate(of_year) if game.id in new_ids), default=0)
    before = _leaders([game for game in of_year[:end] if game.id not in new_ids], guests)
    after = _leaders(of_year[:end], guests)
    if before.keys() != after.keys() == _leaders(of_year, guests).keys():
        yield words("news.leader", count=len(after), players=words.join(after.values()), year=year)


def what_is_new(book: BookView, game_ids: Collection[str], words: Words) -> list[str]:
    """Write a sentence for each piece of news from some kept games, such as those of an evening.

    `book` must hold the games in `game_ids`, and all other games that could change their news.
    Undecided games bring no news yet. Neither do the first games of a scorebook, in which
    everything would be a record.
    """
    guests = set(map(name_key, book.guests))
    new_games = [game for game in book.games if game.id in game_ids and game.decided]
    if not new_games:
        return []
    earlier_games = takewhile(lambda game: game is not new_games[0], book.games)
    earlier_sheets = (sheet for game in earlier_games for sheet in _family_sheets(game, guests))
    if not any(sheet.total is not None for sheet in earlier_sheets):
        return []

    sentences = list(_records(book, new_games, words))
    if players := _first_winners(book.games, new_games, guests):
        sentences.append(words("news.first-win", count=len(players), players=words.join(players)))
    sentences += _new_leaders(book.games, new_games, guests, words)
    return sentences


def _older_games_matter(recent: BookView, game_ids: Collection[str]) -> bool:
    """Tell whether games older than those in `recent` could change the news of `game_ids`.

    Older games can't change the news if the new games set no record even among the recent games,
    and each winner of a new game has recently both won and lost. An earlier win rules out a first
    win, and an earlier loss shows where a run of wins began.
    """
    if any(record and record.game.id in game_ids for record in recent.records):
        return True
    guests = set(map(name_key, recent.guests))

    def outcomes(games: Iterable[GameSummary]) -> set[tuple[str, bool]]:
        """Collect who has won (True) and who has lost (False) in some games."""
        return {
            (name_key(sheet.player), sheet.id in game.winners)
            for game in games
            if game.winners
            for sheet in _family_sheets(game, guests)
        }

    earlier = outcomes(takewhile(lambda game: game.id not in game_ids, recent.games))
    new = outcomes(game for game in recent.games if game.id in game_ids)
    winners = {player for player, has_won in new if has_won}
    return not all((player, True) in earlier and (player, False) in earlier for player in winners)


def load_news(db: Database, game_ids: Collection[str], words: Words) -> list[str]:
    """Return `what_is_new` for some kept games.

    Loading many years of games takes a noticeable time, so the older games are loaded only if they
    could change the news.
    """
    days = [game.day for game in load_summaries(db, game_ids) if game.day and game.decided]
    if not days:
        return []
    new_year = date(min(days).year, 1, 1)  # The year's leader depends on all games since then.
    book = look_up(db, Filter(since=min(new_year, min(days) - RECENT)))
    if _older_games_matter(book, game_ids):
        book = look_up(db, Filter())
    return what_is_new(book, game_ids, words)
