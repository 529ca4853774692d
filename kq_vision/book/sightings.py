"""Store what was read of each sheet in each photo, and load it again as a `SheetPhoto`."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import PurePath
from typing import Any, Literal

import numpy as np

from kq_rules.lines import SIZE
from kq_rules.sheet import CELLS
from kq_vision.arrays import Integers
from kq_vision.book.database import ANY, Database
from kq_vision.book.ids import free_sheet_id, short_id
from kq_vision.book.pictures import shapes_in
from kq_vision.book.sighting_format import (
    UNPACKING_ERRORS,
    pack_sighting,
    unpack_margins,
    unpack_sighting,
)
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.digits.sighting import Sighting
from kq_vision.games.answers import lies_at
from kq_vision.games.sheet_photo import MIGRATED, TYPED, SheetPhoto, as_text
from kq_vision.networks.handwriting_model import handwriting_model
from kq_vision.photos.patches import corners_of
from kq_vision.photos.sources import Source
from kq_vision.photos.times import PhotoTime

DIGITS = "0123456789."  # The characters of stored digits. The dot stands for an empty cell.
NO_SHAPES = np.zeros((CELLS, 1), np.float16)  # For a sighting that no picture belongs to.
# Old scorebooks and lists mark a cell as uncertain, but store no chances. The cell's other likely
# digits then share this chance, and its stored digit gets the rest.
OTHER_DIGITS_CHANCE = 0.25
# This many last sheets show which design of sheet the family uses. They are few enough that a new
# design takes over in one evening.
RECENT_SHEETS = 8
# A side is usual if this share of those sheets has a bar or a heading there. Not all need to,
# because a guest may bring another design, or a photo may cut a bar off.
USUAL_SHARE = 0.7


def digits_text(digits: Sequence[int]) -> str:
    """Write a sheet's digits in the form in which they are stored."""
    return "".join(DIGITS[digit] for digit in digits)


def digits_array(texts: Sequence[str]) -> Integers:
    """Turn stored digits into an array [sheets, 36], with EMPTY for an empty cell."""
    codes = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8) - ord("0")
    return np.asarray(np.minimum(codes, EMPTY).reshape(-1, CELLS))


def sighting_from_digits(
    digits: Sequence[int], options: Mapping[int, Sequence[int]], x: float = 0, y: float = 0
) -> Sighting:
    """Make a sighting for digits that come without a photo.

    The sighting is sure of every cell except those in `options`, which lists their other likely
    digits. Its field is made up: a square of six pixels around the point x, y. That is so small
    that no answer about a cell of the real photo lies on it.
    """
    chances = np.eye(UNREADABLE + 1)[list(digits)] + 1e-9
    for cell, likely in options.items():
        others = [digit for digit in likely if digit != digits[cell]] or list(range(EMPTY))
        chances[cell] *= 1 - OTHER_DIGITS_CHANCE
        chances[cell, others] += OTHER_DIGITS_CHANCE / len(others)
    lines = np.arange(SIZE + 1.0) - SIZE / 2
    crossings = np.stack(np.meshgrid(lines + x, lines + y), axis=2)
    return Sighting(0, crossings, Reading(chances / chances.sum(axis=1, keepdims=True), NO_SHAPES))


def typed_photo(db: Database, digits: Sequence[int], wanted_id: str = "") -> SheetPhoto:
    """Make the stand-in for the photo of a sheet that was typed. It gets an id that is free."""
    sheet_id = free_sheet_id(db, wanted_id or short_id(digits_text(digits)))
    return SheetPhoto(
        id=sheet_id,
        digest=f"{TYPED} {sheet_id}",
        source=Source(""),
        time=None,
        sighting=sighting_from_digits(digits, {}),
        engine=TYPED,
        stored=True,
    )


def _encode_time(time: PhotoTime | None) -> str | None:
    if time is None:
        return None
    offset = None if time.offset is None else time.offset.total_seconds()
    return json.dumps([time.clock.isoformat(), offset, time.origin])


def decode_time(text: str | None) -> PhotoTime | None:
    """Read the column `time` of a sighting."""
    if text is None:
        return None
    clock, seconds, origin = json.loads(text)
    offset = None if seconds is None else timedelta(seconds=seconds)
    return PhotoTime(datetime.fromisoformat(clock), offset, origin)


def stored_name(sheet_photo: SheetPhoto) -> str:
    """Return the file name under which a photo is stored.

    A file on this computer is stored without its folders. A file that was sent to the page keeps
    the folders that came with it. A folder may be named after the player. That can only be told
    once the other players' files have come in, each in a later request.
    """
    source = sheet_photo.source
    if source.load or sheet_photo.stored:
        return as_text(source.label)
    return as_text(PurePath(source.label).name)


def put_sighting(db: Database, sheet_photo: SheetPhoto, sheet_id: str) -> None:
    """Store a sighting as it was read, with its picture, as one of a sheet's photos."""
    sighting = sheet_photo.sighting
    db.put(
        "sightings",
        id=sheet_photo.id,
        sheet=sheet_id,
        photo=sheet_photo.digest,
        file=stored_name(sheet_photo),
        page=sheet_photo.source.page,
        place=sighting.index,
        sheets_in_photo=sheet_photo.sheets_in_photo,
        time=_encode_time(sheet_photo.time),
        corners=corners_of(sighting.crossings).round(1).tolist(),
        digits=digits_text(sheet_photo.seen.argmax(axis=1).tolist()),
        engine=sheet_photo.engine,
        model=handwriting_model().key if sighting.reading.shapes.any() else "",
        reading=pack_sighting(sighting),
    )
    if sheet_photo.picture:
        db.put("pictures", id=sheet_photo.id, jpeg=sheet_photo.picture)


