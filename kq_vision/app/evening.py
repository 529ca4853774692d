"""An evening on the phone page: one game after another, each on a scorekeeper of its own.

Every change is a step, which is stored whole or not at all, and can be undone. Phones look at the
scene that the last step left, so they never wait for one that is under way.
"""

import hashlib
import secrets
import threading
from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from kq_rules import Rules
from kq_rules.standings import Standing
from kq_vision.app import rounds
from kq_vision.app.book import book_standings
from kq_vision.app.desk import Action
from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.app.sent_files import (
    MAX_SHEETS,
    StoredFile,
    as_outcomes,
    file_of,
    read_file,
    read_stored,
)
from kq_vision.errors import KqError
from kq_vision.games.assemble import Settings
from kq_vision.games.evidence import Evidence
from kq_vision.sheets import Game
from kq_vision.store.database import StoreError
from kq_vision.store.scorebook import KeptGame
from kq_vision.store.stores import Stores
from kq_vision.store.uploads import Record, Uploads

MAX_STEPS = 50  # that can be undone; all players' answers of one game


class ConflictError(KqError):
    """The action doesn't fit the game as it now stands."""


@dataclass(frozen=True)
class Scene:
    key: str  # ties an action to this game
    game: Game
    upcoming: list[str]  # its sheets that look like the next game's
    earlier: list[KeptGame]  # of this evening
    standings: list[Standing]  # of those, and of this game once it is decided
    numbers: Mapping[str, int]  # of all their sheets
    players: list[str]  # known ones, the latest first
    way_back: str | None  # the step that ended the game before, while it can be undone


@dataclass
class Step:
    keeper: Scorekeeper
    action: Action
    record: Record  # as the step leaves it
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    files: dict[str, bytes] = field(default_factory=dict)  # those it erased, for an undo
    ended: tuple[Record, list[Evidence]] | None = None  # the game that it ended, as it was
    added: list[str] = field(default_factory=list)
    problems: list[KqError] = field(default_factory=list)  # with other pages of an added file


def _on_hand(keeper: Scorekeeper) -> list[Evidence]:
    return [keeper.evidence(sheet.id) for sheet in keeper.result.sheets]


