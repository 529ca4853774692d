"""Learn the players' hands from their sheets, and load what was learned.

A sheet teaches while it has a name that a person gave, or confirmed by keeping its game or by
explaining an odd form on it. So correcting the name, dropping the sheet or removing it unlearns,
with no rule of its own.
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
from kq_vision.arrays import Integers
from kq_vision.book.database import ANY, Database
from kq_vision.book.lineups import load_lineups
from kq_vision.book.players import player_id
from kq_vision.book.sightings import DIGITS, digits_array, digits_text, picture_of, shapes_in
from kq_vision.book.verdicts import load_games, put_verdict
from kq_vision.errors import ScanError
from kq_vision.games.grouping.recognition import recognise
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.scoring.hindsight import with_hindsight
from kq_vision.games.scoring.score_game import beside_the_others, score_game
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.networks.handwriting_model import handwriting_model
from kq_vision.sheets import EMPTY, Sheet, digits_by_cell
from kq_vision.weigh.handwriting import NO_LABEL, Lesson, guesses_of, labels_of
from kq_vision.weigh.odd_forms import known_forms

MAX_LESSONS = 6  # for each player, the newest: hands change, and more add little
FEWEST_LABELS = 12  # of a sheet's cells; with fewer it is unfinished, or a poor photo
SAME_SHEET = 0.8  # share of equal labels; two sheets of one player have about an eighth
_NEWEST_FIRST = "FROM lessons JOIN players ON players.id = player ORDER BY at DESC, lessons.id"


@lru_cache(maxsize=512)  # the same result again keeps all that was worked out from it
def _lesson(sheet: str, player: str, labels: str, shapes: bytes, picture: bytes | None) -> Lesson:
    """Make a lesson of a row. It comes with its `picture` where the shapes are another model's."""
    grids = digits_array([labels]).astype(int)  # the labels, and then what was read
    taught, *read = np.where(grids == EMPTY, NO_LABEL, grids)
    if picture is not None:
        shapes = shapes_in(picture).tobytes()
    own = np.frombuffer(shapes, np.float16).reshape(CELLS, handwriting_model().means.shape[1])
    return Lesson(sheet, player, taught, own, *read)


def load_lessons(db: Database) -> list[Lesson]:
    if not db.value("SELECT 1 FROM lessons"):
        return []
    columns = "lessons.id, name, labels, shapes, CASE WHEN model != ? THEN picture END"
    found = []
    for row in db.rows(f"SELECT {columns} {_NEWEST_FIRST}", handwriting_model().key):
        try:
            found.append(_lesson(*row))
        except (ValueError, TypeError, ScanError):
            db.pass_over()
    return found


def renew_lessons(db: Database) -> None:
    """Store the shapes that a new model sees, so that it looks at each picture only once."""
    if db.value("SELECT 1 FROM lessons WHERE model != ?", handwriting_model().key):
        for lesson in load_lessons(db):
            values = handwriting_model().key, lesson.shapes.tobytes(), lesson.sheet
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


def _labels(best: SheetPhoto, sheet: Sheet, earlier: Sequence[str]) -> Integers:
    """[36]: what a sheet teaches. Where an odd form may stand, only an answer does."""
    labels, own = labels_of(best.sighting.reading, _sure_cells(sheet, earlier)), best.as_lesson
    for form in best.forms:
        labels = np.where(own.read == form.read, own.labels, labels)
    return labels


