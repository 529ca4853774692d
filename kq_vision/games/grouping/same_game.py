"""Which sheets belong to one game, from their throws and their circumstances together.

1. Sheets are joined, the likeliest first, while the odds that they share their throws are above
   even. Each then moves to where it fits best, which mends a join that was made by chance.
2. The rest are joined by circumstances alone, as some families write only their own throws.
3. Each sheet's place is held against every other that it could have, and close calls are reported.

Sheets that are placed in a kept game stay together, and two such games never become one.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kq_vision.arrays import Floats
from kq_vision.games.grouping.circumstances import FEWEST_SHARERS, USUAL_SHARERS, Circumstances
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.sheet_photo import MAX_DIFFERENT_DIGITS, different_digits
from kq_vision.games.throws import sharing_odds
from kq_vision.games.unscored_game import MAX_PLAYERS, UnscoredGame

MAX_NEIGHBOURS = 12  # for each sheet; the likeliest are enough, and it keeps the work linear
# The rest are log odds.
DIFFERENT_DIGIT = -3.5  # roughly; it only puts the pairs in order
STRAY = 0.5  # a sheet with other throws, in the same sitting: ranked, and asked about
LATE_STRAY = -3.0  # on top of its circumstances, where those speak against it too
CLEAR_CHOICE = 1.0  # between two games; with less, a stray stays out of both
CLOSE_CALL = math.log(0.01)
CLOSE_CALL_KEPT = math.log(0.2)  # for a game that is only in the scorebook, and not scanned now

Members = tuple[int, ...]
Progress = Callable[[float], None]  # is called with the share of the work that is done


class Grouping(NamedTuple):
    """The games that were found. Sheets go by their index."""

    games: list[Members]
    priors: list[float]  # by sheet: log odds, before digits are seen, that it shares its game's
    # A sheet, and one of another game to which it may belong, or None for a game of its own.
    close_calls: list[tuple[int, int | None]]


class _Grouper:
    def __init__(
        self,
        entries: Sequence[PlayerSheet],
        kept: Sequence[UnscoredGame],
        circumstances: Circumstances,
    ) -> None:
        self.sheets, self.circumstances = [entry.best for entry in entries], circumstances
        self.different = different_digits(self.sheets)
        self.promise = circumstances.pairs.clip(max=1) + DIFFERENT_DIGIT * self.different.clip(0)
        self.promise[self.different > MAX_DIFFERENT_DIGITS] = -np.inf
        np.fill_diagonal(self.promise, -np.inf)
        self.game_of: list[Members] = [(index,) for index in range(len(entries))]
        self.sharing: set[int] = set()
        self.pinned = {index for index, entry in enumerate(entries) if entry.pinned}
        self.unshared: set[Members] = set()  # placed games whose sheets have their own throws
        for game in kept:
            members = tuple(
                index for index in sorted(self.pinned) if entries[index].game == game.id
            )
            self._join(members)
            if not game.cross_checked:
                self.unshared.add(members)

    def _may_join(self, some: Members, others: Members) -> bool:
        both_placed = self.pinned & set(some) and self.pinned & set(others)
        return len(some + others) <= MAX_PLAYERS and not both_placed

    def _join(self, members: Sequence[int]) -> None:
        for member in members:
            self.game_of[member] = tuple(sorted(members))

    def _nearest(self, sheet: int, odds: Floats, least: float) -> list[int]:
        return [n for n in np.argsort(-odds[sheet])[:MAX_NEIGHBOURS] if odds[sheet, n] > least]

    def _rival_games(self, sheet: int) -> list[Members]:
        near = self._nearest(sheet, self.promise, -np.inf)
        near += self._nearest(sheet, self.circumstances.pairs, CLOSE_CALL)
        return sorted({self.game_of[other] for other in near} - {self.game_of[sheet]})

    def _throws(self, some: Members, others: Members) -> float:
        different = sum(self.different[a, b] for a in some for b in others)
        if different > MAX_DIFFERENT_DIGITS * len(some) * len(others):
            return -math.inf
        return sharing_odds(*([self.sheets[n].rough for n in each] for each in (some, others)))

    def _shared(self, some: Members, others: Members) -> float:
        if not others or not self._may_join(some, others):
            return -math.inf
        if (throws := self._throws(some, others)) == -math.inf:
            return throws
        return throws + self.circumstances.sharing_odds(some, others)

    def _fit(self, sheet: int, game: Members) -> float:
        """The odds of this sheet being in the game, against its being in none."""
        others = tuple(member for member in game if member != sheet)
        if not others:
            return 0.0
        odds = self.circumstances.odds([sheet], others)
        core = tuple(member for member in others if member in self.sharing)
        stray = odds if len(core) < 2 else min(odds, STRAY) if odds > 0 else odds + LATE_STRAY
        shared = self._throws((sheet,), core or others[:1]) + odds
        return float(np.logaddexp(shared, stray))

    def join_by_throws(self, progress: Progress) -> None:
        every = range(len(self.sheets))
        pairs = {(min(a, b), max(a, b)) for a in every for b in self._nearest(a, self.promise, -99)}
        for done, (a, b) in enumerate(sorted(pairs, key=lambda pair: (-self.promise[pair], pair))):
            some, others = self.game_of[a], self.game_of[b]
            if some != others and self._shared(some, others) > 0:
                self._join(some + others)
            progress(done / len(pairs) / 2)
        for sheet in sorted(set(every) - self.pinned):
            rest = tuple(member for member in self.game_of[sheet] if member != sheet)
            odds = {g: self._shared((sheet,), g) for g in (rest, *self._rival_games(sheet))}
            best = max(odds, key=odds.__getitem__)
            self._join(rest)
            self._join((sheet, *best) if odds[best] > 0 else (sheet,))
            progress((1 + sheet / len(every)) / 2)
        games = set(self.game_of) - self.unshared
        self.sharing = {sheet for game in games if len(game) > 1 for sheet in game}

    def join_by_circumstances(self) -> None:
        odds = self.circumstances
        loose = [sheet for sheet in range(len(self.sheets)) if sheet not in self.sharing]
        loose = [sheet for sheet in loose if (odds.pairs[sheet, loose] > 0).sum() <= MAX_PLAYERS]

        def margin(some: Members, others: Members) -> float:
            if not self._may_join(some, others):
                return -math.inf
            if min(len(some), len(others)) > 1:  # a sheet is rarely alone, but two sets may be
                return odds.odds(some, others) - CLEAR_CHOICE
            return odds.odds(some, others)

        pairs = [(a, b) for a in loose for b in loose if a < b and odds.pairs[a, b] > 0]
        for a, b in sorted(pairs, key=lambda pair: -odds.pairs[pair]):
            some, others = self.game_of[a], self.game_of[b]
            if some != others and margin(some, others) > 0:
                self._join(some + others)
        for strays in sorted({self.game_of[sheet] for sheet in loose}):
            games = [game for game in self._rival_games(strays[0]) if self.sharing & set(game)]
            ranked = sorted(((margin(strays, game), game) for game in games), reverse=True)
            (best, game), (second, _) = (*ranked, (-math.inf, ()), (-math.inf, ()))[:2]
            if best > max(0, second + CLEAR_CHOICE):
                self._join(strays + game)

    def _close(self, game: Members) -> float:
        return CLOSE_CALL_KEPT if all(self.sheets[n].stored for n in game) else CLOSE_CALL

    def close_calls(self) -> Iterator[tuple[int, int | None]]:
        for sheet, own in enumerate(self.game_of):
            if sheet in self.pinned:
                continue
            fit = self._fit(sheet, own)
            rivals = [game for game in self._rival_games(sheet) if len(game) > 1]
            close = [game for game in rivals if self._fit(sheet, game) > fit + self._close(game)]
            if sheet == own[0] and len(own) > 1:  # or the two games are one
                close += [game for game in rivals if self._shared(own, game) > self._close(game)]
            yield from ((sheet, game[0]) for game in dict.fromkeys(close))
            if not close and len(own) > 1 and fit + CLOSE_CALL < 0:
                yield sheet, None


def group(
    entries: Sequence[PlayerSheet],
    kept: Sequence[UnscoredGame],
    players: Floats,
    progress: Progress,
) -> Grouping:
    """Sort sheets into games. `players` [n, n] is the chance that one person wrote both."""
    closed = {game.id for game in kept if game.closed}
    # Among many sheets some agree by chance, unless most have shown that they come in games.
    sharers = USUAL_SHARERS if len(entries) <= MAX_PLAYERS else FEWEST_SHARERS
    grouper = _Grouper(entries, kept, Circumstances(entries, players, closed, sharers))
    grouper.join_by_throws(progress)
    if sharers < USUAL_SHARERS and len(grouper.sharing) > len(entries) / 2:
        grouper.circumstances = Circumstances(entries, players, closed, USUAL_SHARERS)
        grouper.join_by_throws(lambda share: None)
    grouper.join_by_circumstances()
    priors = [
        min(grouper.circumstances.sharing_odds([sheet], [n for n in game if n != sheet] or game), 0)
        for sheet, game in enumerate(grouper.game_of)
    ]
    calls = [
        (sheet, other)
        for sheet, other in grouper.close_calls()
        if other is None or entries[other].game not in closed
    ]
    return Grouping(sorted(set(grouper.game_of)), priors, calls)
