"""Recognise a row that has no label, but only sums up the games above it.

Such a row holds each player's sum of an evening, a month, a year or the whole list. At the end of
the list it may also hold each player's best, worst or average total.
"""

from collections import defaultdict
from datetime import date
from enum import IntEnum
from statistics import fmean

MAX_SLIP = 10  # In points. A sum that was done by hand may be off by a forgotten carry.

Totals = dict[str, int]  # The numbers of one row, by player.
History = dict[str, list[int]]  # The totals of several games, by player.


class Verdict(IntEnum):
    """How sure it is that a row is a summary."""

    GAME = 0
    UNCLEAR = 1
    SUMMARY = 2


class _Stretch:
    """Each player's sum and number of games in one stretch of the list, such as an evening."""

    def __init__(self, key: object = None) -> None:
        self.key = key  # What its games share, such as their day. Another key starts a new stretch.
        self.sums: Totals = defaultdict(int)
        self.games: Totals = defaultdict(int)

    def compare(self, totals: Totals, is_same_day: bool) -> Verdict:
        """Tell whether a row holds this stretch's sums.

        One player's total matches their sum by chance in about one row of 300. So a row in which
        two players' numbers match is a summary, unless another player's number is far off.
        """
        errors = {player: abs(total - self.sums[player]) for player, total in totals.items()}
        # The "sum" of a single game is no evidence, because players do repeat a total.
        exact = sum(error == 0 and self.games[player] > 1 for player, error in errors.items())
        are_all_near = max(errors.values()) <= MAX_SLIP
        if exact > 1 and are_all_near:
            return Verdict.SUMMARY
        if exact > 1 and 2 * exact > len(totals):
            return Verdict.UNCLEAR
        if exact and are_all_near and is_same_day and len(totals) > 1:
            return Verdict.UNCLEAR
        return Verdict.GAME


class GamesSoFar:
    """The games of a section up to some row, against which the next row is compared."""

    def __init__(self) -> None:
        self._stretches: dict[str, _Stretch] = {}
        self._history: History = defaultdict(list)
        self._last_totals: Totals = {}
        self._last_day: date | None = None
        self._summaries = 0

    def add_game(self, totals: Totals, day: date) -> None:
        """Take a game into account."""
        keys = {
            "evening": day,
            "month": (day.year, day.month),
            "year": day.year,
            "since the last summary": self._summaries,
            "all": None,
        }
        for name, key in keys.items():
            if name not in self._stretches or self._stretches[name].key != key:
                self._stretches[name] = _Stretch(key)
            for player, total in totals.items():
                self._stretches[name].sums[player] += total
                self._stretches[name].games[player] += 1
        for player, total in totals.items():
            self._history[player].append(total)
        self._last_totals = totals
        self._last_day = day

    def add_summary(self) -> None:
        """Note that a summary was met. The next one may add up only the games after it."""
        self._summaries += 1

    def judge(self, totals: Totals, own_day: date | None, is_at_end: bool) -> Verdict:
        """Tell whether a row sums up the games so far.

        `own_day` is the row's date, or None if it has none of its own. `is_at_end` says that no
        later row has a date.
        """
        is_same_day = own_day in (None, self._last_day)
        verdicts = [stretch.compare(totals, is_same_day) for stretch in self._stretches.values()]
        if is_same_day and len(totals) > 1 and totals == self._last_totals:
            # This is the sum of an evening with one game, or else a row that was entered twice.
            verdicts.append(Verdict.SUMMARY if self._summaries else Verdict.UNCLEAR)
        if is_at_end and self._is_statistic(totals):
            # Two totals fit by luck now and then, and a row with a date is most likely a game.
            if own_day is None and len(totals) > 2:
                verdicts.append(Verdict.SUMMARY)
            elif own_day is None or len(totals) > 2:
                verdicts.append(Verdict.UNCLEAR)
        if own_day is None and len(totals) == 1 and self._is_lone_sum(totals):
            verdicts.append(Verdict.SUMMARY)
        return max(verdicts, default=Verdict.GAME)

    def _is_lone_sum(self, totals: Totals) -> bool:
        """Tell whether the only number in a row is its player's sum in some stretch."""
        ((player, total),) = totals.items()
        return any(
            s.games[player] > 1 and s.sums[player] == total for s in self._stretches.values()
        )

    def _is_statistic(self, totals: Totals) -> bool:
        """Tell whether a row holds each player's best, worst or average total of all games."""
        if sum(len(self._history[player]) > 1 for player in totals) < 2:
            return False
        for statistic in (max, min, fmean):
            # An average may be rounded either way.
            if all(abs(statistic(self._history[p] or [0]) - n) < 1 for p, n in totals.items()):
                return True
        return False