def _learn(db: Database, entry: PlayerSheet, best: SheetPhoto, sheet: Sheet) -> None:
    """Make the sheet one lesson, in place of any from its other photos."""
    ids, player = [photo.id for photo in entry.photos], player_id(db, entry.naming.player)
    old = db.rows(f"SELECT labels, at FROM lessons WHERE id {ANY}", ids)
    if not best.sighting.reading.shapes.any() or not picture_of(db, best):
        db.run(f"UPDATE lessons SET player = ? WHERE id {ANY} AND player != ?", player, ids, player)
        return
    labels = _labels(best, sheet, [text[:CELLS] for text, _ in old])
    taught = labels != NO_LABEL
    for key, text in db.rows("SELECT id, labels FROM lessons WHERE player = ?", player):
        other = digits_array([text])[0]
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
    grids = np.concatenate([labels, guesses_of(best.sighting.reading, best.seen, labels)])
    db.put(
        "lessons",
        id=best.id,
        photo=best.digest,
        player=player,
        at=at,
        labels=digits_text(np.where(grids == NO_LABEL, EMPTY, grids).tolist()),
        model=handwriting_model().key,
        shapes=best.sighting.reading.shapes.tobytes(),
        picture=picture_of(db, best),
    )


def _lessons_of(db: Database, player: str) -> tuple[Lesson, ...]:
    return tuple(each for each in load_lessons(db) if name_key(each.player) == name_key(player))


def _forget_oldest(db: Database, lessons: Sequence[Lesson]) -> None:
    """Keep a player's newest lessons, and for each odd form the newest example."""
    kept = list(lessons[:MAX_LESSONS])
    for read, digit in known_forms(lessons):
        kept.append(next(e for e in lessons if ((e.read == read) & (e.labels == digit)).any()))
    db.run(f"DELETE FROM lessons WHERE id {ANY}", [e.sheet for e in lessons if e not in kept])


def _look_back(db: Database, player: str, lessons: Sequence[Lesson], but: str) -> None:
    """Ask about the player's sheets in the other kept games where an odd form matters."""
    sql = "SELECT game FROM sheets JOIN players ON players.id = player WHERE name = ? AND game != ?"
    ids = db.column(sql, player, but)
    games = {game.id: game for game in load_games(db, ids)}
    for lineup in load_lineups(db, games):
        for entry in lineup.photographed:
            if entry.naming.player == player:
                known = replace(entry, handwriting=recognise(entry, player, lessons)[0])
                entries = tuple(known if each is entry else each for each in lineup.sheets)
                game = with_hindsight(games[lineup.id], replace(lineup, sheets=entries), entry.id)
                if game is not games[lineup.id]:
                    put_verdict(db, lineup, game)


def _is_explained(entry: PlayerSheet) -> bool:
    """Whether a person said on this sheet what an odd form is."""
    own = entry.best.as_lesson
    return any((own.labels[own.read == f.read] == f.digit).any() for f in entry.best.forms)


def teach(db: Database, lineup: UnscoredGame, kept: bool) -> None:
    """Bring the lessons in line with a game's sheets; of one that isn't `kept`, its new sheets."""
    confirmed = kept and (lineup.closed or not lineup.waiting)
    teaching = []
    for entry in lineup.photographed:
        if entry.game and not kept:
            continue
        vouched = confirmed or entry.naming.by == "person" or _is_explained(entry)
        if entry.naming.player and vouched and not entry.best.dropped:
            teaching.append(entry)
        else:
            db.run(f"DELETE FROM lessons WHERE id {ANY}", [photo.id for photo in entry.photos])
    if not teaching:
        return
    # Scored as if nothing had been learned, so that a hand never teaches its own mistakes.
    unhelped = tuple(replace(entry, handwriting=None) for entry in lineup.sheets)
    sheets = {sheet.id: sheet for sheet in score_game(replace(lineup, sheets=unhelped)).sheets}
    evidence = {each.id: each for each in beside_the_others([e.best for e in lineup.photographed])}
    for entry in teaching:
        player = entry.naming.player
        before = known_forms(_lessons_of(db, player))
        _learn(db, entry, evidence[entry.id], sheets[entry.id])
        lessons = _lessons_of(db, player)
        if known_forms(lessons) - before:
            _look_back(db, player, lessons, lineup.id)
        _forget_oldest(db, lessons)
