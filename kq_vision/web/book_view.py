"""The standings and the list of games as the page shows them, a page at a time."""

from dataclasses import asdict, replace
from datetime import date, datetime
from functools import lru_cache

from kq_rules.standings import name_key
from kq_vision.book import page_state
from kq_vision.book.queries import BookView, Filter, look_up, years
from kq_vision.book.scorebook import Scorebook
from kq_vision.photos.times import game_day
from kq_vision.report import phrases, standings
from kq_vision.report.book_picture import MAX_JOINED_GAMES, ticks, unbroken_runs
from kq_vision.report.overall_winner import verdict_sentences
from kq_vision.report.scan_json import Json
from kq_vision.web.after_game import record_of_player
from kq_vision.web.view import summary, with_labels
from kq_vision.words import Words

PAGE_GAMES = 20  # This many games are listed at first, which is a few screens on a phone.
MAX_PAGE_GAMES = 200
# The plot shows this many last games. That is a busy year, and a phone has no room for more.
PLOTTED_GAMES = 200


def labelled(view: BookView, words: Words) -> BookView:
    """Call each nameless sheet by its number."""
    return replace(view, games=[with_labels(game, words) for game in view.games])


def _plot(view: BookView, words: Words) -> Json | None:
    """Describe the plot of each player's totals. A point is a game's index and the total in it."""
    games = view.games[-PLOTTED_GAMES:]
    series: dict[str, list[tuple[int, int]]] = {name_key(s.player): [] for s in view.standings}
    for at, game in enumerate(games):
        for placing in game.ranking:
            series.get(name_key(placing.player), []).append((at, placing.total))
    totals = [total for points in series.values() for _, total in points]
    if len(games) < 2 or not totals:
        return None
    return {
        "games": len(games),
        "joined": len(games) <= MAX_JOINED_GAMES,
        "days": [phrases.day(game.day, words) for game in (games[0], games[-1])],
        "ticks": list(ticks(min(totals), max(totals))),
        "series": [
            {
                "colour": standings.colour_of(player, view),
                "points": points,
                "runs": unbroken_runs(points),
            }
            for player, points in series.items()
        ],
    }


@lru_cache(maxsize=4)
def _overview(
    book: Scorebook, chosen: Filter, words: Words, _version: object
) -> tuple[BookView, Json]:
    """Work out the standings, records and plot.

    These need every chosen game, which is slow for thousands. So they are cached until the
    scorebook's `_version` changes, and paging through the list of games is quick.
    """
    with book.read() as db:
        view = look_up(db, chosen)
        played = years(db)
    player = view.filter.player
    return view, {
        "standings": list(map(asdict, view.standings)),
        "title": standings.title(view, words),
        "leader": standings.leader(view, words),
        "table": [
            {"cells": row, "colour": standings.colour_of(each.player, view)}
            for each, row in zip(view.standings, standings.rows(view, words), strict=True)
        ],
        "records": standings.records(view, words),
        "left_out": standings.left_out(view, words),
        "plot": _plot(view, words),
        "player_record": record_of_player(view, words),
        "count": len(view.games),
        "years": played,
        "year": chosen.since and chosen.since.year,
        "player": player,
        "guests": view.guests,
        "is_guest": name_key(player or "") in map(name_key, view.guests),
    }


def _evening(view: BookView, day: date | None, words: Words) -> Json:
    games = [with_labels(game, words) for game in view.games if game.day == day]
    # One player's view lacks the games that they missed, so it can't tell who won the evening.
    sentences = [] if view.filter.player else verdict_sentences(games, words)
    winner, *explanation = sentences or [""]
    return {
        "day": str(day),
        "title": phrases.day(day, words),
        "winner": winner,
        "note": " ".join(explanation),
    }


def book_page(book: Scorebook, chosen: Filter, skipped: int, count: int, words: Words) -> Json:
    """Describe the standings and one page of games.

    The page leaves out the `skipped` newest games, and has the `count` games before them.
    """
    view, overview = _overview(book, chosen, words, page_state.version(book))
    end = max(len(view.games) - skipped, 0)
    games = view.games[max(end - min(count, MAX_PAGE_GAMES), 0) : end]
    return overview | {
        "games": [summary(with_labels(game, words), words) for game in games],
        "evenings": [_evening(view, day, words) for day in dict.fromkeys(g.day for g in games)],
        "today": str(game_day(datetime.now())),
    }
