"""Confirm where a field lies, by an answered cell or by the game's throws.

Throws that speak for another place leave the doubt standing: answers and pictures are tied to the
place that was read, so only an edit moves the field, such as the answer to that doubt.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from kq_vision.digits.candidates import settle_position
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.throws import Candidates, sharing_odds
from kq_vision.weigh.clues import weigh


def _confirmed(
    photo: SheetPhoto, answers: Mapping[int, int], log_odds: Sequence[float] | None = None
) -> SheetPhoto:
    settled = settle_position(photo.sighting, answers, log_odds)
    stays = np.array_equal(settled.crossings, photo.sighting.crossings)
    return replace(photo, sighting=settled) if stays else photo


@lru_cache(maxsize=1024)  # the same result again keeps all that was worked out from it
def by_answers(photo: SheetPhoto) -> SheetPhoto:
    """Weigh the places of a sighting's field by its answered cells."""
    if not photo.sighting.candidates or not photo.answered_cells:
        return photo
    return _confirmed(photo, photo.answered_cells)


def by_throws(sheet: SheetPhoto, game: Sequence[SheetPhoto], prior: float) -> SheetPhoto:
    """Weigh the places of a sheet's field by the game's sheets whose own place is sure.

    `prior` are the log odds that they share their throws.
    """
    sure = [each for each in game if each.complete and not each.contested.any()]
    if not sheet.sighting.candidates or not sure:
        return sheet
    others, odds = [each.rough for each in sure], []
    for place in sheet.sighting.candidates:
        own = Candidates(weigh(place.reading, {}), rough=True)
        odds.append(float(np.logaddexp(sharing_odds([own], others) + prior, 0)))
    return _confirmed(sheet, {}, odds)
