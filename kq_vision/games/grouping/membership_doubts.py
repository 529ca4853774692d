"""Find the doubts about which sheets belong to a game. They arise once, and are kept with it."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from kq_vision.games.grouping.same_game import CloseCall
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.scoring.doubts import WHICH_GAME
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.sheets import Doubt

log = logging.getLogger(__name__)


def with_membership_doubts(
    games: Sequence[UnscoredGame],
    close_calls: Sequence[CloseCall],
    copies: Mapping[str, str],
    scanned: Collection[str],
    loose: Collection[str],
) -> list[UnscoredGame]:
    """Give each game its doubts about strays, lone sheets and copied digits.

    Args:
        games: The games, each with the doubts that it had before.
        close_calls: The sheets that may be in the wrong game.
        copies: For a photo's id, the id of the photo whose digits it has in other ink.
        scanned: The ids of the photos that are being scanned.
        loose: The ids of the sheets whose game has just been found anew.
    """
    sheet_of: dict[str, PlayerSheet] = {}  # both go by the id of any photo of a sheet
    game_of: dict[str, UnscoredGame] = {}
    for game in games:
        for sheet in game.photographed:
            sheet_of |= dict.fromkeys(sheet.photo_ids, sheet)
            game_of |= dict.fromkeys(sheet.photo_ids, game)

    doubts: dict[UnscoredGame, list[Doubt | None]] = {}
    for game in games:
        doubts[game] = [_carried_over(doubt, game, sheet_of, loose) for doubt in game.doubts]

    move_targets = {photo.answer("game") for game in games for photo in game.photos}
    for call in close_calls:
        sheet = sheet_of[call.sheet]
        game = game_of[call.sheet]
        if sheet.best.answer("game") or sheet.dropped:
            continue
        if not call.rival and sheet.best.complete and sheet.photo_ids.isdisjoint(move_targets):
            log.info("Sheet %s may be from none of the games", sheet.id)
            doubts[game].append(Doubt("stray-sheet", sheet.id))
        elif call.rival and game_of[call.rival] is not game:
            log.info("Sheet %s may be from the game of %s", sheet.id, call.rival)
            doubt = Doubt("which-game", sheet.id, other=call.rival)
            doubts[game].append(doubt)
            # The other game gets the doubt too, unless the rival sheet is kept and may not move.
            rival = sheet_of[call.rival]
            if not rival.game or (rival.id in loose and not rival.pinned):
                doubts[game_of[call.rival]].append(doubt)

    for copy, original in copies.items():
        doubt = Doubt("retake", copy, other=original)
        doubts[game_of[copy]].append(_carried_over(doubt, game_of[copy], sheet_of, loose))

    scanned_games = {game_of[photo_id] for photo_id in scanned}
    if len(scanned_games) > 1:
        for game in filter(_is_one_new_sheet, scanned_games):
            doubts[game].append(Doubt("lone-sheet", game.sheets[0].id))

    return [replace(g, doubts=tuple(dict.fromkeys(filter(None, doubts[g])))) for g in games]


def _is_one_new_sheet(game: UnscoredGame) -> bool:
    """Tell whether a game is a single new sheet that no person has put there."""
    first = game.sheets[0]
    return len(game.sheets) == 1 and not first.game and not first.best.answer("game")


def _carried_over(
    doubt: Doubt,
    game: UnscoredGame,
    sheet_of: Mapping[str, PlayerSheet],
    loose: Collection[str],
) -> Doubt | None:
    """Give a game's doubt the ids that its sheets have now, or return None if it is settled."""
    sheet = sheet_of.get(doubt.sheet or "")
    other = sheet_of.get(doubt.other or "")
    if sheet is None:
        return doubt
    if doubt.code in WHICH_GAME:
        dropped_elsewhere = sheet.dropped and sheet not in game.sheets
        # If the sheet was just regrouped, the old doubt is dropped. Grouping raises a new doubt if
        # the choice is still close.
        judged_afresh = (
            sheet.id in loose
            and not sheet.pinned
            and doubt.code != "lone-sheet"
            and any(member.id in loose for member in game.sheets)
        )
        if dropped_elsewhere or judged_afresh or sheet.best.answer("game"):
            return None
    if doubt.code == "retake":
        answered = sheet.best.answer("retake") or (other and other.best.answer("retake"))
        if answered or sheet is other:
            return None
    return replace(doubt, sheet=sheet.id, other=other.id if other else doubt.other)
