"""A family's made-up games and its scorebook. Each `Family.scan` is a run of its own."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from kq_rules import Rules
from kq_vision.actions.changes import SendPhotos
from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.page import page_step
from kq_vision.actions.step import apply, new_step
from kq_vision.actions.undo import undo
from kq_vision.book.queries import Filter, game_ids, look_up
from kq_vision.book.verdicts import load_games
from tests.helpers import made_up_photo, scan_of, shuffled, throws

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
    return made_up_photo(own, f"{player}{game}{copy}", **about)


def sheets(game=1, players=PLAYERS[:3], **more):
    return [sheet(player, game, **more) for player in players]


def other(player, cell, game=1):
    return (digits(game, player)[cell] + 1) % 10


class Family:
    def __init__(self, home):
        self.home, self.book = home, open_scorebook(home, pytest.fail)

    def scan(self, *photos, **options):
        return scan_of(*photos, home=self.home, **options)

    def keep(self, *photos, **options):
        scan = self.scan(*photos, **options)
        scan.keep()
        return scan

    def apply(self, change):
        """Apply one change as a step of its own, and return what it returns."""
        with new_step(self.book) as step:
            return apply(step, change)

    def undo(self, step=None):
        return undo(self.book, step)

    def send(self, *photos, **about):
        """Send each photo to the page, and return the last one's step."""
        for photo in photos:
            with page_step(self.book) as step:
                apply(step, SendPhotos([photo], Rules(), **about))
        return step.id

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.book.path)) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def wait_a_week(self):
        self.sql("UPDATE games SET entered = strftime('%Y-%m-%dT%H:%M:%f', entered, '-7 days')")

    def view(self, **chosen):
        with self.book.read() as db:
            return look_up(db, Filter(**chosen))

    def everything(self):
        with self.book.read() as db:
            return load_games(db, game_ids(db))

    @property
    def kept_games(self):
        return [game for game in self.everything() if game.counted]

    @property
    def games(self):
        return sorted(sorted(each.player for each in game.counted) for game in self.kept_games)

    @property
    def game(self):
        (game,) = self.kept_games
        return game

    @property
    def doubts(self):
        return [doubt.code for game in self.kept_games for doubt in game.doubts]

    def kept(self, key):
        """The ranked sheet of which this is a photo."""
        sheets = {sheet.id: sheet for game in self.everything() for sheet in game.sheets}
        return sheets[sheets[key].duplicate_of or key]
