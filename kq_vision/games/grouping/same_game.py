"""Find the sheets that belong to one game, from their throws and their circumstances together.

1. Sheets are joined, the likeliest pair first, as long as shared throws are more likely than not.
   Each sheet then moves to the game that it fits best, which mends a join made by chance.
2. The rest are joined by circumstances alone, as in some families the players don't share throws.
   Two of such a family's sheets may hold nearly the same digits by chance, so a weak pair among
   sheets that share nothing is split up first.
3. Each sheet's game is compared with the others that it could be in. Close calls are reported.

Only the *loose* sheets move: new sheets, and unpinned sheets of the games that are being regrouped.
The others stay together in their kept games, and two such games never become one. In this file a
sheet goes by its index, and all odds are log odds.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kq_vision.arrays import Floats
from kq_vision.games.grouping.circumstances import FEWEST_SHARERS, USUAL_SHARERS, Circumstances
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.throws import MAX_DIFFERENT_DIGITS, different_digits, sharing_log_odds
from kq_vision.games.unscored_game import MAX_PLAYERS, UnscoredGame

# Each sheet is compared with just so many likely partners, which keeps the work linear.
MAX_NEIGHBOURS = 12
# Roughly what each differing digit takes from a pair's odds. It only puts the pairs in order.
DIFFERENT_DIGIT = -3.5
# A stray is a sheet whose throws aren't those of its game. These are the highest odds that a stray
# can have of being in the game, which it gets if it was photographed with the game's sheets. They
# are just above even, so the sheet is ranked but is also asked about.
STRAY = 0.5
LATE_STRAY = -3.0  # is added for a stray whose circumstances speak against the game too
CLEAR_CHOICE = 1.0  # a stray joins one of two games only if that one leads by so much
# Is added for two sheets sharing their throws, if those that were photographed with them share
# none. That is less than equal digits add (about 14), and more than chance gives (rarely above 4).
LONE_PAIR = -6.0
# A sheet is a close call if its odds for another game, relative to those for its present game, are
# above this.
CLOSE_CALL = math.log(0.01)
CLOSE_CALL_KEPT = math.log(0.2)  # The same, if none of the other game's photos is being scanned.

Members = tuple[int, ...]  # the sheets of one game
Progress = Callable[[float], None]  # is called with the share of the work that is done


class CloseCall(NamedTuple):
    """A sheet that may be in the wrong game. Both fields are sheets' ids."""

    sheet: str
    rival: str | None  # a sheet of the game that it may be from; None for a game of its own


class Grouping(NamedTuple):
    """The games that were found."""

    games: list[Members]
    # For each sheet, the odds that it shares its game's throws, before its digits are seen.
    priors: list[float]
    close_calls: list[CloseCall]


def find_games(
    sheets: Sequence[PlayerSheet],
    loose: Collection[str],
    kept: Sequence[UnscoredGame],
    same_writer: Floats,
    progress: Progress,
) -> Grouping:
    """Sort sheets into games.

    `loose` are the ids of the sheets that may move. `same_writer` [n, n] is the chance that one
    person wrote both sheets of a pair.
    """
    if len(sheets) < 2 or not loose:
        return Grouping([(index,) for index in range(len(sheets))], [0.0] * len(sheets), [])
    closed = {game.id for game in kept if game.closed}

    # Among many sheets some agree by chance, so a large pile starts with a stricter test. If most
    # of its sheets pass that, they do come in games, and a second round uses the usual test.
    sharers = USUAL_SHARERS if len(sheets) <= MAX_PLAYERS else FEWEST_SHARERS
    grouper = _Grouper(sheets, loose, kept, Circumstances(sheets, same_writer, closed, sharers))
    grouper.join_by_throws(progress)
    if sharers < USUAL_SHARERS and len(grouper.sharing) > len(sheets) / 2:
        grouper.circumstances = Circumstances(sheets, same_writer, closed, USUAL_SHARERS)
        grouper.join_by_throws(lambda share: None)
    grouper.split_chance_pairs()
    grouper.join_by_circumstances()

    close_calls = []
    for sheet, rival in grouper.close_calls():
        if rival is None:
            close_calls.append(CloseCall(sheets[sheet].id, None))
        elif sheets[rival].game not in closed:
            close_calls.append(CloseCall(sheets[sheet].id, sheets[rival].id))
    priors = [grouper.prior(sheet) for sheet in range(len(sheets))]
    return Grouping(sorted(set(grouper.game_of)), priors, close_calls)


def _without(game: Members, sheet: int) -> Members:
    return tuple(member for member in game if member != sheet)


