"""What times, folders and names say about two sheets being of one game, before any digit is seen.

All weights are log odds. None is so low that shared throws couldn't outweigh it, because clocks
are off, chats strip times, and a sheet may be photographed late.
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

DAY_MINUTES = 24 * 60
# A *sitting* is a series of photos that were taken in one go. These are gaps between two photos in
# minutes, and the log odds for each gap. A game takes longer to play than the longest gap.
SITTING_MINUTES = (2, 5, 8)
SITTING_LOG_ODDS = (5.0, 1.0, 0.0)
# Photos further apart: the minutes between them, and the share of their odds that is left. The
# three steps are a late photo, a wrong time zone and a wrong day.
LATE_MINUTES = (8, 60, 720)
LATE_SHARES = (0.5, 0.15, 0.02)
SAME_PHOTO = 7.0
# For two sheets without exact times, in a folder that holds no more sheets than one game can have.
SMALL_FOLDER = 5.0
# For sheets in different folders. It is mild, as each player may have a folder.
OTHER_FOLDER = -2.0
SECOND_GAME = -2.0  # two games may be photographed in one go
# For sheets of one kept game. It replaces the evidence of their folder, which the scorebook doesn't
# store.
KEPT_TOGETHER = 5.0
CLOSED_GAME = -2.0  # The highest odds for joining a game that a person called complete.
# For two sheets of one player. It outweighs any time or folder, but not shared throws.
SAME_PLAYER = -8.0
# How many other sheets are expected to share a sheet's throws.
FEWEST_SHARERS = 0.2  # in a large pile of which nothing is known
USUAL_SHARERS = 3.0  # where the sheets come in games

Times = Sequence[PhotoTime | None]


def minutes_apart(some: Times, others: Times) -> tuple[Floats, Flags]:
    """Work out the least time that can lie between each of `some` [n] and the `others` [m].

    Returns the minutes [n, m], and flags [n, m] for the pairs of which both times are exact. An
    unknown time is 0 minutes from every other.
    """
    clocks, zones, exact = _as_arrays(some)
    other_clocks, other_zones, other_exact = _as_arrays(others)
    zone_shift = np.nan_to_num(np.subtract.outer(zones, other_zones))
    minutes = np.abs(np.subtract.outer(clocks, other_clocks) - zone_shift)
    both_exact = np.logical_and.outer(exact, other_exact)
    # Where only the day is known, the next day counts as just a little late, because a photo is
    # often sent on after midnight.
    days = np.subtract.outer(clocks // DAY_MINUTES, other_clocks // DAY_MINUTES)
    days = np.nan_to_num(np.abs(days))
    by_days = np.where(days > 1, days * DAY_MINUTES, days * LATE_MINUTES[1])
    return np.where(both_exact, minutes, by_days), both_exact


def _as_arrays(times: Times) -> tuple[Floats, Floats, Flags]:
    """Give the times' clocks [n] and zones [n] in minutes or as NaN, and flag the exact ones."""
    clocks = np.full(len(times), np.nan)
    zones = np.full(len(times), np.nan)
    exact = np.zeros(len(times), bool)
    for index, time in enumerate(times):
        if time and time.origin != "edit":  # when a photo was edited says nothing of its game
            clocks[index] = (time.clock - datetime(2000, 1, 1)).total_seconds() / 60
            exact[index] = time.origin != "day"
            if time.offset is not None:
                zones[index] = time.offset.total_seconds() / 60
    return clocks, zones, exact


def _equal(values: Sequence[str]) -> Flags:
    """Flag [n, n] the pairs of values that are equal."""
    numbers = np.unique(values, return_inverse=True)[1]
    return np.asarray(np.equal.outer(numbers, numbers))


def _either(flags: Sequence[bool]) -> Flags:
    """Flag [n, n] the pairs of which at least one has its flag set."""
    return np.asarray(np.logical_or.outer(flags, flags))


