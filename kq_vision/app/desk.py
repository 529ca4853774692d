"""What is on hand, what follows from it, and how a change to it is stored or undone."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from kq_rules.standings import name_key
from kq_vision import pipeline
from kq_vision.app import places
from kq_vision.app.learning import Learning
from kq_vision.app.reading import reopen
from kq_vision.errors import GoneError
from kq_vision.games.assemble import Settings, assemble
from kq_vision.games.evidence import Evidence
from kq_vision.games.grouping import Progress
from kq_vision.imaging.photo import Photo
from kq_vision.imaging.sources import Unread
from kq_vision.sheets import Game, Problem, ScanResult, Sheet
from kq_vision.store.answers import Note
from kq_vision.store.database import Change, StoreError, write
from kq_vision.store.stores import Stores

T = TypeVar("T")


@dataclass
class Action:
    """What one action changed, which is enough to undo it."""

    added: set[Note] = field(default_factory=set)
    erased: set[Note] = field(default_factory=set)
    replaced: dict[str, Evidence | None] = field(default_factory=dict)  # by id, what was on hand
    changes: list[Change] = field(default_factory=list)  # further ones, stored together with it
    corrects: bool = False  # kept games follow it
    keeps: bool = False
    confirms: bool = False  # the names that hands and files gave
    with_rules: bool = False
    taught: set[str] = field(default_factory=set)  # the photos whose hands that taught


class Desk:
    """The scorekeeper without its actions.

    Where an action can't be stored, it raises `StoreError` and has changed nothing. A `lenient` one
    warns in place of that and goes on from memory, unless the action `keeps`. Without `stores`
    nothing is stored.
    """

    def __init__(
        self,
        settings: Settings,
        stores: Stores | None = None,
        engine: str = "network",
        lenient: bool = False,
    ) -> None:
        pipeline.reader_for(engine)  # a missing Tesseract is told once, not for each photo
        self.settings, self._stores, self._engine = settings, stores, engine
        self._lenient = lenient
        self.progress: Progress = lambda share: None  # of sorting the sheets into games
        self._learning = Learning(stores)
        self._held: dict[str, Evidence] = {}  # as read, with nothing said
        self._notes: set[Note] = set()
        self._unread: list[tuple[Unread, int | None]] = []  # with its page
        self._kept: dict[str, str] = {}  # by sighting, its decided game in the scorebook
        self._told: dict[Evidence, Evidence] = {}
        self._games: list[Game] | None = []
        self._result: ScanResult | None = None
        self._action: Action | None = None
        self._lock = threading.RLock()

    # What is on hand

    def _recalled(self, read: Callable[[Stores], list[T]]) -> list[T]:
        stores = self._stores
        return stores.recalled(lambda: read(stores)) if stores else []

    def _evidence(self) -> dict[str, Evidence]:
        notes: dict[str, list[Note]] = {}
        for note in self._notes:
            notes.setdefault(note.photo, []).append(note)
        told = {}
        for held in self._held.values():
            said = places.said_about(held.sighting.crossings, notes.get(held.digest, ()))
            known = self._told.get(held, held)  # kept while it holds, with all that it has cached
            told[held] = known if known.said == said else replace(held, said=said)
        self._told = told
        return {each.id: each for each in told.values()}

    def games_by(self, settings: Settings) -> list[Game]:
        """What the games would be with these settings."""
        with self._lock:
            evidence, unread = list(self._evidence().values()), [file for file, _ in self._unread]
            lessons = self._learning.lessons(evidence, self.settings)
            return assemble(evidence, settings, unread, lessons, self._kept, self.progress)

    def _assembled(self) -> list[Game]:
        if self._games is None:
            self._games = self.games_by(self.settings)
        return self._games

    @property
    def result(self) -> ScanResult:
        """Everything as it stands. It is replaced after an action, and never changed."""
        with self._lock:
            if self._result is None:
                games = self._assembled()
                if self._stores and self._stores.scorebook.exists:
                    from kq_vision.app.keeping import as_kept  # late: many scans do without

                    games = self._recalled(lambda s: as_kept(s.scorebook, games)) or games
                sheets = {sheet.id: sheet for game in games for sheet in game.sheets}
                errors, skipped = (
                    [
                        Problem(f.photo, f.error, page)
                        for f, page in self._unread
                        if f.skipped == kind
                    ]
                    for kind in (False, True)
                )
                self._result = ScanResult([sheets[s] for s in self._held], games, errors, skipped)
            return self._result

    def sheet(self, sheet: str) -> Sheet:
        """Raises `GoneError`, as every method does for a sheet that isn't on hand."""
        for each in self.result.sheets:
            if each.id == sheet:
                return each
        raise GoneError("error.gone")

    def evidence(self, sheet: str) -> Evidence:
        with self._lock:
            return self._evidence()[self.sheet(sheet).id]

    def photo(self, sheet: str) -> Photo:
        """Opened again. Raises a `ScanError` where the file is gone, or is another now."""
        return reopen(self.evidence(sheet))

    def known_players(self) -> list[str]:
        """Each once: those on hand, then those of earlier evenings."""
        here = [sheet.player for sheet in self.result.sheets if not sheet.unnamed]
        names = [*here, *self._recalled(lambda stores: stores.scorebook.players())]
        names += self._learning.players()
        return list({name_key(name): name for name in names}.values())

    # How an action runs

    @contextmanager
    def action(self) -> Iterator[Action]:
        with self._lock:
            if self._action:
                yield self._action
                return
            before = dict(self._held), set(self._notes), list(self._unread), self._games
            self._action = action = Action()
            try:
                yield action
                self._store(action, before[-1] or [])
            except BaseException:
                self._held, self._notes, self._unread, self._games = before
                raise
            finally:
                self._action = self._result = None
                self._learning.forgotten = set()

    def _store(self, action: Action, games_before: Sequence[Game]) -> None:
        if not self._stores:
            return
        answers, changes = self._stores.answers, list(action.changes)
        changes += [*map(answers.erase, action.erased), *map(answers.put, action.added)]
        try:
            if action.keeps or (action.corrects and self._stores.scorebook.exists):
                from kq_vision.app.keeping import changes_to_keep

                games = self._assembled()
                changes += changes_to_keep(
                    self._stores.scorebook,
                    games,
                    self._evidence(),
                    chosen=[game.id for game in games if action.keeps or game not in games_before],
                    only_kept=not action.keeps,
                    rules=self.settings.rules if action.with_rules else None,
                    removed=action.replaced.keys() - self._held.keys(),
                )
            kept = (
                [s for game in self._assembled() for s in game.counted] if action.confirms else []
            )
            confirmed = {sheet.id: sheet.player for sheet in kept if not sheet.unnamed}
            lessons, learned = self._learning.changes(self._evidence(), self.settings, confirmed)
            write([*changes, *lessons])
            action.taught = {
                learned[key].photo for key in learned.keys() - self._learning.stored.keys()
            }
            self._learning.stored = learned
        except StoreError as error:
            if action.keeps or not self._lenient:
                raise
            self._stores.warn(error)

    def _note(self, added: Iterable[Note] = (), erased: Iterable[Note] = ()) -> None:
        with self.action() as action:
            gone, new = set(erased) & self._notes, set(added) - self._notes
            action.erased, action.added = (
                (action.erased | gone) - action.added - new,
                (action.added | new) - action.erased - gone,
            )
            self._notes = (self._notes - gone) | new
            self._games = self._result = None

    def _hold(self, changed: Mapping[str, Evidence | None]) -> None:
        with self.action() as action:
            for key, evidence in changed.items():
                action.replaced.setdefault(key, self._held.get(key))
                if evidence:
                    self._held[key] = evidence
                else:
                    self._held.pop(key, None)
            self._games = self._result = None

    def expect(self, players: tuple[str, ...] | None) -> None:
        """Whom the game waits for; see `Settings`."""
        with self._lock:
            self.settings = replace(self.settings, expected=players)
            self._games = self._result = None

    def undo(self, action: Action) -> None:
        """Takes back that action alone, whatever came after it. Its `changes` are the caller's."""
        with self.action() as undoing:
            self._note(added=action.erased, erased=action.added)
            self._hold(action.replaced)
            undoing.corrects, self._learning.forgotten = True, action.taught
