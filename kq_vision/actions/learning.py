"""Learn the players' handwriting from their sheets.

A sheet gives a lesson only if a person has confirmed whose it is. Typing the name confirms that,
and so does keeping the game, or saying which digit an odd form on the sheet is. The lessons are
worked out again whenever the game changes. So correcting a name or dropping a sheet also corrects
or deletes the lesson, and those changes need no code for that.
"""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from kq_rules.standings import name_key
from kq_vision.arrays import Integers
from kq_vision.book import lessons as stored
from kq_vision.book.database import Database
from kq_vision.book.players import games_of_player
from kq_vision.book.sightings import picture_of
from kq_vision.book.unscored_games import load_unscored_games
from kq_vision.book.verdicts import load_games, put_verdict
from kq_vision.games.grouping.recognition import recognise
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.scoring.hindsight import with_hindsight
from kq_vision.games.scoring.score_game import beside_the_others, score_game
from kq_vision.games.scoring.shared_throws import digits_borne_out
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.sheets import EMPTY, Game, Sheet, digits_by_cell
from kq_vision.weigh.handwriting import NO_LABEL, Lesson, guesses_of, is_checked, labels_of
from kq_vision.weigh.odd_forms import known_forms

log = logging.getLogger(__name__)

# How many of each player's newest lessons are kept. Handwriting changes, and more sheets add
# little.
MAX_LESSONS = 6
# A lesson needs labels for this many of the 36 cells. With fewer, the sheet is unfinished or its
# photo is poor.
MIN_LABELS = 12
# Two lessons are of the same sheet if this share of their labels is equal. Two different sheets
# agree in about an eighth of their cells.
SAME_SHEET_SHARE = 0.8


def _sure_digits(sheet: Sheet, earlier_labels: Sequence[Integers]) -> dict[int, int]:
    """Pick, by cell, the digits that need no question.

    An uncertain cell counts too if an earlier lesson from this sheet had it, and its digit is still
    among the likely ones. Other sheets may have settled the cell then, and be missing from
    this scan.
    """
    sure: dict[int, int] = {}
    for labels in earlier_labels:
        sure |= {cell: int(label) for cell, label in enumerate(labels) if label != NO_LABEL}
    for cell, (name, digit) in enumerate(digits_by_cell(sheet).items()):
        if name not in sheet.uncertain:
            sure[cell] = EMPTY if digit is None else digit
        elif name in sheet.unreadable or sure.get(cell) not in sheet.options[name]:
            sure.pop(cell, None)
    return sure


def _labels(photo: SheetPhoto, sheet: Sheet, earlier_labels: Sequence[Integers]) -> Integers:
    """Return the 36 labels that a sheet teaches.

    If the player has an odd form, such as a 7 that is read as a 4, then a cell that was read as a 4
    gets a label only if a person has answered it.
    """
    labels = labels_of(photo.sighting.reading, _sure_digits(sheet, earlier_labels))
    answers_only = photo.as_lesson
    for form in photo.forms:
        labels = np.where(answers_only.read == form.read, answers_only.labels, labels)
    return labels


def _shows_same_sheet(labels: Integers, other: Integers) -> bool:
    both = (labels != NO_LABEL) & (other != NO_LABEL)
    return bool(both.sum() >= MIN_LABELS and (labels == other)[both].mean() >= SAME_SHEET_SHARE)


def _lesson(photo: SheetPhoto, player: str, labels: Integers, game: Game) -> Lesson:
    """Make a lesson of a photo's labels, and note which of them the person or the game bore out."""
    reading = photo.sighting.reading
    borne_out = np.isin(labels, digits_borne_out(game, photo.id))
    return Lesson(
        sheet=photo.id,
        player=player,
        labels=labels,
        shapes=reading.shapes,
        guesses=guesses_of(reading, photo.seen, labels),
        confirmed=np.where(labels == photo.as_lesson.labels, labels, NO_LABEL),
        cross_checked=np.where(borne_out, labels, NO_LABEL),
    )


def _store_lesson(db: Database, sheet: PlayerSheet, photo: SheetPhoto, game: Game) -> None:
    """Store the sheet's best `photo` as its one lesson, in place of any from its other photos."""
    player = sheet.naming.player
    scored = next(result for result in game.sheets if result.id == sheet.id)
    replaced = {other.id for other in sheet.photos}
    if not photo.sighting.reading.shapes.any() or not picture_of(db, photo):
        # The sheet was typed or migrated. It can't give a new lesson, but may have an old one.
        stored.reassign_lessons(db, replaced, player)
        return
    earlier = stored.earlier_lessons(db, replaced)
    labels = _labels(photo, scored, [labels for labels, _ in earlier])
    for lesson_id, other in stored.labels_by_lesson(db, player).items():
        if _shows_same_sheet(labels, other):  # A copy of the photo was scanned on its own.
            replaced.add(lesson_id)
    if (labels != NO_LABEL).sum() < MIN_LABELS:
        stored.delete_lessons(db, replaced)
        return
    at = earlier[0][1] if earlier else time.time()
    with suppress(OSError, OverflowError, ValueError):  # The camera's clock was far off.
        at = min(photo.taken.timestamp(), at) if photo.taken else at
    stored.delete_lessons(db, replaced - {photo.id})
    stored.put_lesson(db, photo, _lesson(photo, player, labels, game), at)
    log.info("Learned %s's handwriting from the sheet %s", player, sheet.id)


