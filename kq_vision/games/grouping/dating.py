"""When a game was played, by the times of its photos."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.photos.times import PhotoTime, on_one_clock

# A photo that seems to be this much earlier than its game's middle photo has a wrong clock.
WRONG_CLOCK = timedelta(minutes=45)


def dated(game: UnscoredGame, sheets: Sequence[PlayerSheet]) -> UnscoredGame:
    """Give a game the time of the earliest photo of its `sheets`, passing over wrong clocks.

    Photos of which only the day is known count only if no photo has an exact time.
    """
    exact: list[PhotoTime] = []
    days: list[PhotoTime] = []
    for sheet in sheets:
        times = sorted((p.time for p in sheet.photos if p.time), key=lambda time: time.clock)
        exact += [time for time in times if time.origin not in ("day", "edit")][:1]
        days += [time for time in times if time.origin == "day"]
    times = sorted(exact or days, key=lambda time: time.clock)
    for time in times:
        if times[len(times) // 2].clock - time.clock < WRONG_CLOCK:
            return replace(game, played=time.clock, zone=time.offset)
    return game


def in_order_played(games: Sequence[UnscoredGame]) -> list[UnscoredGame]:
    """Sort games by their time, if all of them have one. Games without sheets come last."""
    played = [game for game in games if game.sheets]
    times = [PhotoTime(game.played, game.zone) for game in played if game.played]
    if len(times) == len(played):
        moments = dict(zip(played, on_one_clock(times), strict=True))
        played.sort(key=lambda game: (moments[game], game.entered))
    return played + [game for game in games if not game.sheets]
