"""Test what looks like games against what is known of Kreuz & Quer.

A list of well-formed numbers is worthless if they are ranks, sums or another game's points. So a
game must not be a sum or an average of the rows above it, its totals must be plausible, it must not
lie in the future, and a winner whom the list names must have the highest total.
"""

import difflib
import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime

from kq_rules import Rules
from kq_rules.standings import name_key
from kq_rules.totals import highest_possible_total, plausible_totals
from kq_vision.errors import KqError
from kq_vision.old_lists import cells
from kq_vision.old_lists.layouts import GameCandidate, NamedWinner, Result
from kq_vision.old_lists.passed_over import PassedOver
from kq_vision.old_lists.sections import Section
from kq_vision.old_lists.summaries import GamesSoFar, Verdict
from kq_vision.old_lists.tables import Row

# If at most this share of a section's numbers could be totals, the section is about something else.
# With more, the odd ones are taken for slips, which the user has to look at.
MAX_SHARE_OF_TOTALS_ELSEWHERE = 0.25
# A player beats their last total by ten points in only one game of three. So the numbers are taken
# for running totals if every change is such a rise, and there are at least this many.
MIN_RISES_OF_RUNNING_TOTALS = 4
_BETWEEN_NAMES = re.compile(r"[,;/&+]| (?:und|and|u\.) ")


