"""Find the few kept games that a photo could belong to, without loading all of them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal

import numpy as np

from kq_rules.sheet import CELLS
from kq_vision.book.database import ANY, Database
from kq_vision.book.sheet_rows import games_holding
from kq_vision.book.sightings import digits_array
from kq_vision.games.grouping.reach import REACH_DIGITS
from kq_vision.games.grouping.retakes import equal_cells
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.throws import different_digits
from kq_vision.games.unscored_game import NEXT_DAY, SAME_EVENING
from kq_vision.sheets import EMPTY

MAX_NEAR_GAMES = 8  # How many games are loaded around one moment. No evening has more.
# How many sheets with like digits are loaded for each photo. One isn't enough, because among
# thousands of sheets, a half-filled one is like a few others by chance.
MAX_ALIKE_SHEETS = 3


def games_with_like_digits(db: Database, sheet_photos: Sequence[SheetPhoto]) -> set[str]:
    """Find the games that may hold other photos of the same sheets, however old they are."""
    rows = db.rows("SELECT sheet, digits FROM sightings") if sheet_photos else []
    rows = [(sheet_id, digits) for sheet_id, digits in rows if len(digits) == CELLS]
    if not rows:
        return set()
    guesses = np.array([photo.seen.argmax(axis=1) for photo in sheet_photos])
    sheet_ids = []
    for equal_counts in equal_cells(guesses, digits_array([digits for _, digits in rows])):
        for row in np.argsort(-equal_counts)[:MAX_ALIKE_SHEETS]:
            if equal_counts[row]:
                sheet_ids.append(rows[row][0])
    return games_holding(db, sheet_ids)


def games_near(db: Database, column: Literal["played", "entered"], moment: datetime) -> list[str]:
    """Find the games that were played, or entered in the scorebook, closest to a moment."""
    return db.column(
        f"""SELECT id FROM games WHERE {column} BETWEEN ? AND ?
        ORDER BY abs(julianday({column}) - julianday(?)) LIMIT ?""",
        (moment - NEXT_DAY).isoformat(),
        (moment + NEXT_DAY).isoformat(),
        moment.isoformat(),
        MAX_NEAR_GAMES,
    )


def games_within_reach(
    db: Database, game_ids: Collection[str], sheet_photos: Sequence[SheetPhoto]
) -> set[str]:
    """Pick those of the games that the photos could join, or take a sheet from.

    A game is left out if all its sheets are pinned, and none has throws like those in the photos.
    Only the stored digits are looked at, because unpacking a game's readings takes far longer.
    """
    rows = db.rows(
        f"""SELECT game, digits, instr(json_extract(matching, '$.placed'), json_quote(sheets.id))
        FROM sheets JOIN sightings ON sheet = sheets.id JOIN verdicts ON verdicts.id = game
        WHERE game {ANY} AND length(digits) = {CELLS}""",
        game_ids,
    )
    if not rows or not sheet_photos:
        return set(game_ids)
    stored = np.eye(EMPTY + 1)[digits_array([digits for _, digits, _ in rows])]
    read = [photo.sighting.reading.chances for photo in sheet_photos]
    is_similar = different_digits(read, list(stored)).min(axis=0) <= REACH_DIGITS
    out_of_reach = {game_id for game_id, _, _ in rows}
    for (game_id, _, is_pinned), similar in zip(rows, is_similar, strict=True):
        if similar or not is_pinned:
            out_of_reach.discard(game_id)
    return set(game_ids) - out_of_reach


def earlier_that_evening(db: Database, moment: datetime) -> list[str]:
    """Find the games that were played on the same evening, up to and including a moment."""
    since = moment - SAME_EVENING
    sql = "SELECT id FROM games WHERE played BETWEEN ? AND ?"
    return db.column(sql, since.isoformat(), moment.isoformat())
