"""Make changes to the scorebook as one step, which is stored and undone as a whole.

    with new_step(book) as step:
        apply(step, SetCell("3fa9c1d2", cell=8, value=7))
        apply(step, SetName("3fa9c1d2", "Oma"))

A change writes what the person said, and notes which games that concerns. Those games are grouped
and scored when the step ends, so they are scored once however many changes there were.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from kq_vision.actions.learning import learn_from_games
from kq_vision.actions.regrouping import Pending, regroup
from kq_vision.actions.waiting import has_all_sheets
from kq_vision.book import undo_log, uploads
from kq_vision.book.answers import next_answer_time, set_answer, with_answers
from kq_vision.book.database import Database
from kq_vision.book.lessons import load_lessons, renew_lessons
from kq_vision.book.queries import load_game
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.sheet_rows import (
    game_holding,
    games_holding,
    photos_of_sheet,
    player_of,
    sheets_holding,
)
from kq_vision.book.sightings import put_sighting
from kq_vision.book.unscored_games import delete_game, store_game
from kq_vision.book.verdicts import games_doubting, is_as_accepted, load_summaries
from kq_vision.games.answers import Topic
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.photos.sources import Source
from kq_vision.sheets import Game, GameSummary

log = logging.getLogger(__name__)

Result_co = TypeVar("Result_co", covariant=True)
Result = TypeVar("Result")


class Change(Protocol[Result_co]):
    """A small record of something that a person wants. `actions.changes` lists them all."""

    def carry_out(self, step: "Step") -> Result_co:
        """Write the change. Only `apply` calls this."""


class GivenAnswer(NamedTuple):
    """An answer that was written on some photos. The value None took an answer back."""

    photos: Sequence[SheetPhoto]
    topic: Topic
    value: object


@dataclass
class Step:
    """A step that is under way, inside one transaction."""

    db: Database
    id: int = 0  # The step's id in the undo log.
    files: Mapping[str, Source] = field(default_factory=dict)  # Photos at hand, keyed by digest.
    home: Path | None = None  # The folder of the scorebook, unless that is only in memory.
    is_trial: bool = False  # A trial will be rolled back, so nothing is learned from it.
    pending: Pending = field(default_factory=Pending)

    # What the step has done so far.
    description: tuple[str, dict[str, object]] | None = None  # A key in `words`, and its values.
    answers: list[GivenAnswer] = field(default_factory=list)
    new_readings: list[SheetPhoto] = field(default_factory=list)
    new_games: set[str] = field(default_factory=set)
    # Each game that the step has changed, as it was before the step, keyed by its id.
    games_before: dict[str, GameSummary] = field(default_factory=dict)

    # What is left to do when it ends.
    can_be_undone: bool = True
    # Functions that write files other than the scorebook, such as the house rules.
    file_writes: list[Callable[[], None]] = field(default_factory=list)

    def describe(self, key: str, **values: object) -> None:
        """Say what the step does, for the offer to undo it. The last description stands."""
        self.description = key, values

    def describe_on(self, sheet_id: str, key: str, **values: object) -> None:
        """Say what the step does to one sheet. The text will add whose sheet that is."""
        self.describe(key, owner=player_of(self.db, sheet_id) or "", **values)

    def photos_of(self, sheet_id: str) -> list[SheetPhoto]:
        """Load a sheet's photos with their answers. Raises `GoneError` if it isn't there."""
        return with_answers(self.db, photos_of_sheet(self.db, sheet_id))

    def game(self, game_id: str) -> Game:
        """Load a game as it stands after the changes so far."""
        self.update_games()
        return load_game(self.db, game_id)

    def game_of(self, sheet_id: str) -> Game:
        """Load the game that holds a sheet after the changes so far."""
        self.update_games()
        return load_game(self.db, game_holding(self.db, sheet_id))

    def touch(self, game_ids: Iterable[str]) -> None:
        """Note that these games must be scored again. Call this before changing their rows."""
        game_ids = set(game_ids)
        self._remember_as_they_were(game_ids)
        self.pending.games |= game_ids

    def touch_games_doubting(self, photos: Sequence[SheetPhoto]) -> None:
        """Note that each game with a doubt about one of these photos must be scored again."""
        for photo in photos:
            self.touch(games_doubting(self.db, photo.id))

    def answer(self, photos: Sequence[SheetPhoto], topic: Topic, value: object) -> None:
        """Write an answer on each of a sheet's photos, so that it holds if only one is scanned.

        The value None takes the answer back. The photos need not be kept.
        """
        photo_ids = [photo.id for photo in photos]
        self.touch(games_holding(self.db, photo_ids))
        if topic in ("game", "retake", "dropped"):
            self.touch_games_doubting(photos)
        if topic == "game":
            self.pending.moved |= sheets_holding(self.db, photo_ids)
        if topic == "retake":
            self.pending.rematched |= sheets_holding(self.db, photo_ids)
        at = next_answer_time(self.db)
        for photo in photos:
            set_answer(self.db, photo, topic, value, at)
        self.answers.append(GivenAnswer(photos, topic, value))

    def take_answer_back(self, photos: Sequence[SheetPhoto], kind: str) -> None:
        """Take back the answer of one kind, if any of these photos has one."""
        if any(kind in photo.answers for photo in photos):
            self.answer(photos, kind, None)

    def replace_reading(self, photo: SheetPhoto) -> None:
        """Store a new reading of a photo, if the photo is kept."""
        self.touch(games_holding(self.db, [photo.id]))
        for sheet_id in sheets_holding(self.db, [photo.id]):
            put_sighting(self.db, replace(photo, answers={}), sheet_id)
        self.new_readings.append(photo)

    def repeat_answers(self, trial: "Step") -> None:
        """Write the answers and readings of a trial that has been rolled back."""
        for given in trial.answers:
            self.answer(*given)
        for photo in trial.new_readings:
            self.replace_reading(photo)
        self.description = trial.description

    def update_games(self) -> list[UnscoredGame]:
        """Bring the games in line with the changes so far: group, score, store and learn.

        Returns all games that were looked at, in the order played.
        """
        pending, self.pending = self.pending, Pending()
        if not pending.photos and not pending.games:
            return []
        lessons = load_lessons(self.db)
        games, changed = regroup(self.db, pending, lessons)
        scored = self._score_and_store(changed, pending)
        if self.is_trial:
            return games
        new_lessons = learn_from_games(self.db, scored, lessons, kept=True)
        # A lesson from one of these games may name a sheet in another of them.
        if len(scored) > 1 and new_lessons != lessons:
            nameless = Pending(games={game.id for game in scored if _has_nameless_sheet(game)})
            again = regroup(self.db, nameless, new_lessons).changed
            named = [game for game in again if _names(game) not in map(_names, scored)]
            scored = self._score_and_store(named, nameless)
            learn_from_games(self.db, scored, new_lessons, kept=True)
        return games

    def changed_games(self) -> list[tuple[GameSummary, GameSummary]]:
        """Pair each game that the step changed, as it was, with the game as it is now."""
        self.update_games()
        now = load_summaries(self.db, self.games_before)
        return [(self.games_before[game.id], game) for game in now]

    def _remember_as_they_were(self, game_ids: set[str]) -> None:
        for game in load_summaries(self.db, game_ids - self.games_before.keys() - self.new_games):
            self.games_before[game.id] = game

    def _score_and_store(
        self, games: Sequence[UnscoredGame], pending: Pending
    ) -> dict[UnscoredGame, Game]:
        """Score and store games, in the order played.

        The order matters, because a game stops waiting once it has the players of the game before.
        """
        untouched = {game.id for game in games} - pending.games
        self._remember_as_they_were(untouched)
        self.new_games |= untouched - self.games_before.keys()
        results = {}
        for game in games:
            if not game.sheets:
                delete_game(self.db, game.id)
                continue
            if game.waiting and (game.id in pending.completed or has_all_sheets(self.db, game)):
                game = replace(game, waiting=False)
            scored = score_game(game)
            scored = replace(scored, accepted=is_as_accepted(self.db, scored))
            store_game(self.db, game, scored)
            results[game] = scored
        return results


def _has_nameless_sheet(game: UnscoredGame) -> bool:
    return not all(sheet.naming.player for sheet in game.photographed)


def _names(game: UnscoredGame) -> dict[str, str]:
    return {sheet.id: sheet.naming.player for sheet in game.sheets}


def apply(step: Step, change: Change[Result]) -> Result:
    """Carry out a change as part of a step. Flags, review keys and routes all end up here.

    If the change is refused, this raises a `KqError`, and the whole step is taken back.
    """
    log.info("Applying %s", change)
    return change.carry_out(step)


@contextmanager
def new_step(
    book: Scorebook,
    continues: int | None = None,
    create: bool = True,
    files: Mapping[str, Source] | None = None,
) -> Iterator[Step]:
    """Begin a step. When the block ends, its games are scored, and it is committed.

    If `continues` is the id of the scorebook's last step, the two are undone as one. Without
    `create`, a missing scorebook is not made. `files` are photos that can be read again in full.
    """
    with book.write(create) as db:
        renew_lessons(db)
        with undo_log.logged(db, continues) as step_id:
            step = Step(db, step_id, files or {}, book.home)
            yield step
            step.update_games()
        if step.description:
            undo_log.describe(db, step.id, *step.description)
        if not step.can_be_undone:
            undo_log.clear(db)
        uploads.erase_unneeded(db)
        for write_file in step.file_writes:  # If one fails, the step is rolled back.
            write_file()