class Circumstances:
    """The log odds that sheets are of one game, by their circumstances. Sheets go by their index.

    `pairs` [n, n] holds the odds for each two sheets, leaving aside who wrote them.
    """

    def __init__(
        self,
        sheets: Sequence[PlayerSheet],
        same_writer: Floats,
        closed_games: Collection[str],
        sharers: float,
    ) -> None:
        """Work out the odds for each pair of sheets.

        `same_writer` [n, n] is the chance that one person wrote both sheets. `closed_games` are
        the ids of the kept games that a person called complete. `sharers` is how many other
        sheets are expected to share a sheet's throws.
        """
        photos = [sheet.best for sheet in sheets]
        times = [photo.time for photo in photos]
        minutes, exact = minutes_apart(times, times)
        stored = _either([photo.stored for photo in photos])  # their folders aren't known
        same_folder = _equal([str(PurePath(photo.source.label).parent) for photo in photos])
        same_folder &= ~stored

        # The more sheets could be in a sheet's game, the less likely each of them is to be in it.
        same_evening = (minutes < LATE_MINUTES[-1]) & (same_folder | exact)
        rivals = np.where(same_evening, same_evening.sum(axis=1), len(photos))
        rivals = np.maximum(rivals, rivals.T)
        log_odds = np.log(np.minimum(sharers / rivals, 1))

        # Times and folders.
        log_odds += np.where(minutes > 0, np.log(np.interp(minutes, LATE_MINUTES, LATE_SHARES)), 0)
        log_odds[~exact & same_folder & (minutes == 0) & (rivals <= MAX_PLAYERS)] = SMALL_FOLDER
        one_sitting = exact & (minutes < SITTING_MINUTES[-1])
        log_odds[one_sitting] = np.interp(minutes[one_sitting], SITTING_MINUTES, SITTING_LOG_ODDS)
        log_odds[~same_folder & ~(stored & exact)] += OTHER_FOLDER

        # What the scorebook and the photos themselves say.
        kept_together = _equal([sheet.game or f"new {sheet.id}" for sheet in sheets])
        log_odds[kept_together] = np.maximum(log_odds[kept_together], KEPT_TOGETHER)
        shut_out = _either([sheet.game in closed_games for sheet in sheets]) & ~kept_together
        log_odds[shut_out] = np.minimum(log_odds[shut_out], CLOSED_GAME)
        log_odds[_equal([photo.digest for photo in photos])] = SAME_PHOTO

        self.pairs = log_odds
        self._exact = exact
        self._same_writer = same_writer
        self._sharers = sharers
        # For each sheet, how many sheets seem to be from its sitting.
        self._sitting_sizes = (log_odds > 0).sum(axis=1)

    def log_odds(self, some: Sequence[int], others: Sequence[int]) -> float:
        """Give the log odds that two sets of sheets are of one game.

        The pair of sheets with the highest odds decides. If any pairs have exact times, only those
        pairs count. A player who would then have two sheets in the game speaks against it.
        """
        pairs = np.array(some)[:, None], np.array(others)
        log_odds = self.pairs[pairs]
        exact = self._exact[pairs]
        two_sheets = math.log1p(self._same_writer[pairs].max() * math.expm1(SAME_PLAYER))
        return float((log_odds[exact] if exact.any() else log_odds).max()) + two_sheets

    def sharing_prior(self, some: Sequence[int], others: Sequence[int]) -> float:
        """Give the log odds that two sets of sheets share their throws.

        In some families each player writes only their own throws. So two single sheets never get
        more than even odds, even if they were photographed together. Higher odds need a set of
        several sheets, which has already shown that this family shares its throws.
        """
        log_odds = self.log_odds(some, others)
        sitting_size = self._sitting_sizes[[*some, *others]].max()
        if sitting_size > MAX_PLAYERS:  # a pile of several games, photographed in one go
            return min(log_odds, math.log(self._sharers / sitting_size))
        if len(some) + len(others) > 2 and log_odds > 0:
            return log_odds + SECOND_GAME
        return min(log_odds, math.log(USUAL_SHARERS / sitting_size), 0)