def attach_sighting(db: Database, sheet_photo: SheetPhoto, sheet_id: str) -> None:
    """Store that a sighting belongs to a sheet.

    A sighting that is new, or was just read again, is stored whole. Of any other, only the sheet
    and the file's name are updated.
    """
    if sheet_photo.picture or not db.value("SELECT 1 FROM sightings WHERE id = ?", sheet_photo.id):
        put_sighting(db, sheet_photo, sheet_id)
        return
    db.run(
        "UPDATE sightings SET (sheet, file) = (?1, ?2) WHERE id = ?3 AND (sheet, file) != (?1, ?2)",
        sheet_id,
        stored_name(sheet_photo),
        sheet_photo.id,
    )


# Return the same object for the same row, so that its cached properties are reused. Each photo
# that is sent to the page is compared with tonight's sheets, which are then weighed only once.
@lru_cache(maxsize=1024)
def _decode(row: tuple[Any, ...]) -> SheetPhoto:
    sighting_id, digest, file, page, sheets_in_photo, time, engine, packed, outdated, picture = row
    sighting = unpack_sighting(packed)
    if outdated:  # The stored shapes are from another model, and can't be compared with today's.
        shapes = shapes_in(picture) if picture else NO_SHAPES
        reading = replace(sighting.reading, shapes=shapes)
        sighting = replace(sighting, reading=reading, candidates=())
    return SheetPhoto(
        id=sighting_id,
        digest=digest,
        source=Source(file, page=page),
        time=decode_time(time),
        sighting=sighting,
        engine=engine,
        sheets_in_photo=sheets_in_photo,
        stored=True,
    )


def load_sightings(
    db: Database, column: Literal["id", "sheet", "photo"], values: Collection[str]
) -> list[SheetPhoto]:
    """Load the sightings that have one of the values in that column. They come without answers."""
    # Ask first, so that the model is loaded only if there is something to compare it with.
    if not values or not db.value(f"SELECT 1 FROM sightings WHERE {column} {ANY}", values):
        return []
    rows = db.rows(
        f"""SELECT id, photo, file, page, sheets_in_photo, time, engine, reading, outdated,
            (SELECT jpeg FROM pictures WHERE outdated AND pictures.id = sighting.id)
        FROM (SELECT *, model NOT IN ('', ?) AS outdated FROM sightings) AS sighting
        WHERE {column} {ANY} ORDER BY place""",
        handwriting_model().key,
        values,
    )
    sheet_photos = []
    for row in rows:
        try:
            sheet_photos.append(_decode(row))
        except UNPACKING_ERRORS:
            db.warn_of_bad_row()
    return sheet_photos


def any_sightings(db: Database) -> bool:
    """Tell whether any sheet with digits is kept."""
    return bool(db.value("SELECT 1 FROM sightings"))


def kept_digests(db: Database, digests: Collection[str]) -> set[str]:
    """Pick the digests of the photos from which a sheet is kept."""
    return set(db.column(f"SELECT photo FROM sightings WHERE photo {ANY}", digests))


def usual_margins(db: Database, before: str = "") -> list[str]:
    """Find the sides on which nearly all recently kept sheets have bars or headings.

    With the id of a kept sighting in `before`, only the sheets that were kept before it count.
    """
    sql = """SELECT reading FROM sightings WHERE engine NOT IN (?, ?)
        AND coalesce(rowid < (SELECT rowid FROM sightings WHERE id = ?), TRUE)
        ORDER BY rowid DESC LIMIT ?"""
    margins = []
    for packed in db.column(sql, TYPED, MIGRATED, before, RECENT_SHEETS):
        with suppress(*UNPACKING_ERRORS):
            if (sides := unpack_margins(packed)) is not None:
                margins.append(sides)
    counts = Counter(side for sides in margins for side in sides)
    return [side for side, count in counts.items() if count >= max(USUAL_SHARE * len(margins), 2)]


def picture_of(db: Database, sheet_photo: SheetPhoto) -> bytes:
    """Return the small picture of a sheet photo, or no bytes if there is none."""
    stored = "SELECT jpeg FROM pictures WHERE id = ?"
    return sheet_photo.picture or db.value(stored, sheet_photo.id) or b""


def without_picture(db: Database, sighting_ids: Collection[str]) -> set[str]:
    """Pick the kept sightings that have no picture. Release 1.1 stored none."""
    sql = f"SELECT id FROM sightings WHERE id {ANY} AND id NOT IN (SELECT id FROM pictures)"
    return set(db.column(sql, sighting_ids))


def _kept_twin(new: SheetPhoto, kept: Sequence[SheetPhoto]) -> SheetPhoto | None:
    """Find the kept sighting of the same sheet in the same photo."""
    twins = [old for old in kept if old.digest == new.digest]
    if new.sheets_in_photo > 1 or any(old.sheets_in_photo != 1 for old in twins):
        crossings = new.sighting.crossings
        twins = [old for old in twins if lies_at(crossings, *old.sighting.crossings[3, 3])]
    return twins[0] if twins else None


def with_final_ids(db: Database, sheet_photos: Sequence[SheetPhoto]) -> list[SheetPhoto]:
    """Give each sheet photo that was just read the id it is kept under, or else a free one.

    Two copies of one file get the same ids.
    """
    kept = load_sightings(db, "photo", {photo.digest for photo in sheet_photos})
    ids: dict[tuple[str, int], str] = {}
    for photo in sheet_photos:
        key = photo.digest, photo.sighting.index
        if key not in ids:
            twin = _kept_twin(photo, kept)
            ids[key] = twin.id if twin else free_sheet_id(db, photo.id, ids.values())
    return [replace(photo, id=ids[photo.digest, photo.sighting.index]) for photo in sheet_photos]
