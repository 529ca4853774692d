"""Hold tonight's files from the page, so that a person can still mark corners in their photos."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from kq_vision.book.database import ANY, Database
from kq_vision.book.schema import CURRENT_GAME
from kq_vision.games.unscored_game import SAME_EVENING

# Selects the kept sheets that were read from one row of `uploads`.
_SHEETS_IN_UPLOAD = """SELECT 1 FROM json_each(uploads.photos) JOIN sightings ON photo = value
    JOIN sheets ON sheets.id = sheet"""


def hold(db: Database, data: bytes, digests: Sequence[str]) -> None:
    """Store a file, with the digests of the photos in it."""
    file_digest = hashlib.sha256(data).hexdigest()
    db.put("uploads", id=file_digest, photos=digests, sent=datetime.now().isoformat(), data=data)


def held_file(db: Database, digest: str) -> bytes | None:
    """Load the file that has the photo with this digest in it, if it is still held."""
    sql = "SELECT data FROM uploads, json_each(photos) WHERE value = ?"
    data: bytes | None = db.value(sql, digest)
    return data


def held_photos(db: Database) -> set[str]:
    """Find the ids of the sightings whose whole photo is still held."""
    sql = "SELECT sightings.id FROM uploads, json_each(photos) JOIN sightings ON photo = value"
    return set(db.column(sql))


def erase_all_but(db: Database, game_id: str) -> None:
    """Erase all files except those that show a sheet of this game."""
    db.run(f"DELETE FROM uploads WHERE NOT EXISTS ({_SHEETS_IN_UPLOAD} WHERE game = ?)", game_id)


def erase_showing(db: Database, sheet_ids: Sequence[str]) -> None:
    """Erase the files that show any of these sheets."""
    db.run(f"DELETE FROM uploads WHERE EXISTS ({_SHEETS_IN_UPLOAD} WHERE sheet {ANY})", sheet_ids)


def erase_unneeded(db: Database) -> None:
    """Erase the files of removed sheets, and of earlier evenings. The current game's files stay."""
    db.run(
        f"DELETE FROM uploads WHERE NOT EXISTS ({_SHEETS_IN_UPLOAD} WHERE sent > ? OR game = ?)",
        (datetime.now() - SAME_EVENING).isoformat(),
        db.setting(CURRENT_GAME),
    )
