"""The game on the phone page. Its photos are stored, and read again when the server starts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from kq_rules import Rules
from kq_vision.app.places import lies_at, place_of
from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.errors import KqError
from kq_vision.games.assemble import Settings
from kq_vision.imaging.sources import Source
from kq_vision.sheets import Game
from kq_vision.store.database import write
from kq_vision.store.stores import Stores
from kq_vision.store.uploads import Uploads

MAX_SHEETS = 20  # ten players, each photographed twice


class RefusedError(KqError):
    def __init__(self, status: int, key: str, **values: object) -> None:
        super().__init__(key, **values)
        self.status = status


class Evening:
    def __init__(self, stores: Stores, rules: Rules) -> None:
        self.rules, self._stores = rules, stores
        self.uploads = Uploads(stores.home, stores.warn)
        self.keeper = self._new_keeper()
        for digest in self.uploads.digests():
            (outcome,) = self.keeper.read([self._source(digest)])
            if outcome.error:
                stores.warn(KqError("serve.photo-lost", reason=outcome.error.code))
                write(self.uploads.erase(digest))
                continue
            removed = self.uploads.removed(digest)
            outcome.evidence = [
                each
                for each in outcome.evidence
                if not any(lies_at(each.sighting.crossings, *place) for place in removed)
            ]
            self.keeper.add([outcome])

    def _new_keeper(self) -> Scorekeeper:
        return Scorekeeper(Settings(self.rules, one_game=True), self._stores, keeps=True)

    def _source(self, digest: str) -> Source:
        return Source("", partial(self.uploads.load, digest))

    @property
    def game(self) -> Game:
        empty = Game(
            id="",
            played=None,
            rules=self.rules,
            sheets=[],
            cross_checked=False,
            disagreements=[],
            doubts=[],
        )
        return next(iter(self.keeper.result.games), empty)

    def add(self, data: bytes, name: str, corners: Sequence[float] | None) -> list[str]:
        """The ids of the photo's sheets. The same photo again replaces them, and adds nothing."""
        (outcome,) = self.keeper.read([Source("", lambda: data)], corners)
        if outcome.error:
            raise outcome.error
        source = self._source(outcome.digest)
        outcome.evidence = [replace(each, source=source) for each in outcome.evidence]
        with self.keeper.action() as action:
            added = self.keeper.add([outcome], corners)
            if len(self.keeper.result.sheets) > MAX_SHEETS:
                raise RefusedError(409, "web.full", limit=MAX_SHEETS)
            action.changes += self.uploads.put(outcome.digest, data)
            if name and len(added) == 1:
                self.keeper.name(added[0], name)
        return added

    def remove(self, sheet: str) -> None:
        with self.keeper.action() as action:
            for photo in self.keeper.remove(sheet):
                left = (self.keeper.evidence(each.id) for each in self.keeper.result.sheets)
                if any(each.digest == photo.digest for each in left):
                    place = place_of(photo.sighting.crossings)
                    action.changes.append(self.uploads.remove_at(photo.digest, *place))
                else:
                    action.changes += self.uploads.erase(photo.digest)

    def new_game(self) -> None:
        write([change for each in self.uploads.digests() for change in self.uploads.erase(each)])
        self.keeper = self._new_keeper()
