"""Pick out what looks like games from a section of a family's list.

There are two layouts. Either each game has a row, with a column for each player, or each player's
result has a row of its own. Both give `GameCandidate`s, which `checks` then tests.
"""

import itertools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import NamedTuple

from kq_rules.standings import name_key
from kq_vision.old_lists import cells
from kq_vision.old_lists.dates import looks_like_date
from kq_vision.old_lists.headings import Heading
from kq_vision.old_lists.other_games import rows_of_other_games
from kq_vision.old_lists.passed_over import PassedOver
from kq_vision.old_lists.player_columns import SUSPECT_SHARE, numbers_in, player_columns
from kq_vision.old_lists.sections import Section
from kq_vision.old_lists.tables import Row

log = logging.getLogger(__name__)

# In a player's own row, these say that the player won, under a heading such as "Sieger" or "Platz".
_WIN_MARKS = (
    "1",
    "1.",
    "x",
    "*",
    "✓",
    "✔",
    "ja",
    "j",
    "yes",
    "y",
    "true",
    "wahr",
    "sieger",
    "sieg",
)
_LOSS_MARKS = ("nein", "n", "no", "false", "falsch")


class Result(NamedTuple):
    """A player's total, and the cell that holds it."""

    player: str
    total: int
    row: Row
    column: int


class NamedWinner(NamedTuple):
    """What a list says about who won a game, and the cell that says it."""

    text: str
    row: Row
    column: int


class _GameKey(NamedTuple):
    """What tells the games apart in a list with a row for each player's result."""

    when: date | None
    number: str  # As the list gives it. It is empty if the game has none.
    column: int


@dataclass
class GameCandidate:
    """A group of totals that looks like one game, but has not been checked yet."""

    section: Section
    row: Row  # The first row that holds it.
    played: datetime | None
    results: list[Result] = field(default_factory=list)
    named_winners: list[NamedWinner] = field(default_factory=list)

    @property
    def totals(self) -> dict[str, int]:
        """The totals by the `name_key` of their players."""
        return {name_key(result.player): result.total for result in self.results}

    @property
    def is_confirmed(self) -> bool:
        """Whether a person has put "!" after a total, to say that this really is a game."""
        return any(r.row.cell(r.column).endswith(cells.CONFIRMED) for r in self.results)


def find_candidates(section: Section, plausible: range, passed: PassedOver) -> list[GameCandidate]:
    """Return what looks like games in a section. Raises `KqError` for a cell that is unclear."""
    reasons = {r.number: "list.passed-sums" for r in section.rows if section.is_labelled_summary(r)}
    rows = [row for row in section.rows if row.number not in reasons]
    reasons |= dict.fromkeys(rows_of_other_games(section, rows), "list.passed-other-game")
    rows = [row for row in rows if row.number not in reasons]

    name_column = _name_column(section)
    total_columns = _total_columns(section, rows, plausible) if name_column is not None else []
    if name_column is not None and total_columns:
        log.info("Under row %s, each player's result has a row.", section.header.label)
        return _from_rows_of_results(section, name_column, total_columns, reasons, passed)
    players = player_columns(section, rows, plausible)
    log.info("Under row %s, the players are %s.", section.header.label, list(players.values()))
    return _from_rows_of_games(section, players, reasons, passed)


def total_in(section: Section, row: Row, column: int) -> int | None:
    """Return the total in a cell, or None for a player who was away. Raises `KqError`."""
    text = row.cell(column)
    total = cells.whole_number(text)
    if total is not None or cells.is_away(text):
        return total or None
    if cells.is_broken(text):
        key = "list.no-result" if text.startswith("=") else "list.error-cell"
        raise section.refusal(key, row, column)
    raise section.refusal("list.bad-total", row, column)


def _date_below(section: Section, row: Row, above: datetime | None) -> datetime | None:
    """Return the date that a row without totals passes on to the undated rows below it.

    That is the row's own date, or else the date `above` it. If the row has other text in the column
    of dates, it is a sub-heading, and passes on no date.
    """
    if section.has_date(row) and not looks_like_date(row.cell(section.date_column)):
        return None
    return section.played(row, above)


def _from_rows_of_games(
    section: Section, players: dict[int, str], reasons: dict[int, str], passed: PassedOver
) -> list[GameCandidate]:
    """Read a list with a row for each game. `reasons` has the rows to pass over, by number."""
    section.pass_over_other_columns(players, passed)
    winner_columns = section.columns(Heading.WINNER)
    candidates = []
    day: datetime | None = None
    for row in section.rows:
        if row.number in reasons:
            section.pass_over_row(reasons[row.number], row, passed)
            day = None
            continue
        results = [
            Result(player, total, row, column)
            for column, player in players.items()
            if (total := total_in(section, row, column))
        ]
        if not results:
            section.pass_over_row("list.passed-rows", row, passed)
            day = _date_below(section, row, day)
            continue
        played = section.played(row, day)
        # An undated row below takes this game's day, but not its time.
        day = datetime.combine(played, time()) if played else None
        winners = [NamedWinner(row.cell(column), row, column) for column in winner_columns]
        candidates.append(GameCandidate(section, row, played, results, winners))
    return candidates