def _explains_odd_form(sheet: PlayerSheet) -> bool:
    """Tell whether a person said, on this sheet, which digit an odd form is."""
    answers_only = sheet.best.as_lesson
    return any(
        (answers_only.labels[answers_only.read == form.read] == form.digit).any()
        for form in sheet.best.forms
    )


def _without_handwriting(game: UnscoredGame, scored: Game | None) -> Game:
    """Score a game as if nothing had been learned, so that no lesson repeats its own mistakes."""
    if scored and not any(sheet.handwriting for sheet in game.sheets):
        return scored
    sheets = tuple(replace(sheet, handwriting=None) for sheet in game.sheets)
    return score_game(replace(game, sheets=sheets))


def _learn_from_game(db: Database, game: UnscoredGame, scored: Game | None, kept: bool) -> set[str]:
    """Store or delete the lesson of each of a game's sheets. Returns the players who gave one."""
    names_confirmed = kept and not game.waiting
    teaching = []
    for sheet in game.photographed:
        if sheet.game and not kept:
            continue
        is_confirmed = names_confirmed or sheet.naming.by == "person" or _explains_odd_form(sheet)
        if sheet.naming.player and is_confirmed and not sheet.best.dropped:
            teaching.append(sheet)
        else:
            stored.delete_lessons(db, [photo.id for photo in sheet.photos])
    if teaching:
        result = _without_handwriting(game, scored)
        photos = beside_the_others([sheet.best for sheet in game.photographed])
        best = {photo.id: photo for photo in photos}
        for sheet in teaching:
            _store_lesson(db, sheet, best[sheet.id], result)
    return {sheet.naming.player for sheet in teaching}


def _lessons_of(player: str, lessons: Sequence[Lesson]) -> tuple[Lesson, ...]:
    return tuple(lesson for lesson in lessons if name_key(lesson.player) == name_key(player))


def _outdated(lessons: Sequence[Lesson]) -> list[Lesson]:
    """Pick those of a player's lessons that are no longer needed.

    The newest stay, and so do the last check of the digits and the last example of each odd form.
    """
    needed = list(lessons[:MAX_LESSONS])
    needed += [lesson for lesson in lessons if is_checked([lesson])][:1]
    for read, digit in known_forms(lessons):
        examples = [old for old in lessons if ((old.read == read) & (old.labels == digit)).any()]
        needed.append(examples[0])
    return [lesson for lesson in lessons if lesson not in needed]


def _ask_about_earlier_games(
    db: Database, game_ids: set[str], player: str, lessons: Sequence[Lesson]
) -> None:
    """Add a question to each of these games whose winner a player's new odd form could change."""
    results = {game.id: game for game in load_games(db, game_ids)}
    for game in load_unscored_games(db, results):
        for sheet in game.photographed:
            if name_key(sheet.naming.player) != name_key(player):
                continue
            as_known_now = replace(sheet, handwriting=recognise(sheet, player, lessons)[0])
            sheets = tuple(as_known_now if other is sheet else other for other in game.sheets)
            result = with_hindsight(results[game.id], replace(game, sheets=sheets), sheet.id)
            if result is not results[game.id]:
                put_verdict(db, game, result)


def learn_from_games(
    db: Database, games: Mapping[UnscoredGame, Game | None], lessons: Sequence[Lesson], kept: bool
) -> list[Lesson]:
    """Update the lessons that some games' sheets provide, and return all lessons as they now are.

    `games` maps each game to its result, or to None if it hasn't been scored. `lessons` are the
    lessons from before. If `kept` is False, the sheets that are in the scorebook are left alone,
    and a new sheet gives a lesson only if a person named it or explained an odd form on it.
    """
    taught_in: dict[str, set[str]] = {}
    for game, scored in games.items():
        for player in _learn_from_game(db, game, scored, kept):
            taught_in.setdefault(player, set()).add(game.id)
    if not taught_in:
        return list(lessons)
    updated = stored.load_lessons(db)
    outdated = []
    for player, game_ids in taught_in.items():
        now = _lessons_of(player, updated)
        if known_forms(now) - known_forms(_lessons_of(player, lessons)):
            _ask_about_earlier_games(db, games_of_player(db, player) - game_ids, player, now)
        outdated += _outdated(now)
    stored.delete_lessons(db, [lesson.sheet for lesson in outdated])
    return [lesson for lesson in updated if lesson not in outdated]
