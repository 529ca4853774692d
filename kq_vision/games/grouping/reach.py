"""A quick test of whether some photos could have anything to do with a kept game."""

from collections.abc import Sequence

from kq_vision.games.grouping.circumstances import minutes_apart
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.throws import MAX_DIFFERENT_DIGITS, different_digits
from kq_vision.games.unscored_game import UnscoredGame

# Beyond so many minutes, a photo's time is no reason to join a kept game, or to ask about it.
REACH_MINUTES = 60
# Sheets have similar throws if they differ by at most so many digits as read. The limit is
# generous, because weighing may still correct a few digits.
REACH_DIGITS = MAX_DIFFERENT_DIGITS + 2.5


def is_within_reach(game: UnscoredGame, photos: Sequence[SheetPhoto]) -> bool:
    """Tell whether any of the photos might be in the game, join it, or replace one of its photos.

    That is so if the game has the photo already, a person's answer links the two, or they have
    close times or similar throws. The test is quick because it uses the readings without weighing
    them.
    """
    game_photos = game.photos
    if not game_photos:  # it has only known totals, and these may be its sheets
        return True
    ids = {game.id, *(sheet_photo.id for sheet_photo in game_photos)}
    digests = {sheet_photo.digest for sheet_photo in game_photos}
    for sheet_photo in photos:
        mentioned = {sheet_photo.id, sheet_photo.answer("game"), sheet_photo.answer("retake")}
        if ids & mentioned or sheet_photo.digest in digests:
            return True
    minutes, exact = minutes_apart([p.time for p in photos], [p.time for p in game_photos])
    if (exact & (minutes <= REACH_MINUTES)).any():
        return True
    different = different_digits(
        [sheet_photo.sighting.reading.chances for sheet_photo in photos],
        [sheet_photo.sighting.reading.chances for sheet_photo in game_photos],
    )
    return bool((different <= REACH_DIGITS).any())