class _Grouper:
    """The games as they stand while the sheets are being joined."""

    def __init__(
        self,
        sheets: Sequence[PlayerSheet],
        loose: Collection[str],
        kept: Sequence[UnscoredGame],
        circumstances: Circumstances,
    ) -> None:
        self.photos = [sheet.best for sheet in sheets]
        self.circumstances = circumstances
        chances = [photo.chances for photo in self.photos]
        self.different = different_digits(chances, chances)
        # A quick estimate [n, n] of the odds that two sheets share their throws.
        self.estimate = circumstances.pairs.clip(max=1) + DIFFERENT_DIGIT * self.different.clip(0)
        self.estimate[self.different > MAX_DIFFERENT_DIGITS] = -np.inf
        np.fill_diagonal(self.estimate, -np.inf)

        self.game_of: list[Members] = [(index,) for index in range(len(sheets))]
        self.sharing: set[int] = set()  # the sheets that share their throws with another
        self.beside_chance_pair: set[int] = set()  # the sheets of a split pair, and those with them
        self.fixed = {index for index, sheet in enumerate(sheets) if sheet.id not in loose}
        self.with_own_throws: set[Members] = set()  # kept games whose sheets don't share throws
        for game in kept:
            members = tuple(index for index in sorted(self.fixed) if sheets[index].game == game.id)
            self._make_game(members)
            if not game.cross_checked:
                self.with_own_throws.add(members)

    def join_by_throws(self, progress: Progress) -> None:
        """Join the sheets that share their throws, and then move each to where it fits best."""
        indexes = range(len(self.photos))
        pairs = set()
        for sheet in indexes:
            for other in self._neighbours(sheet, self.estimate, -np.inf):
                pairs.add((min(sheet, other), max(sheet, other)))
        likeliest_first = sorted(pairs, key=lambda pair: (-self.estimate[pair], pair))
        for done, (sheet, other) in enumerate(likeliest_first):
            some = self.game_of[sheet]
            others = self.game_of[other]
            if some != others and self._log_odds_of_sharing(some, others) > 0:
                self._make_game(some + others)
            progress(done / len(pairs) / 2)

        for sheet in sorted(set(indexes) - self.fixed):
            rest = _without(self.game_of[sheet], sheet)
            choices = (rest, *self._rival_games(sheet))
            log_odds = {game: self._log_odds_of_sharing((sheet,), game) for game in choices}
            best = max(log_odds, key=log_odds.__getitem__)
            self._make_game(rest)
            self._make_game((sheet, *best) if log_odds[best] > 0 else (sheet,))
            progress((1 + sheet / len(indexes)) / 2)

        games = set(self.game_of) - self.with_own_throws
        self.sharing = {sheet for game in games if len(game) > 1 for sheet in game}

    def split_chance_pairs(self) -> None:
        """Split up two sheets that were joined by their digits, if chance explains that better.

        It does if the digits agree only roughly, and each of the two was photographed with several
        full sheets of which none shares any throws.
        """
        pairs = {game for game in self.game_of if len(game) == 2 and not self.fixed & set(game)}
        for pair in sorted(pairs):
            if self._log_odds_of_sharing(pair[:1], pair[1:]) + LONE_PAIR > 0:
                continue
            companions = [self._photographed_with(sheet) - set(pair) for sheet in pair]
            if all(len(sheets) > 1 and not sheets & self.sharing for sheets in companions):
                for sheet in pair:
                    self._make_game([sheet])
                self.sharing -= set(pair)
                self.beside_chance_pair.update(pair, *companions)

    def join_by_circumstances(self) -> None:
        """Join the sheets that share nobody's throws: to each other, and then to the games."""
        pair_log_odds = self.circumstances.pairs
        left = [sheet for sheet in range(len(self.photos)) if sheet not in self.sharing]
        # In a pile of more sheets than one game has, the circumstances don't tell the games apart.
        left = [sheet for sheet in left if (pair_log_odds[sheet, left] > 0).sum() <= MAX_PLAYERS]

        pairs = [pair for pair in combinations(left, 2) if pair_log_odds[pair] > 0]
        for sheet, other in sorted(pairs, key=lambda pair: -pair_log_odds[pair]):
            some = self.game_of[sheet]
            others = self.game_of[other]
            if some != others and self._log_odds_of_one_game(some, others) > 0:
                self._make_game(some + others)

        for strays in sorted({self.game_of[sheet] for sheet in left}):
            games = [game for game in self._rival_games(strays[0]) if self.sharing & set(game)]
            choices = [(self._log_odds_of_one_game(strays, game), game) for game in games]
            if choices:
                (best_log_odds, best), *rest = sorted(choices, reverse=True)
                if best_log_odds > 0 and all(
                    best_log_odds > log_odds + CLEAR_CHOICE for log_odds, _ in rest
                ):
                    self._make_game(strays + best)

    def close_calls(self) -> Iterator[tuple[int, int | None]]:
        """Yield each loose sheet that may be in the wrong game, with a sheet of its rival game.

        The rival is None if the sheet may be from none of the games.
        """
        for sheet, game in enumerate(self.game_of):
            if sheet in self.fixed:
                continue
            fit = self._fit(sheet, game)
            rivals = [rival for rival in self._rival_games(sheet) if len(rival) > 1]
            close = [r for r in rivals if self._fit(sheet, r) > fit + self._close_call_limit(r)]
            # Once for each game, check whether it and a rival may really be one game.
            if sheet == game[0] and len(game) > 1:
                for rival in rivals:
                    if self._log_odds_of_sharing(game, rival) > self._close_call_limit(rival):
                        close.append(rival)
            yield from ((sheet, rival[0]) for rival in dict.fromkeys(close))
            if not close and len(game) > 1 and fit + CLOSE_CALL < 0:
                yield sheet, None

    def prior(self, sheet: int) -> float:
        """Give the odds that a sheet shares its game's throws, by its circumstances alone."""
        game = self.game_of[sheet]
        prior = min(self.circumstances.sharing_prior([sheet], _without(game, sheet) or game), 0)
        return prior + LONE_PAIR if sheet in self.beside_chance_pair else prior

    def _make_game(self, members: Sequence[int]) -> None:
        for member in members:
            self.game_of[member] = tuple(sorted(members))

    def _may_join(self, some: Members, others: Members) -> bool:
        """Tell whether two sets of sheets are few enough, and aren't two different kept games."""
        both_fixed = self.fixed & set(some) and self.fixed & set(others)
        return len(some + others) <= MAX_PLAYERS and not both_fixed

    def _neighbours(self, sheet: int, log_odds: Floats, least: float) -> list[int]:
        """List a sheet's likeliest partners among those with `log_odds` [n, n] above `least`."""
        likeliest = np.argsort(-log_odds[sheet])[:MAX_NEIGHBOURS]
        return [other for other in likeliest if log_odds[sheet, other] > least]

    def _photographed_with(self, sheet: int) -> set[int]:
        """Find the full sheets whose circumstances alone speak for one game with this sheet."""
        near = np.flatnonzero(self.circumstances.pairs[sheet] > 0).tolist()
        return {other for other in near if self.photos[other].complete}

    def _rival_games(self, sheet: int) -> list[Members]:
        """List the other games that a sheet could be in, by its digits or its circumstances."""
        neighbours = self._neighbours(sheet, self.estimate, -np.inf)
        neighbours += self._neighbours(sheet, self.circumstances.pairs, CLOSE_CALL)
        return sorted({self.game_of[other] for other in neighbours} - {self.game_of[sheet]})

    def _log_odds_from_digits(self, some: Members, others: Members) -> float:
        """Give what the digits add to the odds that two sets of sheets share their throws."""
        different = sum(self.different[sheet, other] for sheet in some for other in others)
        if different > MAX_DIFFERENT_DIGITS * len(some) * len(others):
            return -math.inf
        return sharing_log_odds(
            [self.photos[sheet].rough_fillings for sheet in some],
            [self.photos[sheet].rough_fillings for sheet in others],
        )

    def _log_odds_of_sharing(self, some: Members, others: Members) -> float:
        """Give the odds that two sets of sheets share their throws, by digits and circumstances."""
        if not others or not self._may_join(some, others):
            return -math.inf
        from_digits = self._log_odds_from_digits(some, others)
        if from_digits == -math.inf:
            return from_digits
        return from_digits + self.circumstances.sharing_prior(some, others)

    def _log_odds_of_one_game(self, some: Members, others: Members) -> float:
        """Give the odds that two sets of sheets are of one game, by circumstances alone."""
        if not self._may_join(some, others):
            return -math.inf
        log_odds = self.circumstances.log_odds(some, others)
        # A sheet is rarely a game by itself, but two sets of several sheets may well be two games.
        return log_odds - CLEAR_CHOICE if min(len(some), len(others)) > 1 else log_odds

    def _fit(self, sheet: int, game: Members) -> float:
        """Give the odds that a sheet is in a game, against its being in none.

        The sheet may be there with the game's throws, or as a stray with throws of its own.
        """
        others = _without(game, sheet)
        if not others:
            return 0.0
        log_odds = self.circumstances.log_odds([sheet], others)
        sharers = tuple(member for member in others if member in self.sharing)
        if len(sharers) < 2:  # the game has no common throws to differ from
            as_stray = log_odds
        elif log_odds > 0:
            as_stray = min(log_odds, STRAY)
        else:
            as_stray = log_odds + LATE_STRAY
        as_sharer = self._log_odds_from_digits((sheet,), sharers or others[:1]) + log_odds
        if sheet in self.beside_chance_pair:
            as_sharer += LONE_PAIR
        return float(np.logaddexp(as_sharer, as_stray))

    def _close_call_limit(self, game: Members) -> float:
        only_in_scorebook = all(self.photos[sheet].stored for sheet in game)
        return CLOSE_CALL_KEPT if only_in_scorebook else CLOSE_CALL
