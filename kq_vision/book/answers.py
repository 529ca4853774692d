"""Store what a person said about photos, and attach it to their sightings again."""

import json
import math
import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache

from kq_vision.book.database import ANY, Database
from kq_vision.book.players import player_id
from kq_vision.games.answers import Answer, Topic, answers_on, centre_of, topic_of
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.sheets import EMPTY

# These two kinds of answer say where a field lies, and so decide how a photo is read. After a
# "corners" answer, the photo is read as having only that one field. A "field" answer moves one
# field, and leaves the photo's other fields as they are.
POSITION_KINDS = ("corners", "field")
CORNER_NUMBERS = 8  # An x and a y for each of four corners.


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def is_valid(answer: Answer) -> bool:
    """Tell whether a stored answer has values of the right type and range."""
    if not all(map(_is_number, (answer.x, answer.y, answer.at))):
        return False
    if answer.kind == "cell":
        return isinstance(answer.value, int) and 0 <= answer.value <= EMPTY
    if answer.kind not in POSITION_KINDS:
        return isinstance(answer.value, str | int) and bool(answer.value)
    try:
        numbers = json.loads(answer.value)
        return len(numbers) == CORNER_NUMBERS and all(map(_is_number, numbers))
    except (ValueError, TypeError):
        return False


def load_answers(db: Database, digests: Collection[str]) -> dict[int, Answer]:
    """Load the answers about the photos with these digests, keyed by the ids of their rows."""
    rows = db.rows(
        f"""SELECT id, photo, x, y, kind,
            CASE kind WHEN 'name' THEN (SELECT name FROM players WHERE id = value) ELSE value END,
            at
        FROM answers WHERE photo {ANY}""",
        digests,
    )
    answers = {}
    for row_id, *columns in rows:
        answer = Answer(*columns)
        if is_valid(answer):
            answers[row_id] = answer
        else:
            db.warn_of_bad_row()
    return answers


def field_positions(db: Database, digest: str) -> list[Answer]:
    """Load the answers that say where a photo's fields lie."""
    answers = load_answers(db, [digest]).values()
    return [answer for answer in answers if answer.kind in POSITION_KINDS]


# Return the same object for the same input, so that its cached properties are reused. Otherwise
# each answer in the review of a folder would weigh all the folder's sheets again.
@lru_cache(maxsize=1024)
def _attach(sheet_photo: SheetPhoto, answers: tuple[Answer, ...]) -> SheetPhoto:
    return replace(sheet_photo, answers=answers_on(sheet_photo.sighting.crossings, answers))


def with_answers(db: Database, sheet_photos: Sequence[SheetPhoto]) -> list[SheetPhoto]:
    """Give each sheet photo the stored answers that lie on its field."""
    by_digest: dict[str, list[Answer]] = {}
    for answer in load_answers(db, [photo.digest for photo in sheet_photos]).values():
        by_digest.setdefault(answer.photo, []).append(answer)
    return [_attach(photo, tuple(by_digest.get(photo.digest, ()))) for photo in sheet_photos]


def put_answer(db: Database, answer: Answer) -> None:
    """Add an answer. A name is stored as the player's id, so that it follows a renaming."""
    if answer.kind == "name":
        answer = answer._replace(value=player_id(db, str(answer.value)))
    db.run("INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?)", *answer)


def next_answer_time(db: Database) -> float:
    """Return the timestamp for a new answer.

    It is always later than the last answer's, even if the clock was set back in between.
    """
    last = db.value("SELECT at FROM answers ORDER BY id DESC LIMIT 1")
    return max(time.time(), last + 0.001 if _is_number(last) else 0)


def set_answer(
    db: Database, sheet_photo: SheetPhoto, topic: Topic, value: object, at: float
) -> None:
    """Replace a sheet photo's answer on one topic. The value None takes the answer back."""
    crossings = sheet_photo.sighting.crossings
    answers = load_answers(db, [sheet_photo.digest])
    if topic == "corners":
        # New corners also overrule every field that was moved in this photo.
        kinds = ["corners"] if value is None else POSITION_KINDS
        replaced = [row for row, answer in answers.items() if answer.kind in kinds]
        x, y = 0.0, 0.0
    else:
        replaced = [row for row, answer in answers.items() if topic_of(answer, crossings) == topic]
        x, y = centre_of(crossings, topic)
    db.run(f"DELETE FROM answers WHERE id {ANY}", replaced)
    if value is not None:
        kind = "cell" if isinstance(topic, int) else topic
        put_answer(db, Answer(sheet_photo.digest, x, y, kind, value, at))


def any_answers(db: Database) -> bool:
    """Tell whether the scorebook has an answer about any photo."""
    return bool(db.value("SELECT 1 FROM answers"))


def has_answers(db: Database, digests: Collection[str]) -> bool:
    """Tell whether anything was said about the photos with these digests."""
    return bool(db.value(f"SELECT 1 FROM answers WHERE photo {ANY}", digests))


def delete_answers(db: Database, digests: Collection[str]) -> None:
    """Erase all that was said about the photos with these digests."""
    db.run(f"DELETE FROM answers WHERE photo {ANY}", digests)
