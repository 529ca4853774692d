"""Photos that are being scanned, as they would stand in the scorebook."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from functools import lru_cache
from typing import TypeVar

from kq_vision import pipeline
from kq_vision.book import edits
from kq_vision.book.answers import placements, put_answer, with_answers
from kq_vision.book.database import ANY, Database
from kq_vision.book.editing import Edit
from kq_vision.book.lessons import teach
from kq_vision.book.matching import Pending, games_holding, match
from kq_vision.book.migration import give_picture
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.selection import Change, Selection
from kq_vision.book.sightings import file_name, identify, load_sightings, picture_of, usual_margins
from kq_vision.book.verdicts import load_games
from kq_vision.errors import BegunAnewError, KqError, ScanError, StoreError
from kq_vision.games.answers import Answer, centre_of
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.grouping.same_game import Progress
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.scanned_part import as_scanned, with_copies
from kq_vision.games.sheet_photo import MIGRATED, SheetPhoto
from kq_vision.photos.sources import Source, UnreadFile, paths_without_a_sheet
from kq_vision.reading.job import Job, Observer, Outcome
from kq_vision.reading.workers import read_photos
from kq_vision.sheets import Problem, ScanResult, numbered

T = TypeVar("T")


@lru_cache(maxsize=1024)  # the same result again keeps all that was worked out from it
def _from_file(kept: SheetPhoto, source: Source) -> SheetPhoto:
    return replace(kept, source=source, stored=False)


def _digest(source: Source) -> str:
    """The photo's digest, or nothing where it can't be opened. Reading it will say why."""
    with suppress(ScanError):
        return source.digest()
    return ""


def _identified(
    db: Database, fresh: Sequence[SheetPhoto]
) -> tuple[list[SheetPhoto], list[SheetPhoto]]:
    """Give sightings their ids, and pick those of which the scorebook still lacks a picture."""
    photos = identify(db, fresh)
    pictureless = "SELECT id FROM sightings WHERE id NOT IN (SELECT id FROM pictures) AND id"
    migrated = db.column(f"{pictureless} {ANY}", [photo.id for photo in photos])
    return photos, [photo for photo in photos if photo.id in migrated]


class Scan(Selection):
    """Scanned photos. Until `keep`, only answers, lessons and edits to kept games are stored.

    `engine` and `force_rules` hold for kept photos too. Where the scorebook can't be used, it warns
    and goes on with a copy in memory, and only `keep` fails.
    """

    def __init__(
        self, book: Scorebook, settings: Settings, engine: str = "", force_rules: bool = False
    ) -> None:
        super().__init__(book)
        pipeline.reader_for(engine or "network")  # a missing Tesseract is reported just once
        self._settings, self._engine, self._force_rules = settings, engine, force_rules
        self.progress: Progress = lambda share: None  # of sorting the sheets into games
        self._photos: list[SheetPhoto] = []
        self._unread: list[tuple[UnreadFile, int | None]] = []  # with its page
        self._read_with: dict[str, list[Answer]] = {}  # by digest, where its fields were put
        self._entries: list[PlayerSheet] = []  # the sheets that have a photo which isn't kept
        self._last_step: int | None = None
        self._failure: StoreError | None = None

    def _leniently(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except BegunAnewError:
            return work()
        except StoreError as error:
            self.book.warn(error)
            self.book, self._failure = self.book.in_memory(), error
            return work()

    def _reading(self, work: Callable[[Database], T]) -> T:
        def attempt() -> T:
            with self.book.read() as db:
                return work(db)

        return self._leniently(attempt)

    def _store_each(self, items: Sequence[T], store: Callable[[Database, T], None]) -> None:
        """Store what no person asked for, and so is no step to undo."""

        def attempt() -> None:
            with self.book.write() as db:
                for item in items:
                    store(db, item)

        if items:
            self._leniently(attempt)

    # Reading photos

    def _needs_reading(self, kept: SheetPhoto) -> bool:
        return bool(self._engine) and kept.engine not in (self._engine, MIGRATED)

    def _plan(self, db: Database, job: Job) -> Job | Outcome:
        """Give what the scorebook has of a photo, or else the job that reads it."""
        is_used = db.value("SELECT 1 FROM answers") or db.value("SELECT 1 FROM sightings")
        digest = _digest(job.source) if is_used else ""
        self._read_with[digest] = placements(db, digest)
        kept = load_sightings(db, "photo", [digest])
        usable = [each for each in kept if picture_of(db, each) and not self._needs_reading(each)]
        if usable and len(usable) == kept[0].sheets_in_photo and not (job.corners or job.observer):
            photos = [_from_file(each, job.source) for each in kept]
            return Outcome(job.source, digest, kept[0].time, photos)
        return replace(job, placements=self._read_with[digest])

    def read(
        self,
        sources: Sequence[Source],
        corners: Sequence[float] | None = None,
        observer: Observer | None = None,
        parallel: bool = False,
    ) -> Iterator[Outcome]:
        """Read the photos that the scorebook doesn't have. Give the outcomes to `add`."""

        def plan_all(db: Database) -> list[Job | Outcome]:
            engine, margins = self._engine or "network", usual_margins(db)
            jobs = [Job(each, engine, (), corners, observer, margins) for each in sources]
            return [self._plan(db, job) for job in jobs]

        plans = self._reading(plan_all)
        jobs = [plan for plan in plans if isinstance(plan, Job)]
        outcomes = read_photos(jobs) if parallel else map(Job.run, jobs)
        return (next(outcomes) if isinstance(plan, Job) else plan for plan in plans)

    def add(self, found: Iterable[Outcome | UnreadFile]) -> None:
        """Take in what was read, and the files that gave no photo."""
        fresh: list[SheetPhoto] = []
        photos: list[SheetPhoto] = []
        found = list(found)
        read = [(item.source, bool(item.evidence)) for item in found if isinstance(item, Outcome)]
        found += paths_without_a_sheet(read)
        for item in found:
            if isinstance(item, UnreadFile):
                self._unread.append((item, None))
                continue
            error, source = item.error, item.source
            if error and (error.may_hold_sheet or not source.optional):
                file = UnreadFile(source.label, error, item.time, skipped=source.optional)
                self._unread.append((file, source.page))
            photos += item.evidence
            fresh += [photo for photo in item.evidence if photo.picture]
        known, migrated = self._reading(lambda db: _identified(db, fresh))
        identified = dict(zip(fresh, known, strict=True))
        self._photos += [identified.get(photo, photo) for photo in photos]
        self._result = None
        self._store_each(migrated, give_picture)

    def leave_out_before(self, day: date) -> None:
        """Go on without the games and failed files from before a day. No game is ever cut."""
        early = {photo.id for photo in self._photos if photo.time and photo.time.day < day}
        ids = {photo.id for photo in self._photos}
        games = [ids & {sheet.id for sheet in game.sheets} for game in self.result.games]
        gone = {sheet for game in games if game <= early for sheet in game}
        self._photos = [photo for photo in self._photos if photo.id not in gone]
        self._unread = [(f, page) for f, page in self._unread if not f.time or f.time.day >= day]
        self._result = None

    def _read_again(self, db: Database) -> None:
        """Read the photos again in which a field was put elsewhere, or put back."""
        for photo in {photo.digest: photo for photo in self._photos}.values():
            placed = placements(db, photo.digest)
            if placed != self._read_with.get(photo.digest, []):
                self._read_with[photo.digest] = placed
                outcome = Job(photo.source, self._engine or "network", placed).run()
                new = {each.sighting.index: each for each in outcome.evidence}
                self._photos = [
                    replace(new[old.sighting.index], id=old.id, source=old.source)
                    if old.digest == photo.digest == outcome.digest and old.sighting.index in new
                    else old
                    for old in self._photos
                ]

    # What they show

    def _current(self, db: Database) -> list[SheetPhoto]:
        """The photos, with the scorebook's reading of those that it has."""
        self._read_again(db)
        kept = load_sightings(db, "id", [photo.id for photo in self._photos])
        usable = {each.id: each for each in kept if not self._needs_reading(each)}
        return [_from_file(usable[p.id], p.source) if p.id in usable else p for p in self._photos]

    def _pending(self, db: Database, photos: Sequence[SheetPhoto]) -> Pending:
        """Say what there is to match. That is nothing where all is kept, and no flag differs."""
        settings, ids = self._settings, {photo.id for photo in photos}
        overruled = settings.one_game or not settings.together or self._force_rules
        edited = games_holding(db, ids if overruled else [p.id for p in photos if p.picture])
        return Pending(
            [copies[0] for copies in with_copies(photos).values()],
            settings,
            [file for file, _ in self._unread],
            edited,
            rules=settings.rules if self._force_rules else None,
        )

    def _load(self, db: Database) -> ScanResult:
        photos = self._current(db)
        pending, ids = self._pending(db, photos), {photo.id for photo in photos}
        kept = {game.id: game for game in load_games(db, games_holding(db, ids))}
        new = ids - {sheet.id for game in kept.values() for sheet in game.sheets}
        games, self._entries = list(kept.values()), []
        if new or pending.edited:
            games = []
            for lineup, game in match(db, pending, self.progress).items():
                self._entries += [
                    e for e in lineup.photographed if any(p.id in new for p in e.photos)
                ]
                if (old := kept.get(lineup.id)) and game:
                    games.append(replace(game, kept=True, day=old.day, number=old.number))
                elif shown := game or old:
                    games.append(shown)
        games = numbered(as_scanned(games, photos))
        sheets = {sheet.id: sheet for game in games for sheet in game.sheets}
        copies = {key: iter(own) for key, own in with_copies(photos).items()}
        problems = [(Problem(f.photo, f.error, page), f.skipped) for f, page in self._unread]
        return ScanResult(
            [sheets[next(copies[photo.id]).id] for photo in photos],
            games,
            [problem for problem, skipped in problems if not skipped],
            [problem for problem, skipped in problems if skipped],
        )

    @property
    def result(self) -> ScanResult:
        if self._result is None:
            self._result = self._reading(self._load)
        return self._result

    def _evidence(self, db: Database, sheet: str) -> list[SheetPhoto]:
        copies = with_copies(self._current(db)).values()
        return [replace(each, id=own[0].id) for own in copies for each in own if each.id == sheet]

    # Changes

    def _change(self, make: Change, continues: int | None) -> int:
        with self.book.edit(continues) as edit:
            edit.scanned = {p.id: entry.photos for entry in self._entries for p in entry.photos}
            make(edit)
            # To call a photo the retake of a kept sheet is an edit to that sheet's game.
            edit.pending.photos = [
                photo
                for photo in with_answers(edit.db, self._photos)
                if photo.id in edit.answered & edit.scanned.keys()
                and games_holding(edit.db, [photo.answer("retake")])
            ]
            edit.settle()
            if answered := edit.answered & edit.scanned.keys():
                for lineup in match(edit.db, self._pending(edit.db, self._current(edit.db))):
                    if any(entry.id in answered for entry in lineup.photographed):
                        teach(edit.db, lineup, kept=False)
        return edit.step

    def change(self, make: Change, continues: bool = False) -> int:
        """Make edits as one step, and return its id. It `continues` this scan's last, if asked."""
        _ = self.result  # which finds the photos of each sheet
        step = self._leniently(lambda: self._change(make, self._last_step if continues else None))
        self._result, self._last_step = None, step
        return step

    def pass_answers_on(self) -> None:
        """Let a better photo inherit its sheet's cells and name, so they outlast the poorer one."""
        _ = self.result
        inherited = [
            answer._replace(photo=entry.best.digest, x=x, y=y)
            for entry in self._entries
            for topic, answer in entry.best.answers.items()
            if topic not in entry.photos[0].answers and topic not in entry.best.disputed
            if answer.kind in ("cell", "name") and not entry.game
            for x, y in [centre_of(entry.best.sighting.crossings, topic)]
        ]
        self._store_each(inherited, put_answer)

    def remember_corners(self, corners: Sequence[float]) -> None:
        """Store the corners with which the one photo was read."""

        def make(edit: Edit) -> None:
            for photo in self._photos:
                edits.set_corners(edit, photo, corners)
                self._read_with[photo.digest] = placements(edit.db, photo.digest)

        if self._photos:
            self._last_step = self._leniently(lambda: self._change(make, self._last_step))

    def forget(self, sources: Sequence[Source]) -> None:
        """Erase what was said about photos and learned from them. A kept sheet's answers stay."""
        digests = [_digest(source) for source in sources]
        kept = self._reading(
            lambda db: db.column(f"SELECT photo FROM sightings WHERE photo {ANY}", digests)
        )
        tables = {"lessons": digests, "answers": list(set(digests) - set(kept))}

        def make(edit: Edit) -> None:
            edit.describe("step.forget")
            for table, photos in tables.items():
                edit.db.run(f"DELETE FROM {table} WHERE photo {ANY}", photos)

        def holds_any(db: Database) -> bool:
            return any(
                db.value(f"SELECT 1 FROM {t} WHERE photo {ANY}", p) for t, p in tables.items()
            )

        if self._reading(holds_any):
            self.change(make)
        if kept:
            self.book.warn(KqError("book.forget-kept"))

    def keep(self, continues: bool = True) -> None:
        """Write the games to the scorebook, or bring them up to date there."""
        if self._failure:
            raise self._failure
        nameless = {sheet.id for sheet in self.result.sheets if sheet.unnamed}
        with self.book.edit(self._last_step if continues else None) as edit:
            edit.describe("step.keep")
            photos = self._current(edit.db)
            edit.pending = self._pending(edit.db, photos)
            files = dict(edit.db.rows(f"SELECT id, file FROM sightings WHERE id {ANY}", nameless))
            renamed = [p.id for p in photos if p.id in nameless and files.get(p.id) != file_name(p)]
            edit.pending.edited |= games_holding(edit.db, renamed)  # its new name may be a player's
        # What the flags asked for is in the scorebook now.
        self._settings, self._force_rules = Settings(self._settings.rules, datetime.now()), False
        self._result = None
