"""A family's made-up games and its scorebook. Each `Family.scan` is a run of its own."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from kq_vision.app.reading import Outcome
from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.store.database import write
from kq_vision.store.stores import Stores

from kq_rules import Rules
from kq_vision.games.assemble import Settings
from tests.helpers import evidence, keeper_with, shuffled, throws

EVENING = datetime(2026, 11, 7, 19, 30)
WEEK, HOUR = timedelta(days=7), timedelta(hours=1)
PLAYERS = ("anna", "ben", "cleo", "dirk")


def digits(game, player):
    return shuffled(throws(game), 10 * game + PLAYERS.index(player))


def sheet(player, game=1, changed=None, copy="", **more):
    """Its id is "anna1", or with a `copy` as a chat names it."""
    own = [(changed or {}).get(cell, digit) for cell, digit in enumerate(digits(game, player))]
    photo = f"IMG_{game}{PLAYERS.index(player)}{len(copy)}.jpg" if copy else f"{game}/{player}.jpg"
    about = {"photo": photo, "taken": None if copy else EVENING + (game - 1) * HOUR, **more}
    return evidence(own, f"{player}{game}{copy}", **about)


def sheets(game=1, players=PLAYERS[:3], **more):
    return [sheet(player, game, **more) for player in players]


def other(player, cell, game=1):
    return (digits(game, player)[cell] + 1) % 10


def outcome(each):
    return Outcome(each.source, each.digest, each.time, [each])


class AlwaysKeeping(Scorekeeper):
    """As the page uses it."""

    @contextmanager
    def action(self):
        with super().action() as action:
            action.keeps = True
            yield action


class Family:
    def __init__(self, home):
        self.home, self.book = home, Stores(home, pytest.fail).scorebook

    def scan(self, *photos, **options):
        return keeper_with(*photos, home=self.home, **options)

    def keep(self, *photos, **options):
        keeper = self.scan(*photos, **options)
        keeper.keep()
        return keeper

    def page(self, *photos, expected=None):
        settings = Settings(Rules(), one_game=True, expected=expected)
        keeper = AlwaysKeeping(settings, Stores(self.home, pytest.fail))
        for each in photos:
            keeper.add([outcome(each)])
        return keeper

    def wait_a_week(self):
        games = self.book.everything()
        write(self.book.put(*(replace(game, entered=game.entered - WEEK) for game in games)))

    @property
    def games(self):
        return sorted(sorted(each.player for each in game.sheets) for game in self.book.games())

    @property
    def game(self):
        (game,) = self.book.games()
        return game

    @property
    def doubts(self):
        return [doubt.code for game in self.book.games() for doubt in game.doubts]

    def kept(self, key):
        (game,) = self.book.with_sightings([key])
        (found,) = (each for each in game.all_sheets if key in each.photos)
        return found