def _name_column(section: Section) -> int | None:
    """Return the column of names, if the list has a row for each player's result."""
    column = section.first_column(Heading.PLAYER)
    if column is None:
        return None
    if all(not row.cell(column) or row.cell(column).isdigit() for row in section.rows):
        return None  # The column headed "Spieler" holds the number of players, not their names.
    between = range(section.date_column + 1, column)
    has_gap = any(not section.header.cell(other) for other in between)
    if has_gap and any(section.header.cell(other) and not section.kind(other) for other in between):
        return None  # These are standings beside the players' columns, set off by an empty column.
    return column


def _total_columns(section: Section, rows: Sequence[Row], plausible: range) -> list[int]:
    """Return the columns with the totals of the player whom a row names. Raises `KqError`.

    There are several if an evening's games stand side by side, as "Spiel 1" and "Spiel 2".
    """
    may_hold_totals = (Heading.GAME, Heading.TOTAL)
    columns = [
        column for column in section.filled_columns if section.kind(column) in may_hold_totals
    ]
    numbered = [c for c in columns if any(map(str.isdigit, section.header.cell(c)))]
    if numbered:
        return numbered
    headed = section.columns(Heading.TOTAL) or section.columns(Heading.SUM)
    if not headed:
        return []
    # Refuse the list if this column is often the sum of other columns, which may then be the games'
    # real totals, or if a second column has the same heading.
    others = [column for column in section.filled_columns if column != headed[0]]
    is_sum = []
    for row in rows:
        parts = [number for number in numbers_in(row, others).values() if number in plausible]
        total = cells.whole_number(row.cell(headed[0]))
        is_sum.append(len(parts) > 1 and sum(parts) == total)
    headings = [section.header.cell(column) for column in headed]
    if sum(is_sum) >= max(1, SUSPECT_SHARE * len(rows)) or headings[0] in headings[1:]:
        raise section.refusal("list.which-total", section.header, headed[0])
    return headed[:1]


def _from_rows_of_results(
    section: Section,
    name_column: int,
    total_columns: Sequence[int],
    reasons: dict[int, str],
    passed: PassedOver,
) -> list[GameCandidate]:
    """Read a list with a row for each player's result. `reasons` has the rows to pass over."""
    number_column = next((c for c in section.columns(Heading.GAME) if c not in total_columns), None)
    section.pass_over_other_columns([number_column, name_column, *total_columns], passed)
    candidates: dict[_GameKey, GameCandidate] = {}
    above: datetime | None = None
    game_number = ""
    for row in section.rows:
        if row.number in reasons:
            section.pass_over_row(reasons[row.number], row, passed)
            above = None
            continue
        name = row.cell(name_column)
        totals = {c: total for c in total_columns if (total := total_in(section, row, c))}
        if totals and (not name or cells.is_broken(name)):
            raise section.refusal("list.no-player", row, name_column)
        played = section.played(row, above) if totals else _date_below(section, row, above)
        if not cells.is_ditto(row.cell(number_column)):
            game_number = row.cell(number_column)
        elif not (played and above and played.date() == above.date()):
            game_number = ""
        above = played
        if not totals:
            section.pass_over_row("list.passed-rows", row, passed)
        for column, total in totals.items():
            # Where the games have no numbers, only their times can tell two of one day apart.
            when = played.date() if played and game_number else played
            key = _GameKey(when, name_key(game_number), column)
            candidate = candidates.setdefault(key, GameCandidate(section, row, played))
            if name_key(name) in candidate.totals:
                raise section.refusal("list.player-twice", row, name_column)
            candidate.results.append(Result(name, total, row, column))
            # If a row holds several games, it names the winner of the evening, and not of a game.
            if len(total_columns) == 1:
                candidate.named_winners += _winners_in_own_row(section, row, name)
    if number_column is not None and (unnumbered := _lacking_a_number(candidates)):
        raise section.refusal("list.no-game-number", unnumbered.row, number_column)
    return list(candidates.values())


def _lacking_a_number(candidates: Mapping[_GameKey, GameCandidate]) -> GameCandidate | None:
    """Find results without a game's number that may be the rest of a numbered game of their day.

    They may be if none of their players is in that game. If one is, they are a game of their own.
    """
    numbered: dict[tuple[date | None, int], list[GameCandidate]] = {}
    for key, candidate in candidates.items():
        if key.number:
            numbered.setdefault((key.when, key.column), []).append(candidate)
    for key, candidate in candidates.items():
        if candidate.played and not key.number:
            others = numbered.get((candidate.played.date(), key.column), [])
            if any(candidate.totals.keys().isdisjoint(other.totals) for other in others):
                return candidate
    return None


def _winners_in_own_row(section: Section, row: Row, name: str) -> list[NamedWinner]:
    """Return what a player's own row says about the winner: a name, a mark, or the first rank."""
    winners = []
    for column in itertools.chain(section.columns(Heading.WINNER), section.columns(Heading.RANK)):
        text = row.cell(column)
        if text.lower() in _WIN_MARKS:
            winners.append(NamedWinner(name, row, column))
        elif section.kind(column) is Heading.WINNER and text.lower() not in _LOSS_MARKS:
            winners.append(NamedWinner(text, row, column))
    return winners
