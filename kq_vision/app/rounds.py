"""Where one of the evening's games ends and the next begins, and whom a game waits for."""

import time
from collections.abc import Sequence
from dataclasses import replace

from kq_rules.standings import name_key
from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.games.circumstances import SAME_EVENING
from kq_vision.sheets import MAX_SLIPS, Game, Sheet
from kq_vision.store.scorebook import KeptGame
from kq_vision.store.uploads import Arrivals, Record


def with_arrivals(record: Record, sheets: Sequence[Sheet]) -> Record:
    """With these on hand. A new sheet gets the next number, and a retake that of its sheet."""
    arrivals = dict(record.arrivals)
    for sheet in sheets:
        best = sheet.duplicate_of or sheet.id
        photos = [each.id for each in sheets if best in (each.id, each.duplicate_of)]
        following = max((number for number, _ in arrivals.values()), default=0) + 1
        number = min((arrivals[key][0] for key in photos if key in arrivals), default=following)
        arrivals.setdefault(sheet.id, (number, time.time()))
    return replace(record, on_hand=[sheet.id for sheet in sheets], arrivals=arrivals)


def ended_tonight(record: Record) -> list[Arrivals]:
    """A long break before the game on the page makes it the first of a new evening."""
    sent = (at for key, (_, at) in record.arrivals.items() if key in record.on_hand)
    begun = min(sent, default=time.time())
    last = max(at for _, at in record.ended[-1].values()) if record.ended else 0
    return record.ended if begun - last < SAME_EVENING.total_seconds() else []


def _players(game: Game) -> set[str]:
    return {name_key(sheet.player) for sheet in game.counted if not sheet.unnamed}


def upcoming_sheets(keeper: Scorekeeper, arrivals: Arrivals) -> list[str]:
    """Those that look like a later game than the first sheet's.

    Other throws alone don't say so, as some families write only their own. It takes sheets that
    do share theirs, or a player who comes twice.
    """
    games = keeper.games_by(replace(keeper.settings, one_game=False))
    games = sorted(
        (game for game in games if game.counted),
        key=lambda game: min(arrivals[sheet.id] for sheet in game.sheets),
    )
    if not games:
        return []
    first, *later = games
    begun = min(arrivals[sheet.id] for sheet in first.counted)
    strays = [
        each.sheet
        for each in first.disagreements
        if len(each.missing) > MAX_SLIPS and arrivals[each.sheet] > begun
        if not keeper.evidence(each.sheet).told("game")
    ]
    return strays + [
        sheet.id
        for game in later
        if first.cross_checked or game.cross_checked or _players(first) & _players(game)
        for sheet in game.counted
    ]


def await_players(
    keeper: Scorekeeper, before: KeptGame | None, tonight: bool, upcoming: Sequence[str]
) -> None:
    """Those of the game `before`. Where that is only a guess, a person says when all are in."""
    sheets = before.sheets if before and not upcoming else []
    keeper.expect(tuple(sheet.player for sheet in sheets if sheet.named_by))
    if upcoming:  # nobody wins while two games may be mixed
        keeper.complete(upcoming[0], False)
    waits = any(doubt.code == "waiting" for game in keeper.result.games for doubt in game.doubts)
    if not waits and not (tonight and all(sheet.named_by for sheet in sheets)):
        keeper.expect(())
