"""Store and load lessons. A lesson holds the samples of handwriting from one sheet."""

from collections import Counter
from collections.abc import Collection
from functools import lru_cache

import numpy as np

from kq_rules.sheet import CELLS
from kq_rules.standings import name_key
from kq_vision.arrays import Integers
from kq_vision.book.database import ANY, Database
from kq_vision.book.pictures import shapes_in
from kq_vision.book.players import player_id
from kq_vision.book.sightings import digits_array, digits_text, picture_of
from kq_vision.errors import ScanError
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.networks.handwriting_model import handwriting_model
from kq_vision.sheets import EMPTY
from kq_vision.weigh.handwriting import NO_LABEL, Lesson

_NEWEST_FIRST = "FROM lessons JOIN players ON players.id = player ORDER BY at DESC, lessons.id"


def _decode_labels(text: str) -> Integers:
    """Read the column `labels`, as rows of 36.

    The rows are a `Lesson`'s `labels`, `guesses`, `confirmed` and `cross_checked`.
    """
    grids = digits_array([text]).astype(int)
    return np.where(grids == EMPTY, NO_LABEL, grids)


# Return the same object for the same row, so that what was worked out from a lesson is reused
# after each answer in a review.
@lru_cache(maxsize=512)
def _decode(
    photo_id: str, player: str, labels: str, shapes: bytes, picture: bytes | None
) -> Lesson:
    """Make a lesson from a row. The `picture` is given only if another model made the shapes."""
    taught, *further_rows = _decode_labels(labels)  # Earlier releases stored fewer rows.
    if picture is not None:
        shapes = shapes_in(picture).tobytes()
    size = handwriting_model().means.shape[1]
    cell_shapes = np.frombuffer(shapes, np.float16).reshape(CELLS, size)
    return Lesson(photo_id, player, taught, cell_shapes, *further_rows)


def load_lessons(db: Database) -> list[Lesson]:
    """Load all lessons, the newest first."""
    if not db.value("SELECT 1 FROM lessons"):  # Then the model need not be loaded.
        return []
    columns = "lessons.id, name, labels, shapes, CASE WHEN model != ? THEN picture END"
    lessons = []
    for row in db.rows(f"SELECT {columns} {_NEWEST_FIRST}", handwriting_model().key):
        try:
            lessons.append(_decode(*row))
        except (ValueError, TypeError, ScanError):
            db.warn_of_bad_row()
    return lessons


def renew_lessons(db: Database) -> None:
    """Work the lessons' shapes out again and store them, if another model made them.

    Otherwise each loading of the lessons would have to run today's model on their pictures.
    """
    model = handwriting_model().key
    if db.value("SELECT 1 FROM lessons WHERE model != ?", model):
        for lesson in load_lessons(db):
            sql = "UPDATE lessons SET model = ?, shapes = ? WHERE id = ?"
            db.run(sql, model, lesson.shapes.tobytes(), lesson.sheet)


def lessons_by_player(db: Database) -> dict[str, int]:
    """Count each player's lessons."""
    names = db.column(f"SELECT name {_NEWEST_FIRST}")
    spelling = {name_key(name): name for name in reversed(names)}
    return dict(Counter(spelling[name_key(name)] for name in names))


def labels_by_lesson(db: Database, player: str) -> dict[str, Integers]:
    """Load the 36 labels of each of a player's lessons, keyed by the lesson's id."""
    rows = db.rows("SELECT id, labels FROM lessons WHERE player = ?", player_id(db, player))
    return {lesson_id: _decode_labels(text)[0] for lesson_id, text in rows}


def earlier_lessons(db: Database, photo_ids: Collection[str]) -> list[tuple[Integers, float]]:
    """Load the 36 labels and the timestamp of each lesson that one of these photos gave."""
    rows = db.rows(f"SELECT labels, at FROM lessons WHERE id {ANY}", photo_ids)
    return [(_decode_labels(text)[0], at) for text, at in rows]


def put_lesson(db: Database, sheet_photo: SheetPhoto, lesson: Lesson, at: float) -> None:
    """Store the lesson that a photo gives. The timestamp `at` orders a player's lessons."""
    rows = [lesson.labels, lesson.guesses, lesson.confirmed, lesson.cross_checked]
    grids = np.concatenate([row for row in rows if row is not None])
    db.put(
        "lessons",
        id=sheet_photo.id,
        photo=sheet_photo.digest,
        player=player_id(db, lesson.player),
        at=at,
        labels=digits_text(np.where(grids == NO_LABEL, EMPTY, grids).tolist()),
        model=handwriting_model().key,
        shapes=sheet_photo.sighting.reading.shapes.tobytes(),
        picture=picture_of(db, sheet_photo),
    )


def reassign_lessons(db: Database, lesson_ids: Collection[str], player: str) -> None:
    """Give lessons to another player."""
    sql = f"UPDATE lessons SET player = ?1 WHERE player != ?1 AND id {ANY}"
    db.run(sql, player_id(db, player), lesson_ids)


def delete_lessons(db: Database, lesson_ids: Collection[str]) -> None:
    """Delete the lessons with these ids."""
    db.run(f"DELETE FROM lessons WHERE id {ANY}", lesson_ids)


def lessons_from(db: Database, digests: Collection[str]) -> list[str]:
    """Find the ids of the lessons that were taken from the photos with these digests."""
    return db.column(f"SELECT id FROM lessons WHERE photo {ANY}", digests)
