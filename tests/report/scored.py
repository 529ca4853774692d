"""Made-up sheets and games that are already scored, for the tests of what is shown about them."""

from dataclasses import replace
from datetime import date, datetime, time

from kq_rules import Rules, score_sheet
from kq_rules.standings import name_key
from kq_vision.book.queries import BookView, Filter
from kq_vision.games.records import records_of
from kq_vision.sheets import Game, standings_of, total_only

DAY = date(2026, 11, 7)
# Row 1 is four of a kind and a pair, row 2 a straight of five, and row 3 gives nothing.
DIGITS = [
    [7, 2, 7, 7, 2, 7],
    [3, 0, 2, 4, 1, 8],
    [1, 3, 5, 7, 9, 0],
    [5, 5, 5, 9, 9, 1],
    [4, 4, 8, 8, 6, 6],
    [0, 9, 8, 7, 6, 5],
]


def sheet_of(player="Oma", digits=DIGITS, rules=None, **changes):
    """Make a complete sheet with these digits."""
    score = score_sheet(digits, rules or Rules())
    sheet = total_only(player, score.total, player=player)
    return replace(sheet, digits=digits, score=score, known_total=None, **changes)


def game_of(*sheets, day=DAY, number=1, **changes):
    """Make a kept game. Each sheet is given as a `Sheet`, or as a player and a total."""
    game_id = f"{day}-{number}"
    sheets = [
        total_only(f"{game_id}-{sheet[0]}", sheet[1], player=sheet[0])
        if isinstance(sheet, tuple)
        else sheet
        for sheet in sheets
    ]
    game = Game(
        id=game_id,
        played=datetime.combine(day, time(19, number)),
        rules=Rules(),
        sheets=sheets,
        cross_checked=False,
        disagreements=[],
        doubts=[],
        kept=True,
        day=day,
        number=number,
    )
    return replace(game, **changes)


def view_of(games, guests=()):
    """Make the view of a scorebook that holds just these games."""

    def counts(player):
        return player not in guests

    standings = [standing for standing in standings_of(games) if counts(standing.player)]
    return BookView(
        filter=Filter(),
        games=games,
        standings=standings,
        records=records_of(games, games, counts),
        known={},
        guests=list(guests),
        colours={name_key(standing.player): at for at, standing in enumerate(standings)},
        is_empty=not games,
    )
