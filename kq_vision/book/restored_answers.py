"""Decide which answers hold when a back-up and the scorebook both have answers about a photo.

A restored game brings its verdict along, and must give that same verdict when it is scored again.
So a sheet that is restored gets exactly the answers that it has in the back-up. A sheet that is
already in the scorebook keeps exactly the answers that it has there, because a person may have
taken an answer back since the back-up was made. For a photo that isn't kept in the scorebook, the
back-up also fills in the answers that the scorebook lacks.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from kq_vision.book.answers import load_answers
from kq_vision.book.database import ANY, Database
from kq_vision.book.sightings import kept_digests, load_sightings
from kq_vision.games.answers import Answer, answers_on, topic_of
from kq_vision.games.sheet_photo import SheetPhoto


class AnswerPlan(NamedTuple):
    """What a restore does to the table `answers`."""

    to_copy: list[int]  # The ids of rows in the back-up.
    to_delete: list[int]  # The ids of rows in the scorebook.
    overruled_sheets: int  # The number of sheets on which the back-up undoes a person's answer.


def _new_fields(
    backup: Database, db: Database, sighting_ids: Collection[str], digests: Collection[str]
) -> list[SheetPhoto]:
    """Load the back-up's sightings that the scorebook doesn't have yet.

    Only sightings that are among `sighting_ids`, and in a photo from `digests`, are loaded.
    """
    kept = set(db.rows(f"SELECT photo, place FROM sightings WHERE photo {ANY}", digests))
    sql = f"SELECT id, photo, place FROM sightings WHERE id {ANY} AND photo {ANY}"
    rows = backup.rows(sql, sighting_ids, digests)
    new_ids = [sighting_id for sighting_id, photo, place in rows if (photo, place) not in kept]
    return load_sightings(backup, "id", new_ids)


def _is_about(answer: Answer, fields: Sequence[SheetPhoto], kept: Collection[str]) -> bool:
    """Tell whether an answer is about one of the fields. `kept` has the kept photos' digests."""
    in_photo = [field for field in fields if field.digest == answer.photo]
    if answer.kind == "corners":  # An answer about corners applies to the whole photo.
        return bool(in_photo) and answer.photo not in kept
    return any(topic_of(answer, field.sighting.crossings) is not None for field in in_photo)


def _said_on(field: SheetPhoto, answers: Collection[Answer]) -> set[tuple[object, object]]:
    """Collect the topic and the value of each answer that holds on a field."""
    on_photo = [answer for answer in answers if answer.photo == field.digest]
    latest = answers_on(field.sighting.crossings, on_photo)
    return {(topic, answer.value) for topic, answer in latest.items()}


def _subject(answer: Answer) -> tuple[str, str, float, float]:
    return answer.photo, answer.kind, answer.x, answer.y


def plan_answers(backup: Database, db: Database, sighting_ids: Collection[str]) -> AnswerPlan:
    """Plan which answers to copy and which to delete when some sightings are restored.

    Call this before the sightings are copied into the scorebook.
    """
    digests = backup.column("SELECT photo FROM answers UNION SELECT photo FROM sightings")
    theirs = load_answers(backup, digests)
    ours = load_answers(db, digests)
    kept = kept_digests(db, digests)
    known = kept | {answer.photo for answer in ours.values()}
    fields = _new_fields(backup, db, sighting_ids, known)

    to_delete = [row for row, answer in ours.items() if _is_about(answer, fields, kept)]
    answered = set(map(_subject, ours.values()))
    to_copy = []
    for row, answer in theirs.items():
        fills_a_gap = answer.photo not in kept and _subject(answer) not in answered
        if fills_a_gap or _is_about(answer, fields, kept):
            to_copy.append(row)
    overruled = [_said_on(each, ours.values()) - _said_on(each, theirs.values()) for each in fields]
    return AnswerPlan(to_copy, to_delete, sum(map(bool, overruled)))
