"""Store what a person said about photos, and put it on their sightings again."""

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

PLACEMENTS = ("corners", "field")  # the kinds that say how a photo is read
_SELECT = f"""SELECT id, photo, x, y, kind,
    CASE kind WHEN 'name' THEN (SELECT name FROM players WHERE id = value) ELSE value END, at
    FROM answers WHERE photo {ANY}"""


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def is_sound(answer: Answer) -> bool:
    """Whether a stored answer makes sense."""
    if not all(map(_is_number, (answer.x, answer.y, answer.at))):
        return False
    if answer.kind == "cell":
        return isinstance(answer.value, int) and 0 <= answer.value <= EMPTY
    if answer.kind not in PLACEMENTS:
        return isinstance(answer.value, str | int) and bool(answer.value)
    try:
        numbers = json.loads(answer.value)
        return len(numbers) == 8 and all(map(_is_number, numbers))
    except (ValueError, TypeError):
        return False


def answer_rows(db: Database, digests: Collection[str]) -> dict[int, Answer]:
    """Load the answers about these photos, by their rows."""
    found = {row: Answer(*rest) for row, *rest in db.rows(_SELECT, digests)}
    if not all(map(is_sound, found.values())):
        db.pass_over()
    return {row: answer for row, answer in found.items() if is_sound(answer)}


def placements(db: Database, digest: str) -> list[Answer]:
    """Load where a person said that a photo's fields lie."""
    return [each for each in answer_rows(db, [digest]).values() if each.kind in PLACEMENTS]


@lru_cache(maxsize=1024)  # the same result again keeps all that was worked out from it
def _answered(photo: SheetPhoto, answers: tuple[Answer, ...]) -> SheetPhoto:
    return replace(photo, answers=answers_on(photo.sighting.crossings, answers))


def with_answers(db: Database, photos: Sequence[SheetPhoto]) -> list[SheetPhoto]:
    """Give each sighting the answers that lie on its field."""
    by_photo: dict[str, list[Answer]] = {}
    for answer in answer_rows(db, [photo.digest for photo in photos]).values():
        by_photo.setdefault(answer.photo, []).append(answer)
    return [_answered(photo, tuple(by_photo.get(photo.digest, ()))) for photo in photos]


def put_answer(db: Database, answer: Answer) -> None:
    if answer.kind == "name":
        answer = answer._replace(value=player_id(db, str(answer.value)))
    db.run("INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?)", *answer)


def now(db: Database) -> float:
    """The time for a new answer. It is after the last one, as clocks are set back."""
    last = db.value("SELECT at FROM answers ORDER BY id DESC LIMIT 1")
    return max(time.time(), last + 0.001 if _is_number(last) else 0)


def set_answer(db: Database, photo: SheetPhoto, topic: Topic, value: object, at: float) -> None:
    """Replace the answer on a topic of a sighting. None takes it back."""
    crossings = photo.sighting.crossings
    old = answer_rows(db, [photo.digest])
    rows = [row for row, answer in old.items() if topic_of(answer, crossings) == topic]
    db.run(f"DELETE FROM answers WHERE id {ANY}", rows)
    if value is not None:
        kind = "cell" if isinstance(topic, int) else topic
        put_answer(db, Answer(photo.digest, *centre_of(crossings, topic), kind, value, at))
