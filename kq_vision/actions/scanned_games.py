"""The games in some scanned photos, which a person can correct and then keep.

A scan that isn't kept runs the same code as one that is. Its photos are added to the scorebook in
a trial, which is a transaction that is rolled back. Only the person's answers and the lessons from
them are committed. No transaction is open while the person is being asked.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import NamedTuple

from kq_vision.actions.changes import AddPhotos, SetGuest
from kq_vision.actions.learning import learn_from_games
from kq_vision.actions.photo_job import Job
from kq_vision.actions.reading import DEFAULT_ENGINE, best_picture, suits_engine, with_source
from kq_vision.actions.regrouping import Pending, no_progress, regroup
from kq_vision.actions.scan_book import ScanBook
from kq_vision.actions.selection import Result, Selection
from kq_vision.actions.step import Change, Step, apply, new_step
from kq_vision.actions.undo import undo
from kq_vision.book.answers import field_positions, put_answer
from kq_vision.book.database import Database
from kq_vision.book.lessons import load_lessons
from kq_vision.book.sheet_rows import games_holding
from kq_vision.book.sightings import load_sightings, usual_margins
from kq_vision.book.verdicts import load_games, load_summaries
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import KqError, UnreadableError
from kq_vision.games.answers import Answer, centre_of
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.grouping.same_game import Progress
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.scanned_part import as_scanned, with_copies
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.photos.photo import Photo
from kq_vision.photos.sources import UnreadFile
from kq_vision.sheets import (
    Game,
    GameSummary,
    Problem,
    ScanResult,
    numbered,
)


class UnreadPage(NamedTuple):
    """A file, or one page of it, that gave no sheet."""

    file: UnreadFile
    page: int | None


class Scan(Selection):
    """Scanned photos, with the games that they make. `actions.scan.scan_photos` returns one."""

    def __init__(
        self,
        book: ScanBook,
        photos: Sequence[SheetPhoto],
        unread: Sequence[UnreadPage],
        settings: Settings,
        force_rules: bool = False,
        engine: str = "",
        progress: Progress = no_progress,
    ) -> None:
        self._book = book
        self._photos = list(photos)
        self._unread = list(unread)
        self._settings = settings
        self._force_rules = force_rules
        self._engine = engine
        self.stage_failures: list[KqError] = []  # Why any pictures for --debug couldn't be saved.
        self._new_sheets: list[PlayerSheet] = []  # The result's sheets that aren't kept.
        # Where each photo's fields were said to lie when it was read, keyed by its digest.
        self._positions = book.read(
            lambda db: {photo.digest: field_positions(db, photo.digest) for photo in photos}
        )
        self._usual_margins = book.read(usual_margins)  # As they were when the photos were read.
        self.result = book.trial(lambda db: self._add_and_load(db, progress))

    # The result

    def _load(self) -> ScanResult:
        return self._book.trial(self._add_and_load)

    def _add_and_load(self, db: Database, progress: Progress = no_progress) -> ScanResult:
        """Add the photos to a scorebook that is on trial, and load their games from it."""
        photos = self._current_photos(db)
        kept = load_summaries(db, games_holding(db, [photo.id for photo in photos]))
        trial = Step(db, is_trial=True)
        added = apply(trial, replace(self._adding(photos), progress=progress))
        self._new_sheets = [
            sheet for game in added for sheet in game.photographed if not sheet.game
        ]

        # In the trial every game looks kept, and new games may have shifted the numbers within a
        # day. So give each game the day and number that it has outside the trial.
        before = trial.games_before | {game.id: game for game in kept}
        loaded = {game.id: game for game in load_games(db, [game.id for game in added])}
        games = [_labelled_as(loaded[game.id], before.get(game.id)) for game in added]
        return _as_result(games, photos, self._unread)

    def _adding(self, photos: Sequence[SheetPhoto]) -> AddPhotos:
        """Make the change that adds the photos. Of several copies of a file, one is enough."""
        first_copies = [copies[0] for copies in with_copies(photos).values()]
        unread_files = [unread.file for unread in self._unread]
        settings = replace(self._settings, now=datetime.now())
        return AddPhotos(first_copies, settings, unread_files, self._force_rules)

    def _current_photos(self, db: Database) -> list[SheetPhoto]:
        """Return the photos as they are read now. A kept one has the scorebook's reading."""
        for photo in {photo.digest: photo for photo in self._photos}.values():
            positions = field_positions(db, photo.digest)
            if positions != self._positions[photo.digest]:
                self._read_again(photo, positions)
        kept = load_sightings(db, "id", [photo.id for photo in self._photos])
        usable = {photo.id: photo for photo in kept if suits_engine(photo, self._engine)}
        return [
            with_source(usable[photo.id], photo.source) if photo.id in usable else photo
            for photo in self._photos
        ]

    def _read_again(self, photo: SheetPhoto, positions: list[Answer]) -> None:
        """Read a photo again, because a person has moved one of its fields or has undone that."""
        self._positions[photo.digest] = positions
        engine = self._engine or DEFAULT_ENGINE
        outcome = Job(photo.source, engine, positions, usual_margins=self._usual_margins).run()
        if outcome.digest != photo.digest:  # The file is gone or was replaced.
            return
        read = {new.sighting.index: new for new in outcome.sheet_photos}
        for number, old in enumerate(self._photos):
            if old.digest == photo.digest and old.sighting.index in read:
                self._photos[number] = replace(
                    read[old.sighting.index], id=old.id, source=old.source
                )

    def photo(self, sheet_id: str) -> tuple[Photo, Sighting]:
        """Open the best picture of a sheet. Raises a `ScanError` if there is none."""

        def find(db: Database) -> tuple[Photo, Sighting]:
            for first_id, copies in with_copies(self._current_photos(db)).items():
                for copy in copies:
                    if copy.id == sheet_id:
                        return best_picture(db, replace(copy, id=first_id), copy.source)
            raise UnreadableError("error.no-photo-kept")

        return self._book.read(find)

    def read(self, query: Callable[[Database], Result]) -> Result:
        """Look something up in the scorebook."""
        return self._book.read(query)

    def is_kept(self) -> bool:
        """Tell whether all the scanned photos are in the scorebook."""
        return self.read(lambda db: all(games_holding(db, [photo.id]) for photo in self._photos))

    def leave_out_before(self, day: date) -> None:
        """Go on without the games and the unread files from before a day. No game is cut in two."""
        early = {photo.id for photo in self._photos if photo.time and photo.time.day < day}
        scanned = {photo.id for photo in self._photos}
        for game in self.result.games:
            photo_ids = scanned & {sheet.id for sheet in game.sheets}
            if photo_ids <= early:
                self._photos = [photo for photo in self._photos if photo.id not in photo_ids]
        self._unread = [u for u in self._unread if not u.file.time or u.file.time.day >= day]
        self.result = self._load()

    # Changes

    def change(self, *changes: Change[object], continues: bool = False) -> int:
        """Apply changes as one step, update the result, and return the step's id.

        If the step `continues` this scan's last one, the two are undone together.
        """
        files = {photo.digest: photo.source for photo in self._photos}
        step_id = self._book.step(lambda step: self._change(step, changes), continues, files)
        self.result = self._load()
        return step_id

    def _change(self, step: Step, changes: Sequence[Change[object]]) -> None:
        """Apply the changes in a trial, and then write only their answers in the real step.

        A change needs its sheet to be in the scorebook, so the trial first adds all scanned photos.
        """
        photos = self._current_photos(step.db)
        trial = Step(step.db, files=step.files, is_trial=True)
        with step.db.rolled_back():
            apply(trial, self._adding(photos))
            for change in changes:
                apply(trial, change)
        step.repeat_answers(trial)
        for change in changes:
            if isinstance(change, SetGuest):  # This is said of a player, and is no photo's answer.
                apply(step, change)

        # To call a new photo the retake of a kept sheet is a change to that sheet, so it is kept.
        retakes = {
            photo.id
            for given in trial.answers
            if given.topic == "retake" and games_holding(step.db, [str(given.value)])
            for photo in given.photos
        }
        step.pending.photos = [photo for photo in photos if photo.id in retakes]
        step.update_games()
        self._learn(step.db, {photo.id for given in trial.answers for photo in given.photos})

    def _learn(self, db: Database, answered_ids: set[str]) -> None:
        """Learn from the answers on sheets that aren't kept. Kept ones have given their lessons."""
        if all(games_holding(db, [photo_id]) for photo_id in answered_ids):
            return
        adding = self._adding(self._current_photos(db))
        lessons = load_lessons(db)
        games = regroup(db, Pending(adding.photos, adding.settings), lessons).games
        answered = dict.fromkeys(game for game in games if game.photo_ids & answered_ids)
        learn_from_games(db, answered, lessons, kept=False)

    def undo(self, step_id: int) -> None:
        """Take a step back, and update the result."""
        undo(self._book.book, step_id)
        self.result = self._load()

    def pass_answers_on(self) -> None:
        """Copy the answers about cells and names from each new sheet's other photos to its best.

        The person can then delete the files of the poorer photos without losing an answer.
        """
        inherited = []
        for sheet in self._new_sheets:
            for topic, answer in sheet.best.answers.items():
                is_new = topic not in sheet.photos[0].answers and topic not in sheet.best.disputed
                if is_new and answer.kind in ("cell", "name"):
                    x, y = centre_of(sheet.best.sighting.crossings, topic)
                    inherited.append(answer._replace(photo=sheet.best.digest, x=x, y=y))

        def store(db: Database) -> None:
            for answer in inherited:
                put_answer(db, answer)

        if inherited:
            self._book.write(store)

    def keep(self, continues: bool = True) -> None:
        """Add the photos to the scorebook for good. Raises `StoreError` if it can't be written.

        If the step `continues` this scan's last one, the two are undone together.
        """
        if self._book.failure:
            raise self._book.failure
        with new_step(self._book.book, self._book.last_step if continues else None) as step:
            apply(step, self._adding(self._current_photos(step.db)))
        # What the options asked for is in the scorebook now, and need not be applied again.
        self._settings = Settings(self._settings.rules, datetime.now())
        self._force_rules = False
        self.result = self._load()


def _labelled_as(game: Game, kept: GameSummary | None) -> Game:
    """Give a game the day and number that it really has in the scorebook, or none."""
    if kept:
        return replace(game, day=kept.day, number=kept.number)
    return replace(game, kept=False, day=None, number=0)


def _as_result(
    games: Sequence[Game], photos: Sequence[SheetPhoto], unread: Sequence[UnreadPage]
) -> ScanResult:
    """Make the scan's result. It has only the sheets that the photos show, in the photos' order."""
    games = numbered(as_scanned(games, photos))
    sheets = {sheet.id: sheet for game in games for sheet in game.sheets}
    copies = {first_id: iter(same) for first_id, same in with_copies(photos).items()}
    errors: list[Problem] = []
    skipped: list[Problem] = []
    for file, page in unread:
        (skipped if file.skipped else errors).append(Problem(file.photo, file.error, page))
    in_order = [sheets[next(copies[photo.id]).id] for photo in photos]
    return ScanResult(in_order, games, errors, skipped)