class Evening:
    """Where a method takes `game`, that is the key of the scene which the person saw."""

    scene: Scene

    def __init__(self, stores: Stores, rules: Rules) -> None:
        self.rules, self.stores = rules, stores
        self.uploads = Uploads(stores.home, stores.warn)
        self._lock, self._steps = threading.RLock(), list[Step]()
        self._unstored: dict[str, bytes] = {}  # the files that the step under way is to store
        evidence = list(read_stored(self._keeper_with([]), self.uploads, self._load, stores.warn))
        self._begin(self.uploads.record() or Record(), evidence)

    def _load(self, digest: str) -> bytes:
        return self._unstored.get(digest) or self.uploads.load(digest)

    def _keeper_with(self, evidence: Sequence[Evidence]) -> Scorekeeper:
        """Lenient only towards what `add` stores: a step keeps, and so it raises."""
        keeper = Scorekeeper(Settings(self.rules, one_game=True), self.stores, lenient=True)
        keeper.add(as_outcomes(evidence))
        return keeper

    def _begin(self, record: Record, evidence: Sequence[Evidence]) -> None:
        """What can't be stored now is stored with the next step."""
        self.keeper, self._record = self._keeper_with(evidence), record
        try:
            with self._step():
                pass
        except StoreError as error:
            self.stores.warn(error)
            self._record = rounds.with_arrivals(record, self.keeper.result.sheets)
            self._show(self._weigh(self.keeper, self._record))

    # How a step runs

    def _kept(self, games: Sequence[Collection[str]]) -> list[KeptGame]:
        """Each is given by its sightings."""
        book = self.stores.scorebook
        found = self.stores.recalled(lambda: [g for ids in games for g in book.with_sightings(ids)])
        return list({game.id: game for game in found}.values())

    def _weigh(self, keeper: Scorekeeper, record: Record) -> list[str]:
        """Tells the keeper whom to wait for, and returns the upcoming sheets."""
        upcoming = rounds.upcoming_sheets(keeper, record.arrivals)
        before = next(iter(self._kept(record.ended[-1:])), None)
        rounds.await_players(keeper, before, bool(rounds.ended_tonight(record)), upcoming)
        return upcoming

    def _store(self, step: Step, record: Record, evidence: Sequence[Evidence]) -> None:
        """The photos on disk are always just those of the game on the page."""
        stored, needed = self.uploads.digests(), dict.fromkeys(map(file_of, evidence))
        at_hand = ChainMap(step.files, *(each.files for each in self._steps))
        self._unstored = {
            key: at_hand[key] for key in needed if key not in stored and key in at_hand
        }
        step.action.changes += [
            *(self.uploads.erase(each) for each in stored if each not in needed),
            *(self.uploads.put(*each) for each in self._unstored.items()),
            *self.uploads.put_record(record),
        ]
        step.files = {each: self.uploads.load(each) for each in stored if each not in needed}

    def _show(self, upcoming: list[str]) -> None:
        nobody = Game(
            id="",
            played=None,
            rules=self.rules,
            sheets=[],
            cross_checked=False,
            disagreements=[],
            doubts=[],
        )
        game, record = next(iter(self.keeper.result.games), nobody), self._record
        ended = rounds.ended_tonight(record)
        counting = self._kept([*ended, record.on_hand if game.decided else ()])
        self.scene = Scene(
            key=record.key,
            game=game,
            upcoming=upcoming,
            earlier=[each for each in counting if each.id != game.id],
            standings=book_standings(counting),
            numbers={key: number for key, (number, _) in ChainMap(record.arrivals, *ended).items()},
            players=self.keeper.known_players(),
            way_back=next((step.id for step in self._steps if step.ended), None),
        )

    @contextmanager
    def _step(self, keeper: Scorekeeper | None = None) -> Iterator[Step]:
        keeper = keeper or self.keeper
        with keeper.action() as action:
            step, action.keeps = Step(keeper, action, self._record), True
            yield step
            record = rounds.with_arrivals(step.record, keeper.result.sheets)
            upcoming = self._weigh(keeper, record)
            self._store(step, record, _on_hand(keeper))
        self.keeper, self._record, self._unstored = keeper, record, {}
        self._show(upcoming)

    def _check(self, game: str | None) -> None:
        if game and game != self._record.key:
            raise ConflictError("web.other-game")

    @contextmanager
    def step(self, game: str | None = None) -> Iterator[Step]:
        """For any actions on `step.keeper`."""
        with self._lock:
            self._check(game)
            with self._step() as step:
                yield step
            self._steps = [*self._steps, step][-MAX_STEPS:]

    # Steps that the scorekeeper doesn't know

    def add(
        self,
        data: bytes,
        name: str = "",
        corners: Sequence[float] | None = None,
        replaces: str | None = None,
        game: str | None = None,
    ) -> Step:
        """The same file again adds nothing. `name` and `replaces` are for a file of one sheet."""
        self._check(game)
        file = StoredFile(self._load, hashlib.sha256(data).hexdigest())
        evidence, problems = read_file(self.keeper, data, file, corners)
        with self.step(game) as step:
            keeper, step.files[file.digest], step.problems = step.keeper, data, problems
            before = {sheet.id for sheet in keeper.result.sheets}
            step.added = keeper.add(as_outcomes(evidence), corners)
            if len(keeper.result.sheets) > MAX_SHEETS:
                raise ConflictError("web.full", limit=MAX_SHEETS)
            if len(step.added) == 1:
                new = keeper.sheet(step.added[0])
                repeated = any(new.id == each.duplicate_of for each in keeper.result.sheets)
                # A photo that plainly shows a sheet on hand is that sheet, whatever was meant.
                if replaces and not (repeated or new.duplicate_of or new.id in before):
                    keeper.retake(new.id, replaces)
                if name and keeper.sheet(new.id).named_by != "person":
                    keeper.name(new.id, name)
        return step

    def complete(self, game: str | None = None) -> Step:
        """That's everyone."""
        with self.step(game) as step:
            if self.scene.upcoming:
                raise ConflictError("web.two-games")
            for sheet in self.scene.game.counted[:1]:
                step.keeper.complete(sheet.id)
        return step

    def join(self, game: str | None = None) -> Step:
        """The upcoming sheets are from this game after all."""
        with self.step(game) as step:
            upcoming = self.scene.upcoming
            others = [sheet.id for sheet in self.scene.game.counted if sheet.id not in upcoming]
            for sheet in upcoming:
                step.keeper.move(sheet, min(others, key=self._record.arrivals.__getitem__))
        return step

    def next_game(self, carried: Sequence[str] = (), game: str | None = None) -> Step | None:
        """Ends the game. The next begins with the `carried` sheets. None where there was none."""
        with self._lock:
            self._check(game)
            while self.scene.upcoming and not carried:  # two games never go into the book as one
                self._end(self.scene.upcoming)
            return self._end(carried) if self.scene.game.sheets else None

    def _end(self, carried: Sequence[str]) -> Step:
        keeper, old = self.keeper, self._record
        with keeper.action() as action:
            step = Step(keeper, action, old, ended=(old, _on_hand(keeper)))
            moved = []
            for sheet in dict.fromkeys(carried):
                keeper.complete(sheet, False)
                moved += keeper.remove(sheet)
            for each in keeper.result.sheets[:1]:
                keeper.complete(each.id)
            keeper.keep()
            left = {sheet.id: old.arrivals[sheet.id] for sheet in keeper.result.sheets}
            ended = [*rounds.ended_tonight(old), left] if left else old.ended
            step.record = Record(on_hand=[each.id for each in moved], ended=ended)
            self._store(step, step.record, moved)
        self._steps = [step]
        self._begin(step.record, moved)
        return step

    def undo(self, step: str) -> None:
        """Sheets that were sent since a game ended stay on the page when it comes back."""
        with self._lock:
            old = next((each for each in self._steps if each.id == step), None)
            if not old:
                raise ConflictError("web.no-undo")
            if not old.ended:
                with self.step() as undoing:
                    undoing.keeper.undo(old.action)
                self._steps.remove(old)
                return
            record, evidence = old.ended
            both = {each.id: each for each in (*evidence, *_on_hand(self.keeper))}
            with self._step(self._keeper_with(list(both.values()))) as undoing:
                undoing.keeper.undo(replace(old.action, replaced={}))
                undoing.record = record
            self._steps, self.scene = [], replace(self.scene, way_back=None)