class Checks:
    """The tests for one import, under its house rules and on its day."""

    def __init__(self, rules: Rules, today: date) -> None:
        self.plausible = plausible_totals(rules)
        self._highest_possible = highest_possible_total(rules)
        self._today = today

    def holds_no_totals(self, candidates: Sequence[GameCandidate]) -> bool:
        """Tell whether a section's numbers are as a whole too small or too large to be totals."""
        count = sum(len(candidate.results) for candidate in candidates)
        odd = sum(len(self._implausible(candidate)) for candidate in candidates)
        return count > 1 and count - odd <= MAX_SHARE_OF_TOTALS_ELSEWHERE * count

    def real_games(
        self, candidates: Sequence[GameCandidate], passed: PassedOver
    ) -> list[GameCandidate]:
        """Return the games among one section's candidates, and pass over the rows that sum them up.

        Raises `KqError` for the first candidate that fails a test.
        """
        games: list[GameCandidate] = []
        so_far = GamesSoFar()
        dated = [index for index, c in enumerate(candidates) if c.section.has_date(c.row)]
        follows_summary = False
        for index, candidate in enumerate(candidates):
            section = candidate.section
            has_date = section.has_date(candidate.row)
            own_day = candidate.played.date() if has_date and candidate.played else None
            is_at_end = not dated or index >= dated[-1]
            verdict = Verdict.GAME
            if not candidate.is_confirmed:
                verdict = so_far.judge(candidate.totals, own_day, is_at_end)
            if verdict is Verdict.SUMMARY:
                for result in candidate.results:
                    section.pass_over_row("list.passed-sums", result.row, passed)
                so_far.add_summary()
                follows_summary = True
                continue
            if not candidate.played or (follows_summary and not has_date):
                raise section.refusal("list.no-date", candidate.row, section.date_column)
            # If every game so far has a date, an undated last row below an empty row may be a
            # footer with sums.
            is_set_off = bool(games) and candidate.row.number > games[-1].results[-1].row.number + 1
            is_footer = is_set_off and is_at_end and not has_date and len(dated) == index > 1
            if verdict is Verdict.UNCLEAR or (is_footer and not candidate.is_confirmed):
                raise refusal_at("list.sum-or-game", candidate)
            self.check_day(candidate.played, section, candidate.row)
            self.check_totals(candidate)
            for winner in candidate.named_winners:
                self._check_winner(candidate, winner)
            so_far.add_game(candidate.totals, candidate.played.date())
            games.append(candidate)
            follows_summary = False
        self._check_not_running_totals(games)
        return games

    def check_day(self, played: datetime, section: Section, row: Row) -> None:
        """Raise `KqError` if the game in a row lies in the future."""
        if played.date() > self._today:
            raise section.refusal("list.future", row, section.date_column, day=played.date())

    def check_totals(self, candidate: GameCandidate) -> None:
        """Raise `KqError` unless all of a game's totals are plausible or confirmed."""
        if _are_ranks(candidate):
            raise refusal_at("list.ranks", candidate)
        for result in self._implausible(candidate):
            is_possible = result.total <= self._highest_possible
            raise candidate.section.refusal(
                "list.unlikely-total" if is_possible else "list.impossible-total",
                result.row,
                result.column,
                lowest=self.plausible.start,
                highest=self.plausible.stop - 1,
            )

    def _implausible(self, candidate: GameCandidate) -> list[Result]:
        """Return the results whose totals are too low or too high, and that nobody confirmed."""
        if _are_ranks(candidate):
            return candidate.results
        implausible = []
        for result in candidate.results:
            is_confirmed = result.row.cell(result.column).endswith(cells.CONFIRMED)
            is_possible = result.total <= self._highest_possible
            if result.total not in self.plausible and not (is_confirmed and is_possible):
                implausible.append(result)
        return implausible

    def _check_winner(self, candidate: GameCandidate, winner: NamedWinner) -> None:
        """Raise `KqError` unless a cell that names the winner agrees with the totals."""
        totals = candidate.totals
        best = max(candidate.results, key=lambda result: result.total)
        leaders = {player for player, total in totals.items() if total == best.total}
        number = cells.whole_number(winner.text)
        if number and number in self.plausible and number > len(totals):  # The winner's total.
            agrees = number == best.total
        elif cells.is_away(winner.text) or cells.is_broken(winner.text):
            agrees = True
        elif named := _players_named(winner.text, list(totals)):
            agrees = named <= leaders
        else:
            # The cell names none of the game's players. Words such as "both" are right for a draw.
            # In any other game, words suggest a winner whose total is missing.
            agrees = len(leaders) > 1 or not cells.words_in(winner.text)
        if not agrees:
            raise candidate.section.refusal(
                "list.other-winner", winner.row, winner.column, player=best.player, total=best.total
            )

    def _check_not_running_totals(self, games: Sequence[GameCandidate]) -> None:
        """Raise `KqError` if every player's number grows by a whole game's total in every row."""
        history = defaultdict(list)
        for game in games:
            for player, total in game.totals.items():
                history[player].append(total)
        rises = []
        for totals in history.values():
            rises += [now - last for last, now in itertools.pairwise(totals) if now != last]
        always_rises = (
            len(rises) >= MIN_RISES_OF_RUNNING_TOTALS and min(rises) >= self.plausible.start
        )
        if always_rises and len(games) > 2 and not any(game.is_confirmed for game in games):
            raise refusal_at("list.running-totals", games[1])


def refusal_at(key: str, candidate: GameCandidate) -> KqError:
    """Make an error about a whole game, which points at the game's first total."""
    first = candidate.results[0]
    return candidate.section.refusal(key, first.row, first.column)


def _are_ranks(candidate: GameCandidate) -> bool:
    """Tell whether a game's numbers are 1, 2, 3. Under some house rules those could be totals."""
    numbers = [result.total for result in candidate.results]
    return len(numbers) > 1 and min(numbers) == 1 and max(numbers) <= len(numbers)


def _players_named(text: str, players: Sequence[str]) -> set[str]:
    """Return those of `players` whom a text such as "Anna & Jü." names.

    The players are given and returned as their `name_key`s.
    """
    if name_key(text) in players:
        return {name_key(text)}
    named = set()
    for part in _BETWEEN_NAMES.split(text):
        letters = "".join(map(name_key, cells.words_in(part)))
        if name_key(part) in players:
            named.add(name_key(part))
        elif letters:
            # People shorten a name, add a word to it, or spell it another way.
            similar = [p for p in players if p.startswith(letters) or letters.startswith(p)]
            similar = similar or difflib.get_close_matches(letters, players, n=1)
            if len(similar) == 1:
                named.update(similar)
    return named
