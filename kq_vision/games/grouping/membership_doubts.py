"""Find the doubts about which sheets belong to a game. They arise once, and are kept with it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.scoring.doubts import WHICH_GAME
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.sheets import Doubt


def _carried_over(
    doubt: Doubt, game: UnscoredGame, entry_of: Mapping[str, PlayerSheet]
) -> Doubt | None:
    """Give a kept doubt its sheets' present ids, or drop it where it is settled."""
    own, other = entry_of.get(doubt.sheet or ""), entry_of.get(doubt.other or "")
    if own is None:
        return doubt
    if doubt.code in WHICH_GAME:
        left_out = own.best.dropped and own not in game.photographed
        grouped_anew = not own.pinned and doubt.code != "lone-sheet"
        if left_out or grouped_anew or own.best.answer("game"):
            return None
    answered = any(entry.best.answer("retake") for entry in (own, other) if entry)
    if doubt.code == "retake" and (answered or own is other):
        return None
    return replace(doubt, sheet=own.id, other=other.id if other else doubt.other)


def membership_doubts(
    games: Sequence[UnscoredGame],
    close_calls: Sequence[tuple[str, str]],
    copies: Mapping[str, str],
    given: Collection[str],
) -> list[UnscoredGame]:
    """Give each game its doubts about strays, lone sheets and copied digits.

    A close call is a sheet and one of another game that it may be from, or else nothing. `copies`
    gives by photo the one whose digits it has, and `given` are the photos that are being scanned.
    """
    entry_of = {p.id: entry for game in games for entry in game.photographed for p in entry.photos}
    game_of = {entry.id: game for game in games for entry in game.photographed}
    found = {game: [_carried_over(old, game, entry_of) for old in game.doubts] for game in games}
    moved_to = {entry_of.get(entry.best.answer("game")) for entry in entry_of.values()}
    for sheet, other in close_calls:
        entry, game = entry_of[sheet], game_of[sheet]
        if entry.best.answer("game") or entry.best.dropped:
            continue
        if not other and entry.best.complete and entry not in moved_to:
            found[game].append(Doubt("stray-sheet", sheet))
        elif other and game_of[other] is not game:
            found[game].append(Doubt("which-game", sheet, other=other))
            if not (entry_of[other].pinned and entry_of[other].game):
                found[game_of[other]].append(Doubt("which-game", sheet, other=other))
    for photo, original in copies.items():
        game = game_of[entry_of[photo].id]
        found[game].append(_carried_over(Doubt("retake", photo, other=original), game, entry_of))
    scanned = {game_of[entry_of[photo].id] for photo in given}
    for game in scanned if len(scanned) > 1 else ():
        first = game.photographed[0]
        if len(game.sheets) == 1 and not first.game and not first.best.answer("game"):
            found[game].append(Doubt("lone-sheet", first.id))
    return [replace(game, doubts=tuple(dict.fromkeys(filter(None, found[game])))) for game in games]
