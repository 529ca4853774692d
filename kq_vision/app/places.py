"""From notes at places in a photo to what was said about a sheet, and back."""

from collections.abc import Iterable

import numpy as np

from kq_vision.arrays import Points
from kq_vision.games.evidence import Evidence, Said, Saying
from kq_vision.imaging.patches import cell_centres, cell_size
from kq_vision.store.answers import Note

CELL_REACH = 0.4  # cells from a note to a cell's centre; below half, so one cell at most
SHEET_REACH = 2.0  # cells from a note to a field's centre; two fields lie six apart


def place_of(crossings: Points, key: int | str = "") -> tuple[float, float]:
    """Of a cell, or else of the field."""
    place = cell_centres(crossings).reshape(-1, 2)[key] if isinstance(key, int) else crossings[3, 3]
    return round(float(place[0]), 1), round(float(place[1]), 1)


def lies_at(crossings: Points, x: float, y: float) -> bool:
    return bool(np.linalg.norm(crossings[3, 3] - (x, y)) < SHEET_REACH * cell_size(crossings))


def key_of(note: Note, crossings: Points) -> int | str | None:
    """What the note is about on this field, as a key of `Said`. None where it lies elsewhere."""
    if note.kind != "cell":
        return note.kind if lies_at(crossings, note.x, note.y) else None
    distances = np.linalg.norm(cell_centres(crossings).reshape(-1, 2) - (note.x, note.y), axis=1)
    return int(distances.argmin()) if distances.min() < CELL_REACH * cell_size(crossings) else None


def said_about(crossings: Points, notes: Iterable[Note]) -> Said:
    placed = ((key_of(note, crossings), note) for note in sorted(notes, key=lambda note: note.at))
    return {key: Saying(note.at, note.value) for key, note in placed if key is not None}


def as_note(photo: Evidence, key: int | str, saying: Saying) -> Note:
    kind = "cell" if isinstance(key, int) else key
    return Note(
        photo.digest, *place_of(photo.sighting.crossings, key), kind, saying.value, saying.at
    )
