"""Store sightings whole, and load them as the evidence that they were."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import PurePath
from typing import Any

import numpy as np

from kq_rules.lines import SIZE
from kq_rules.sheet import CELLS
from kq_vision import pipeline
from kq_vision.arrays import Floats, Integers
from kq_vision.book.database import ANY, Database
from kq_vision.book.sighting_format import UNPACKING_ERRORS, pack_sighting, unpack_sighting
from kq_vision.digits import network
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.digits.sighting import Sighting
from kq_vision.games.answers import lies_at
from kq_vision.games.sheet_photo import MIGRATED, TYPED, SheetPhoto, as_text
from kq_vision.networks.handwriting_model import handwriting_model
from kq_vision.photos.patches import corners_of
from kq_vision.photos.photo import Photo
from kq_vision.photos.sources import Source
from kq_vision.photos.times import PhotoTime
from kq_vision.reading.pictures import CROSSINGS

DIGITS = "0123456789."  # as they are stored; the last is for a cell without one
OPTIONS_SHARE = 0.25  # of an uncertain cell's chance, for its other digits, where none is known
DESIGN_SHEETS = 8  # the last ones, so that a family's new design takes over in an evening
USUAL_SHARE = 0.7  # of those; a guest may bring a sheet, and a photo may cut a bar off
NO_SHAPES = np.zeros((CELLS, 1), np.float16)


def digits_text(digits: Sequence[int]) -> str:
    return "".join(DIGITS[digit] for digit in digits)


def digits_array(texts: Sequence[str]) -> Integers:
    """Turn stored digits into int [n, 36], with EMPTY for a cell without one."""
    codes = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8) - ord("0")
    return np.asarray(np.minimum(codes, EMPTY).reshape(-1, CELLS))


def made_from_digits(
    digits: Sequence[int], options: Mapping[int, Sequence[int]], x: float = 0, y: float = 0
) -> Sighting:
    """Make a sighting that is sure of all cells but those with `options`.

    Its field is a few pixels around x, y, so that no answer on a real cell lies on it.
    """
    chances = np.eye(UNREADABLE + 1)[list(digits)] + 1e-9
    for cell, likely in options.items():
        others = [digit for digit in likely if digit != digits[cell]] or list(range(EMPTY))
        chances[cell] *= 1 - OPTIONS_SHARE
        chances[cell, others] += OPTIONS_SHARE / len(others)
    lines = np.arange(SIZE + 1.0) - SIZE / 2
    crossings = np.stack(np.meshgrid(lines + x, lines + y), axis=2)
    return Sighting(0, crossings, Reading(chances / chances.sum(axis=1, keepdims=True), NO_SHAPES))


def shapes_in(picture: bytes) -> Floats:
    """Let today's model look at a kept picture."""
    return network.read(pipeline.straighten(Photo(picture), CROSSINGS)).shapes


def _encode_time(time: PhotoTime | None) -> str | None:
    if time is None:
        return None
    offset = None if time.offset is None else time.offset.total_seconds()
    return json.dumps([time.clock.isoformat(), offset, time.origin])


def decode_time(text: str | None) -> PhotoTime | None:
    if text is None:
        return None
    clock, seconds, origin = json.loads(text)
    offset = None if seconds is None else timedelta(seconds=seconds)
    return PhotoTime(datetime.fromisoformat(clock), offset, origin)


def file_name(photo: SheetPhoto) -> str:
    return as_text(PurePath(photo.source.label).name)


def put_sighting(db: Database, photo: SheetPhoto, sheet: str) -> None:
    """Store a sighting as it was read, with its picture."""
    db.put(
        "sightings",
        id=photo.id,
        sheet=sheet,
        photo=photo.digest,
        file=file_name(photo),
        page=photo.source.page,
        place=photo.sighting.index,
        sheets_in_photo=photo.sheets_in_photo,
        time=_encode_time(photo.time),
        corners=corners_of(photo.sighting.crossings).round(1).tolist(),
        digits=digits_text(photo.seen.argmax(axis=1).tolist()),
        engine=photo.engine,
        model=handwriting_model().key if photo.sighting.reading.shapes.any() else "",
        reading=pack_sighting(photo.sighting),
    )
    if photo.picture:
        db.put("pictures", id=photo.id, jpeg=photo.picture)


@lru_cache(maxsize=1024)  # the same result again keeps all that was worked out from it
def _evidence(row: tuple[Any, ...]) -> SheetPhoto:
    key, digest, file, page, count, time, engine, data, outdated, picture = row
    sighting = unpack_sighting(data)
    if outdated:  # its shapes are another model's
        shapes = shapes_in(picture) if picture else NO_SHAPES
        reading = replace(sighting.reading, shapes=shapes)
        sighting = replace(sighting, reading=reading, candidates=())
    source = Source(file, page=page)
    return SheetPhoto(key, digest, source, decode_time(time), sighting, engine, count, stored=True)


def load_sightings(db: Database, column: str, values: Collection[str]) -> list[SheetPhoto]:
    """Load the sightings whose "id", "sheet" or "photo" is among the values, without answers."""
    if not values or not db.value(f"SELECT 1 FROM sightings WHERE {column} {ANY}", values):
        return []
    rows = db.rows(
        f"""SELECT id, photo, file, page, sheets_in_photo, time, engine, reading, outdated,
            (SELECT jpeg FROM pictures WHERE outdated AND pictures.id = own.id)
        FROM (SELECT *, model NOT IN ('', ?) AS outdated FROM sightings) AS own
        WHERE {column} {ANY} ORDER BY place""",
        handwriting_model().key,
        values,
    )
    found = []
    for row in rows:
        try:
            found.append(_evidence(row))
        except UNPACKING_ERRORS:
            db.pass_over()
    return found


def usual_margins(db: Database) -> list[str]:
    """Find the sides on which nearly all of the last kept sheets have bars or headings."""
    sql = "SELECT reading FROM sightings WHERE engine NOT IN (?, ?) ORDER BY rowid DESC LIMIT ?"
    sure = []
    for data in db.column(sql, TYPED, MIGRATED, DESIGN_SHEETS):
        with suppress(*UNPACKING_ERRORS):
            sighting = unpack_sighting(data)
            if not sighting.contested.any():
                sure.append(sighting.margins.split())
    counts = Counter(side for sides in sure for side in sides)
    return [side for side, count in counts.items() if count >= max(USUAL_SHARE * len(sure), 2)]


def picture_of(db: Database, photo: SheetPhoto) -> bytes:
    """The sighting's small picture, or nothing."""
    return photo.picture or db.value("SELECT jpeg FROM pictures WHERE id = ?", photo.id) or b""


def identify(db: Database, photos: Sequence[SheetPhoto]) -> list[SheetPhoto]:
    """Give sightings that were just read their ids: a kept one's, or one that no other has."""
    kept = load_sightings(db, "photo", {photo.digest for photo in photos})
    ids: dict[tuple[str, int], str] = {}
    for photo in photos:
        own = [each for each in kept if each.digest == photo.digest]
        if photo.sheets_in_photo > 1 or any(each.sheets_in_photo != 1 for each in own):
            crossings = photo.sighting.crossings
            own = [each for each in own if lies_at(crossings, *each.sighting.crossings[3, 3])]
        place = photo.digest, photo.sighting.index
        if place not in ids:
            tables = ["sightings", "sheets"]
            ids[place] = own[0].id if own else db.free_id(photo.id, tables, ids.values())
    return [replace(photo, id=ids[photo.digest, photo.sighting.index]) for photo in photos]
