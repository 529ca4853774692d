"""Find the few kept games that a photo could belong to, without loading all of them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import numpy as np

from kq_rules.sheet import CELLS
from kq_vision.book.database import Database
from kq_vision.book.sheet_rows import games_holding
from kq_vision.book.sightings import digits_array
from kq_vision.games.grouping.retakes import equal_cells
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import NEXT_DAY, SAME_EVENING

MAX_NEAR_GAMES = 8  # Around one moment. That is more than an evening has.
# For each photo. Among thousands of sheets, a half-filled one is like a few others by chance.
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


def earlier_that_evening(db: Database, moment: datetime) -> list[str]:
    """Find the games that were played on the same evening, up to and including a moment."""
    since = moment - SAME_EVENING
    sql = "SELECT id FROM games WHERE played BETWEEN ? AND ?"
    return db.column(sql, since.isoformat(), moment.isoformat())
