"""Choose the sheets on which a person checks a new player's digits.

Once for each player, a person is shown how that player's digits are read, and confirms or corrects
them. That gives a learned handwriting the trusted samples which it needs to settle a doubtful cell.
"""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from kq_rules.standings import name_key
from kq_vision.games.grouping.recognition import lessons_by_player
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.sheets import EMPTY
from kq_vision.weigh.handwriting import FEWEST_CHECKED_DIGITS, Lesson, is_checked

log = logging.getLogger(__name__)

# Whoever is just called "Gast" or "Guest 2" is a guest, and may be somebody else next time.
_ANY_GUEST = re.compile(r"(?i)(gast|guest) ?\d*")


def with_digit_checks(
    games: Sequence[Sequence[PlayerSheet]], lessons: Sequence[Lesson], guests: Collection[str]
) -> list[list[PlayerSheet]]:
    """Mark the first suitable sheet of each player whose digits nobody has checked yet.

    `games` holds the sheets of each game. The `guests` are not checked, because a check pays only
    over many games.
    """
    sheets = [sheet for game in games for sheet in game]
    current_photo_ids = {photo_id for sheet in sheets for photo_id in sheet.photo_ids}
    earlier = lessons_by_player(lessons, without=current_photo_ids)
    exempt = {player for player, samples in earlier.items() if is_checked(samples)}
    exempt.update(map(name_key, guests))

    chosen: dict[str, PlayerSheet] = {}
    # A sheet that has just been checked goes first, so that its player's other sheets aren't
    # chosen.
    for sheet in sorted(sheets, key=lambda sheet: not _has_been_checked(sheet)):
        player = name_key(sheet.naming.player)
        is_due = player not in exempt and not _ANY_GUEST.fullmatch(player)
        if is_due and player not in chosen and _is_suitable(sheet):
            log.info("The digits of %r are checked on sheet %s", sheet.naming.player, sheet.id)
            chosen[player] = sheet
    return [[replace(s, check_digits=s in chosen.values()) for s in game] for game in games]


def _has_been_checked(sheet: PlayerSheet) -> bool:
    """Tell whether a person has answered enough cells of a sheet to make a check."""
    return len(set(sheet.best.answered_cells.values())) >= FEWEST_CHECKED_DIGITS


def _is_suitable(sheet: PlayerSheet) -> bool:
    """Tell whether a sheet is named, isn't dropped, and shows a full field in a sure position."""
    photo = sheet.best
    if not sheet.naming.player or sheet.dropped or not photo.sighting.reading.shapes.any():
        return False
    return bool((photo.seen.argmax(axis=1) != EMPTY).all() and not photo.contested.any())
