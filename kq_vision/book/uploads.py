"""Tonight's photos from the page, which are held so that their corners can be marked."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from kq_vision.book.database import ANY, Database
from kq_vision.book.sightings import load_sightings, picture_of
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import ScanError, UnreadableError
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import SAME_EVENING
from kq_vision.photos.photo import Photo
from kq_vision.reading.pictures import open_picture

CURRENT_GAME = "current game"  # the setting that holds the id of the game on the page
_SIGHTINGS = """SELECT 1 FROM json_each(uploads.photos) JOIN sightings ON photo = value
    JOIN sheets ON sheets.id = sheet"""


def hold(db: Database, data: bytes, digests: Sequence[str]) -> None:
    """Store a file with the digests of the photos in it."""
    key, sent = hashlib.sha256(data).hexdigest(), datetime.now().isoformat()
    db.put("uploads", id=key, photos=digests, sent=sent, data=data)


def erase_all_but(db: Database, game: str) -> None:
    db.run(f"DELETE FROM uploads WHERE NOT EXISTS ({_SIGHTINGS} WHERE game = ?)", game)


def tidy(db: Database) -> None:
    """Erase the files of removed sheets, and those of earlier evenings but the current game's."""
    db.run(
        f"DELETE FROM uploads WHERE NOT EXISTS ({_SIGHTINGS} WHERE sent > ? OR game = ?)",
        (datetime.now() - SAME_EVENING).isoformat(),
        db.setting(CURRENT_GAME),
    )


def held_photos(db: Database) -> set[str]:
    """Find the sightings whose whole photo is still there."""
    sql = "SELECT sightings.id FROM uploads, json_each(photos) JOIN sightings ON photo = value"
    return set(db.column(sql))


def whole_photo(db: Database, evidence: SheetPhoto) -> Photo | None:
    """Open the photo that was read, if its file is unchanged or it was sent tonight."""
    if not evidence.stored:
        with suppress(ScanError):
            photo = evidence.source.open()
            if photo.digest == evidence.digest:
                return photo
    sql = "SELECT data FROM uploads, json_each(photos) WHERE value = ?"
    data = db.value(sql, evidence.digest)
    return Photo(data, page=evidence.source.page or 1) if data else None


def photo_of(db: Database, evidence: SheetPhoto) -> tuple[Photo, Sighting]:
    """Open the best picture that there is of a sighting, with the sighting as it lies in there."""
    if photo := whole_photo(db, evidence):
        return photo, evidence.sighting
    if picture := picture_of(db, evidence):
        return open_picture(picture, evidence.sighting)
    sheet = f"SELECT sheet FROM sightings WHERE id {ANY}"
    for other in load_sightings(db, "sheet", db.column(sheet, [evidence.id])):
        if picture := picture_of(db, other):
            return open_picture(picture, other.sighting)
    raise UnreadableError("error.no-photo-kept")
