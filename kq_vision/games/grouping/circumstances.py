"""What times, folders and names say about two sheets being of one game, before any digit is seen.

All weights are log odds. None is so low that shared throws couldn't outweigh it: clocks are off,
chats strip times, and a sheet is photographed late.
"""

import math
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import PurePath

import numpy as np

from kq_vision.arrays import Flags, Floats
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.unscored_game import MAX_PLAYERS
from kq_vision.photos.times import PhotoTime

# Minutes between two photos, and their odds. Throwing 36 times takes longer than the last.
SITTING = ((2, 5, 8), (5.0, 1.0, 0.0))
# Minutes, and the share of a game's odds that is left: a late photo, a wrong zone, a wrong day.
LATE = ((8, 60, 720), (0.5, 0.15, 0.02))
SAME_PHOTO, SMALL_FOLDER = 7.0, 5.0  # the second for sheets without times, as few as one game has
OTHER_FOLDER = -2.0  # a folder is mostly a game or an evening, but can be a player's
SECOND_GAME = -2.0  # two games may be photographed in one go
KEPT_TOGETHER = 5.0  # in place of the folder that showed it, which is not kept
CLOSED_GAME = -2.0  # at most, for joining a game of which a person said that it is complete
SAME_PLAYER = -8.0  # outweighs any time or folder, but not shared throws
# How many other sheets share a sheet's throws: in a pile of unknown ones, and in a game.
FEWEST_SHARERS, USUAL_SHARERS = 0.2, 3.0
DAY_MINUTES = 24 * 60


def minutes_apart(times: Sequence[PhotoTime | None]) -> tuple[Floats, Flags]:
    """The least time [n, n] that can lie between two photos, and whether it is known exactly."""
    known = [time if time and time.origin != "edit" else None for time in times]
    start = datetime(2000, 1, 1)
    clock = np.array([(t.clock - start).total_seconds() / 60 if t else np.nan for t in known])
    zone = [t.offset.total_seconds() / 60 if t and t.offset is not None else np.nan for t in known]
    apart = np.abs(np.subtract.outer(clock, clock) - np.nan_to_num(np.subtract.outer(zone, zone)))
    precise = np.array([time is not None and time.origin != "day" for time in known])
    exact = np.logical_and.outer(precise, precise)
    # A day of grace: a photo is often sent on after midnight.
    days = np.nan_to_num(np.abs(np.subtract.outer(clock // DAY_MINUTES, clock // DAY_MINUTES)))
    return np.where(exact, apart, np.where(days > 1, days * DAY_MINUTES, days * LATE[0][1])), exact


def _equal(values: Sequence[str]) -> Flags:
    numbers = np.unique(values, return_inverse=True)[1]
    return np.asarray(np.equal.outer(numbers, numbers))


class Circumstances:
    """The odds of sheets being of one game. They go by their index.

    `players` [n, n] is the chance that one person wrote both, and `closed` holds kept games' ids.
    """

    def __init__(
        self,
        entries: Sequence[PlayerSheet],
        players: Floats,
        closed: Collection[str],
        sharers: float,
    ) -> None:
        photos = [entry.best for entry in entries]
        minutes, self._exact = minutes_apart([photo.time for photo in photos])
        folder = _equal([str(PurePath(photo.source.label).parent) for photo in photos])
        stored = np.logical_or.outer(*[[photo.stored for photo in photos]] * 2)
        folder &= ~stored
        # Among many sheets that might be the one, each is less likely to be it.
        evening = (minutes < LATE[0][-1]) & (folder | self._exact)
        rivals = np.where(evening, evening.sum(axis=1), len(photos))
        rivals = np.maximum(rivals, rivals.T)
        odds = np.log(np.minimum(sharers / rivals, 1))
        odds += np.where(minutes > 0, np.log(np.interp(minutes, *LATE)), 0)
        odds[~self._exact & folder & (minutes == 0) & (rivals <= MAX_PLAYERS)] = SMALL_FOLDER
        sitting = self._exact & (minutes < SITTING[0][-1])
        odds[sitting] = np.interp(minutes[sitting], *SITTING)
        odds[~folder & ~(stored & self._exact)] += OTHER_FOLDER
        together = _equal([entry.game or f"new {entry.id}" for entry in entries])
        odds[together] = np.maximum(odds[together], KEPT_TOGETHER)
        is_closed = [entry.game in closed for entry in entries]
        shut_out = np.logical_or.outer(is_closed, is_closed) & ~together
        odds[shut_out] = np.minimum(odds[shut_out], CLOSED_GAME)
        odds[_equal([photo.digest for photo in photos])] = SAME_PHOTO
        self.pairs, self._players = odds, players
        self._crowds = (odds > 0).sum(axis=1)
        self._sharers = sharers

    def odds(self, some: Sequence[int], others: Sequence[int]) -> float:
        """The odds that two sets of sheets are of one game, by their closest two."""
        pairs = np.array(some)[:, None], np.array(others)
        odds, exact = self.pairs[pairs], self._exact[pairs]
        clash = math.log1p(self._players[pairs].max() * math.expm1(SAME_PLAYER))
        return float((odds[exact] if exact.any() else odds).max()) + clash

    def sharing_odds(self, some: Sequence[int], others: Sequence[int]) -> float:
        """The odds that two sets of sheets share their throws.

        One sitting alone doesn't make that likelier than not, until some of its sheets have shown
        that this family writes every throw.
        """
        odds, crowd = self.odds(some, others), self._crowds[[*some, *others]].max()
        if crowd > MAX_PLAYERS:
            return min(odds, math.log(self._sharers / crowd))
        if len(some) + len(others) > 2 and odds > 0:
            return odds + SECOND_GAME
        return min(odds, math.log(USUAL_SHARERS / crowd), 0)
