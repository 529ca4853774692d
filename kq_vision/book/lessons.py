"""Learn the players' hands from their sheets, and load what was learned.

A sheet teaches while it has a name that a person gave, or confirmed by keeping its game. So
correcting the name, dropping the sheet or removing it unlearns, with no rule of its own.
"""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from kq_rules.sheet import CELLS
from kq_rules.standings import name_key
from kq_vision.book.database import ANY, Database
from kq_vision.book.players import player_id
from kq_vision.book.sightings import DIGITS, digits_array, digits_text, picture_of, shapes_in
from kq_vision.errors import ScanError
from kq_vision.games.lineup import Entry, Lineup
from kq_vision.games.verdict import score_game
from kq_vision.games.waiting import WAITING
from kq_vision.networks.hands import hand_model
from kq_vision.sheets import EMPTY, Sheet, digits_by_cell
from kq_vision.weigh.hands import NO_LABEL, Lesson, labels_of

MAX_LESSONS = 6  # for each player, the newest: hands change, and more add little
FEWEST_LABELS = 12  # of a sheet's cells; with fewer it is unfinished, or a poor photo
SAME_SHEET = 0.8  # share of equal labels; two sheets of one player have about an eighth
_NEWEST_FIRST = "FROM lessons JOIN players ON players.id = player ORDER BY at DESC, lessons.id"


@lru_cache(maxsize=512)  # the same result again keeps all that was worked out from it
def _lesson(sheet: str, player: str, labels: str, shapes: bytes, picture: bytes | None) -> Lesson:
    """Make a lesson of a row. It comes with its `picture` where the shapes are another model's."""
    (digits,) = digits_array([labels]).astype(int)
    if picture is not None:
        shapes = shapes_in(picture).tobytes()
    own = np.frombuffer(shapes, np.float16).reshape(CELLS, hand_model().means.shape[1])
    return Lesson(sheet, player, np.where(digits == EMPTY, NO_LABEL, digits), own)


def load_lessons(db: Database) -> list[Lesson]:
    if not db.value("SELECT 1 FROM lessons"):
        return []
    columns = "lessons.id, name, labels, shapes, CASE WHEN model != ? THEN picture END"
    found = []
    for row in db.rows(f"SELECT {columns} {_NEWEST_FIRST}", hand_model().key):
        try:
            found.append(_lesson(*row))
        except (ValueError, TypeError, ScanError):
            db.pass_over()
    return found


def renew_lessons(db: Database) -> None:
    """Store the shapes that a new model sees, so that it looks at each picture only once."""
    if db.value("SELECT 1 FROM lessons WHERE model != ?", hand_model().key):
        for lesson in load_lessons(db):
            values = hand_model().key, lesson.shapes.tobytes(), lesson.sheet
            db.run("UPDATE lessons SET model = ?, shapes = ? WHERE id = ?", *values)


def known_hands(db: Database) -> dict[str, int]:
    """Count, by player, the sheets from which the hand was learned."""
    names = db.column(f"SELECT name {_NEWEST_FIRST}")
    spelling = {name_key(name): name for name in reversed(names)}
    return dict(Counter(spelling[name_key(name)] for name in names))


def _sure_cells(sheet: Sheet, earlier: Sequence[str]) -> dict[int, int]:
    """Pick the cells that need no question. Those that `earlier` labels had settled still count."""
    sure = {cell: int(d) for old in earlier for cell, d in enumerate(old) if d != DIGITS[EMPTY]}
    for cell, (name, digit) in enumerate(digits_by_cell(sheet).items()):
        if name not in sheet.uncertain:
            sure[cell] = EMPTY if digit is None else digit
        elif name in sheet.unreadable or sure.get(cell) not in sheet.options[name]:
            sure.pop(cell, None)
    return sure


def _learn(db: Database, entry: Entry, sheet: Sheet) -> None:
    """Make the sheet one lesson, in place of any from its other photos."""
    ids, player = [photo.id for photo in entry.photos], player_id(db, entry.naming.player)
    best, old = entry.best, db.rows(f"SELECT labels, at FROM lessons WHERE id {ANY}", ids)
    if not best.sighting.reading.shapes.any() or not picture_of(db, best):
        db.run(f"UPDATE lessons SET player = ? WHERE id {ANY} AND player != ?", player, ids, player)
        return
    labels = labels_of(best.sighting.reading, _sure_cells(sheet, [text for text, _ in old]))
    taught = labels != NO_LABEL
    for key, text in db.rows("SELECT id, labels FROM lessons WHERE player = ?", player):
        (other,) = digits_array([text])
        both = taught & (other != EMPTY)
        if both.sum() >= FEWEST_LABELS and (other == labels)[both].mean() >= SAME_SHEET:
            ids.append(key)  # a copy that was scanned on its own
    if taught.sum() < FEWEST_LABELS:
        db.run(f"DELETE FROM lessons WHERE id {ANY}", ids)
        return
    at = old[0][1] if old else time.time()
    with suppress(OSError, OverflowError, ValueError):  # a clock that was far off
        at = min(best.taken.timestamp(), at) if best.taken else at
    db.run(f"DELETE FROM lessons WHERE id {ANY} AND id != ?", ids, best.id)
    db.put(
        "lessons",
        id=best.id,
        photo=best.digest,
        player=player,
        at=at,
        labels=digits_text(np.where(taught, labels, EMPTY).tolist()),
        model=hand_model().key,
        shapes=best.sighting.reading.shapes.tobytes(),
        picture=picture_of(db, best),
    )


def teach(db: Database, lineup: Lineup, kept: bool) -> None:
    """Bring the lessons in line with a game's sheets; of one that isn't `kept`, its new sheets."""
    confirmed = kept and (lineup.closed or WAITING not in lineup.doubts)
    teaching = []
    for entry in lineup.entries:
        if entry.game and not kept:
            continue
        named = entry.naming.player and (confirmed or entry.naming.by == "person")
        if named and not entry.best.dropped:
            teaching.append(entry)
        else:
            db.run(f"DELETE FROM lessons WHERE id {ANY}", [photo.id for photo in entry.photos])
    if not teaching:
        return
    # Scored as if nothing had been learned, so that a hand never teaches its own mistakes.
    unhelped = tuple(replace(entry, hand=None) for entry in lineup.entries)
    sheets = {sheet.id: sheet for sheet in score_game(replace(lineup, entries=unhelped)).sheets}
    for entry in teaching:
        _learn(db, entry, sheets[entry.id])
    counts = Counter[str]()
    for key, name in db.rows(f"SELECT lessons.id, name {_NEWEST_FIRST}"):
        counts[name_key(name)] += 1
        if counts[name_key(name)] > MAX_LESSONS:
            db.run("DELETE FROM lessons WHERE id = ?", key)
