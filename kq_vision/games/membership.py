"""Find the doubts about which sheets belong to a game. They arise once, and are kept with it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from kq_vision.games.doubts import WHICH_GAME, games_missing
from kq_vision.games.lineup import PlayerSheet, UnscoredGame
from kq_vision.games.players import as_text
from kq_vision.photos.sources import UnreadFile
from kq_vision.sheets import Doubt


def _carried_over(
    doubt: Doubt, game: UnscoredGame, entry_of: Mapping[str, PlayerSheet]
) -> Doubt | None:
    """Give a kept doubt its sheets' present ids, or drop it where it is settled."""
    own, other = entry_of.get(doubt.sheet or ""), entry_of.get(doubt.other or "")
    if own is None:
        return doubt
    if doubt.code in WHICH_GAME:
        left_out = own.best.dropped and own not in game.entries
        grouped_anew = not own.placed and doubt.code != "lone-sheet"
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
    entry_of = {p.id: entry for game in games for entry in game.entries for p in entry.photos}
    game_of = {entry.id: game for game in games for entry in game.entries}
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
            if not (entry_of[other].placed and entry_of[other].game):
                found[game_of[other]].append(Doubt("which-game", sheet, other=other))
    for photo, original in copies.items():
        game = game_of[entry_of[photo].id]
        found[game].append(_carried_over(Doubt("retake", photo, other=original), game, entry_of))
    scanned = {game_of[entry_of[photo].id] for photo in given}
    for game in scanned if len(scanned) > 1 else ():
        first = game.entries[0]
        if game.size == 1 and not first.game and not first.best.answer("game"):
            found[game].append(Doubt("lone-sheet", first.id))
    return [replace(game, doubts=tuple(dict.fromkeys(filter(None, found[game])))) for game in games]


def with_missing_sheets(
    games: Sequence[UnscoredGame], unread: Sequence[UnreadFile]
) -> list[UnscoredGame]:
    """Let the games with a new sheet expect those that an unread or cut-off photo may show."""
    played = [game for game in games if game.entries]
    photos = [[photo for entry in game.entries for photo in entry.photos] for game in played]
    files: dict[UnscoredGame, list[str]] = {game: [] for game in games}
    for file in unread:
        for number in games_missing(file, photos):
            files[played[number]].append(as_text(PurePath(file.photo).name))
    found = []
    for game in games:
        new = [entry for entry in game.entries if not entry.game]
        names = tuple(dict.fromkeys(files[game]))
        missing = [Doubt("cut-off-sheet", e.id) for e in new if e.best.sighting.beside_cut_sheet]
        count = len(missing) + len(names)
        if names:
            missing.append(Doubt("unread-photo", names=names))
        if new and missing:
            doubts = tuple(dict.fromkeys([*game.doubts, *missing]))
            game = replace(game, doubts=doubts, expected=max(game.expected, game.size + count))
        found.append(game)
    return found
