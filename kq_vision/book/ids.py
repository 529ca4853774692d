"""Make the ids of games, sheets and sightings."""

import hashlib
from collections.abc import Collection, Sequence

from kq_vision.book.database import Database

ID_LENGTH = 8  # Hex digits. That is short enough to type, and a collision is handled below.


def short_id(text: str) -> str:
    """Derive an id from a text. The same text always gives the same id."""
    return hashlib.sha256(text.encode()).hexdigest()[:ID_LENGTH]


def _free_id(db: Database, wanted: str, tables: Sequence[str], taken: Collection[str]) -> str:
    while wanted in taken or any(
        db.value(f"SELECT 1 FROM {table} WHERE id = ?", wanted) for table in tables
    ):
        wanted = short_id(wanted)
    return wanted


def free_game_id(db: Database, wanted: str, taken: Collection[str] = ()) -> str:
    """Return the `wanted` id for a new game, or another if it is stored or `taken` already."""
    return _free_id(db, wanted, ["games"], taken)


def free_sheet_id(db: Database, wanted: str, taken: Collection[str] = ()) -> str:
    """Return the `wanted` id for a new sheet or sighting, or another if it is in use or `taken`.

    A sheet has the id of its best sighting, so an id must be free in both tables.
    """
    return _free_id(db, wanted, ["sheets", "sightings"], taken)
