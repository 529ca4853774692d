"""The one owner of the sheets on hand, and of every action on them."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from kq_vision import pipeline
from kq_vision.app import places
from kq_vision.app.desk import Desk
from kq_vision.app.parsing import clean_name
from kq_vision.app.reading import Job, Outcome, Witness, reopen
from kq_vision.app.workers import read_photos
from kq_vision.errors import GoneError
from kq_vision.games.evidence import Evidence, Saying
from kq_vision.games.retakes import find_retakes
from kq_vision.imaging.patches import corners_of
from kq_vision.imaging.sources import Source, Unread
from kq_vision.sheets import OWN
from kq_vision.store.answers import Note

_PLACEMENTS = ("corners", "field")


class Scorekeeper(Desk):
    """Sheets go by their ids, and any photo of a sheet stands for the sheet.

    Each method that changes something is an action, and `action()` makes one of several.
    """

    def _photos_of(self, sheet: str) -> list[Evidence]:
        evidence = self._evidence()
        if sheet not in evidence:
            raise GoneError("error.gone")
        sheets = find_retakes(list(evidence.values()), self.settings.together)
        ids = ([photo.id for photo in each.all] for each in sheets)
        return [evidence[key] for key in next(each for each in ids if sheet in each)]

    def _say(self, sheet: str, key: int | str, value: object, one_photo: bool = False) -> None:
        """On all of the sheet's photos, so that any of them alone brings it back. None unsays."""
        with self.action() as action:
            photos = [each for each in self._photos_of(sheet) if not one_photo or each.id == sheet]
            latest = max((note.at for note in self._notes), default=0)
            saying = Saying(max(time.time(), latest + 0.001), value)  # clocks are set back
            erased = [
                note
                for photo in photos
                for note in self._notes
                if note.photo == photo.digest
                and places.key_of(note, photo.sighting.crossings) == key
            ]
            added = [places.as_note(photo, key, saying) for photo in photos if value is not None]
            self._note(added, erased)
            action.corrects = True

    # Photos

    def read(
        self,
        sources: Sequence[Source],
        corners: Sequence[float] | None = None,
        forget: bool = False,
        witness: Witness | None = None,
        parallel: bool = False,
    ) -> Iterator[Outcome]:
        """The slow half of `add`, which changes nothing. Give both the same arguments."""
        notes = self._recalled(lambda stores: stores.answers.of_kinds(*_PLACEMENTS))
        job = Job(self._engine, () if forget else notes, corners, witness)
        return read_photos(job, sources) if parallel else map(job, sources)

    def add(
        self,
        outcomes: Iterable[Outcome | Unread],
        corners: Sequence[float] | None = None,
        forget: bool = False,
    ) -> list[str]:
        """The ids of the sheets. A source that is on hand already is replaced."""
        given = list(outcomes)
        read = [each for each in given if isinstance(each, Outcome)]
        digests = {outcome.digest for outcome in read if outcome.digest}
        with self.action() as action:
            self._notes |= set(self._recalled(lambda stores: stores.answers.about(digests)))
            if forget:
                self._notes -= {note for note in self._notes if note.photo in digests}
                action.changes += self._recalled(lambda stores: stores.answers.forget(digests))
                self._learning.forgotten = digests
            if corners and any(outcome.evidence for outcome in read):
                self._unplace(digests)
                value = json.dumps(list(corners))
                self._note(Note(each, 0, 0, "corners", value, time.time()) for each in digests)
                action.corrects = True
            self._unread += filter(None, map(_as_unread, given))
            added = self._take(read)
            self._pass_on()
            for game in self._recalled(lambda stores: stores.scorebook.with_sightings(added)):
                sightings = (each for sheet in game.sheets for each in sheet.photos)
                self._kept |= dict.fromkeys(sightings if game.decided else (), game.id)
        return added

    def _take(self, outcomes: Sequence[Outcome]) -> list[str]:
        again = {(each.source.label, each.digest) for each in outcomes if each.evidence}
        old = [key for key, e in self._held.items() if (e.source.label, e.digest) in again]
        copies = Counter(key.partition("-")[0] for key in self._held if key not in old)
        new: dict[str, Evidence] = {}
        for evidence in (evidence for outcome in outcomes for evidence in outcome.evidence):
            copies[evidence.id] += 1  # the same bytes under two names
            key = evidence.id + f"-{copies[evidence.id]}" * (copies[evidence.id] > 1)
            new[key] = replace(evidence, id=key)
        self._hold(dict.fromkeys(old) | new)
        return list(new)

    def _pass_on(self) -> None:
        """A better photo inherits the answers and the name, so they outlast the poorer one."""
        evidence = self._evidence() if self._notes else {}
        sheets = find_retakes(list(evidence.values()), self.settings.together)
        self._note(
            places.as_note(best, key, best.said[key])
            for best in (sheet.best for sheet in sheets)
            for key in best.said.keys() - evidence[best.id].said.keys() - best.disputed
            if isinstance(key, int) or key == "name"
        )

    def _unplace(self, digests: Iterable[str]) -> None:
        self._note(erased=[n for n in self._notes if n.kind in _PLACEMENTS and n.photo in digests])

    def place(self, sheet: str, corners: Sequence[float] | None, as_given: bool = False) -> None:
        """Read a sheet again from other corners, or with None from where the scanner finds it.

        The corners come in any order, or `as_given` from A1 past F1. The photo's other sheets stay.
        Raises `UsageError` or a `ScanError` where there is no field.
        """
        with self.action() as action:
            old = self.evidence(sheet)
            if corners:
                read = pipeline.reader_for(self._engine)
                (seen,) = pipeline.read_photo(reopen(old), read, corners, as_given=as_given)
                found = [replace(old, said={}, sighting=replace(seen, index=old.sighting.index))]
                value = json.dumps(
                    [*corners] if as_given else corners_of(seen.crossings).ravel().tolist()
                )
                self._say(sheet, "field", None, one_photo=True)
                self._note([places.as_note(found[0], "field", Saying(time.time(), value))])
            else:
                self._unplace([old.digest])
                outcome = Job(self._engine)(old.source)
                if outcome.error:
                    raise outcome.error
                found = outcome.evidence
            self._hold({each.id: each for each in found if each.id in self._held})
            action.corrects = True

    def remove(self, sheet: str) -> list[Evidence]:
        """Off the table and out of its kept game, with all its photos, which are returned."""
        with self.action() as action:
            photos = self._photos_of(sheet)
            self._hold(dict.fromkeys(photo.id for photo in photos))
            action.corrects = True
        return photos

    # What a person says. None takes it back.

    def answer(self, sheet: str, cell: int, value: int | None) -> None:
        """`value` is 0..9 or EMPTY."""
        self._say(sheet, cell, value)

    def name(self, sheet: str, name: str | None) -> None:
        self._say(sheet, "name", None if name is None else clean_name(name))

    def move(self, sheet: str, other: str | None) -> None:
        """Into the game of the sheet `other`, or with OWN into its own. It counts there."""
        with self.action():
            if other and other != OWN:
                own = [photo.id for photo in self._photos_of(sheet)]
                if self._photos_of(other)[0].told("game") in own:  # neither would lead anywhere
                    self._say(other, "game", None)
                other = None if other in own else other
            self._say(sheet, "game", other)
            self.drop(sheet, False)

    def drop(self, sheet: str, dropped: bool = True) -> None:
        self._say(sheet, "dropped", 1 if dropped else None)

    def retake(self, sheet: str, of: str | None) -> None:
        """This photo replaces the sheet `of`; or with OWN, it repeats no other."""
        with self.action():
            other = of if of in (None, OWN) else self.sheet(str(of)).id
            self._say(sheet, "retake", other, one_photo=True)

    def complete(self, sheet: str, complete: bool = True) -> None:
        """No sheet is missing from this sheet's game."""
        with self.action():
            for each in self.result.games[self.sheet(sheet).game].counted:
                self._say(each.id, "complete", 1 if complete else None)

    def restore(self, sheet: str) -> None:
        """Takes back all that was said about where the sheet belongs."""
        with self.action():
            for kind in ("game", "dropped", "complete", "retake"):
                self._say(sheet, kind, None)

    def keep(self, with_rules: bool = False) -> None:
        """Write the games to the scorebook. A kept one keeps its rules, unless `with_rules`."""
        with self.action() as action:
            action.keeps, action.confirms, action.with_rules = True, True, with_rules


def _as_unread(item: Outcome | Unread) -> tuple[Unread, int | None] | None:
    if isinstance(item, Unread):
        return item, None
    error, source = item.error, item.source
    if not error or (source.optional and not error.may_hold_sheet):
        return None
    return Unread(source.label, error, item.time, skipped=source.optional), source.page
