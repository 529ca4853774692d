"""Simulated photos of an evening, with shared throws and one handwriting for each player."""

from functools import cache

import numpy as np

from kq_rules import score_sheet
from tests.helpers import shoot, shuffled, throws
from tools.synth.filling import Filling
from tools.synth.glyphs import invented_handwriting
from tools.synth.page import draw_page

PLAYERS = ("Anna", "Ben", "Cem", "Dana")
TWO = PLAYERS[:2]
UNDER_DICE = (2, 13, 28)  # C1, B3 and E5


def digits(game, player):
    return shuffled(throws(game), 10 * game + PLAYERS.index(player))


def total(game, player):
    return score_sheet(np.reshape(digits(game, player), (6, 6))).total


def winner(game, players):
    return max(players, key=lambda player: total(game, player))


def paper(game, player, spoiled=(), written=None):
    """With a die on the `spoiled` cells. A player forms each digit in one way only."""
    rng = np.random.default_rng(PLAYERS.index(player))
    glyphs = list(map(invented_handwriting(rng, 0.6), range(10)))
    dice = dict.fromkeys(spoiled, "die")
    filling = Filling(written or digits(game, player), glyphs.__getitem__, spoiled=dice)
    return draw_page("bars", filling, rng, 80, 1.0)


@cache
def photo(game, player, spoiled=(), again=False, blur=0.8, written=None):
    """Taken `again`, it is from another camera position. `written` replaces the digits."""
    camera = {"seed": 5, "turns": [-14], "tilt": 24, "fill": 0.85} if again else {}
    return shoot(paper(game, player, spoiled, written), blur=blur, **camera).jpeg()


@cache
def table_photo(game, *players):
    return shoot(*(paper(game, player) for player in players), size=(1600, 900)).jpeg()
