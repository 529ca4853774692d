"""Games of made-up readings."""

from datetime import datetime, timedelta

import numpy as np

from kq_rules.dice import JOKER_CHANCE, THROW_CHANCES
from tests.helpers import made_up_photo, scan_of, shuffled, throws

THROWS = [7, *throws(6)[1:]]
EVENING = datetime(2026, 11, 7, 19, 30)


def at(minutes):
    return EVENING + timedelta(minutes=minutes)


def others(count=3, digits=THROWS, name="p", **more):
    return [made_up_photo(shuffled(digits, n), f"{name}{n}", **more) for n in range(count)]


def played(seed, players=4):
    """Each player's digits in one game, jokers and all."""
    rng = np.random.default_rng(seed)
    thrown = rng.choice(11, 36, p=[*THROW_CHANCES, JOKER_CHANCE])
    picked = (np.where(thrown == 10, rng.integers(10, size=36), thrown) for _ in range(players))
    return [rng.permutation(digits).tolist() for digits in picked]


def games_of(sheets, unread=(), **settings):
    return scan_of(*sheets, unread=unread, **settings).result.games


def one_game(*sheets, **settings):
    (game,) = games_of(sheets, **settings)
    return game, game.sheets[0]


def members(sheets, **settings):
    return [[sheet.id for sheet in game.counted] for game in games_of(sheets, **settings)]


def codes(game):
    return [doubt.code for doubt in game.doubts]
