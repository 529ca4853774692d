"""Which sheets teach a player's hand, and keeping the store in line with that.

A sheet teaches while it has a name that a person gave, or confirmed by keeping its game. So
correcting the name or taking it back unlearns, with no rule of its own.
"""

import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_rules.sheet import CELLS
from kq_rules.standings import name_key
from kq_vision import pipeline
from kq_vision.app.reading import reopen
from kq_vision.arrays import Patches
from kq_vision.digits import network
from kq_vision.errors import KqError
from kq_vision.games.assemble import Settings, assemble
from kq_vision.games.evidence import Evidence
from kq_vision.games.retakes import find_retakes
from kq_vision.networks.hands import hand_model
from kq_vision.sheets import EMPTY, Sheet, digits_by_cell
from kq_vision.store.database import Change, StoreError, write
from kq_vision.store.hands import Learned
from kq_vision.store.stores import Stores
from kq_vision.weigh.hands import NO_LABEL, Lesson, labels_of

MAX_LESSONS = 6  # for each player, the newest: hands change, and more add little
FEWEST_LABELS = 12  # of a sheet's cells; with fewer it is unfinished, or a poor photo
PICTURE_QUALITY = 85  # about 50 KB a sheet
_LABELS = "0123456789."  # the last is at NO_LABEL


def _as_picture(patches: Patches) -> bytes:
    grid = np.vstack([np.hstack(list(row)) for row in np.split(patches, SIZE)])
    return cv2.imencode(".jpg", grid, [cv2.IMWRITE_JPEG_QUALITY, PICTURE_QUALITY])[1].tobytes()


def _as_patches(picture: bytes) -> Patches:
    grid = np.asarray(cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_GRAYSCALE))
    return np.array([cell for row in np.vsplit(grid, SIZE) for cell in np.hsplit(row, SIZE)])


@lru_cache(maxsize=512)
def _lesson(learned: Learned) -> Lesson:
    labels = np.array([NO_LABEL if each == "." else int(each) for each in learned.labels])
    shapes = np.frombuffer(learned.shapes, np.float16).reshape(CELLS, hand_model().means.shape[1])
    return Lesson(learned.sheet, learned.player, labels, shapes)


def _sure_cells(sheet: Sheet, earlier: Sequence[Learned]) -> dict[int, int]:
    """A sheet that is scanned again without its game still teaches what that had settled."""
    sure = {cell: int(d) for old in earlier for cell, d in enumerate(old.labels) if d != "."}
    for cell, (name, digit) in enumerate(digits_by_cell(sheet).items()):
        if name not in sheet.uncertain:
            sure[cell] = EMPTY if digit is None else digit
        elif name in sheet.unreadable or sure.get(cell) not in sheet.options[name]:
            sure.pop(cell, None)
    return sure


def _learned(
    photo: Evidence, sure: Mapping[int, int], player: str, kept: bool, at: float
) -> Learned | None:
    reading = photo.sighting.reading
    labels = labels_of(reading, sure)
    if (labels != NO_LABEL).sum() < FEWEST_LABELS or photo.told("dropped"):
        return None
    with suppress(OSError, OverflowError, ValueError):  # a clock that was far off
        at = min(photo.taken.timestamp(), at) if photo.taken else at
    taught = "".join(_LABELS[label] for label in labels), hand_model().key
    return Learned(photo.id, photo.digest, player, kept, at, *taught, reading.shapes.tobytes())


class Learning:
    def __init__(self, stores: Stores | None) -> None:
        self._stores = stores
        self.forgotten: set[str] = set()  # photos, until that is stored

    def _renewed(self, stores: Stores, learned: Learned) -> Learned:
        """After an update, the new model looks at the picture."""
        picture = stores.hands.picture(learned.sheet)
        shapes = network.read(_as_patches(picture)).shapes
        learned = learned._replace(model=hand_model().key, shapes=shapes.tobytes())
        with suppress(StoreError):  # it is only a cache
            write([stores.hands.put(learned, picture)])
        return learned

    @cached_property
    def stored(self) -> dict[str, Learned]:
        found: dict[str, Learned] = {}
        if stores := self._stores:
            for each in stores.recalled(stores.hands.all):
                try:
                    fresh = each if each.model == hand_model().key else self._renewed(stores, each)
                    _lesson(fresh), name_key(fresh.player), float(fresh.at)
                    found[each.sheet] = fresh
                except (ValueError, TypeError, cv2.error, StoreError):
                    stores.warn(StoreError("store.bad-value", path=stores.home))
        return found

    def wanted(
        self, evidence: Sequence[Evidence], settings: Settings, confirmed: Mapping[str, str]
    ) -> dict[str, Learned]:
        """All that should be known. `confirmed` are the players, by sheet, of games being kept."""
        known = {key: each for key, each in self.stored.items() if each.photo not in self.forgotten}
        # Without shapes, as from Tesseract, a sheet can neither teach nor take back.
        evidence = [each for each in evidence if each.sighting.reading.shapes.any()]
        concerned = confirmed or any(each.told("name") or each.id in known for each in evidence)
        evidence = evidence if concerned else []
        # Scored as if nothing had been learned, so that a hand never teaches its own mistakes.
        scored = {sheet.id: sheet for game in assemble(evidence, settings) for sheet in game.sheets}
        for sheet in find_retakes(evidence, fuse=False):
            best, old = sheet.best, [known.pop(p.id) for p in sheet.all if p.id in known]
            earlier = next((each.player for each in old if each.kept), "")
            given = best.said.get("name")
            at = old[0].at if old else given.at if given else time.time()
            player = best.told("name") or confirmed.get(best.id, earlier)
            if not player:
                continue
            sure = _sure_cells(scored[best.id], old)
            if learned := _learned(best, sure, player, not given, at):
                known[best.id] = learned
        counts, newest = Counter[str](), {}
        for each in sorted(known.values(), key=lambda each: (-each.at, each.sheet)):
            counts[name_key(each.player)] += 1
            if counts[name_key(each.player)] <= MAX_LESSONS:
                newest[each.sheet] = each
        return newest

    def lessons(self, evidence: Sequence[Evidence], settings: Settings) -> list[Lesson]:
        return list(map(_lesson, self.wanted(evidence, settings, {}).values()))

    def changes(
        self, evidence: Mapping[str, Evidence], settings: Settings, confirmed: Mapping[str, str]
    ) -> tuple[list[Change], dict[str, Learned]]:
        """And what is `stored` once they are written."""
        assert self._stores
        wanted, hands = (
            self.wanted(list(evidence.values()), settings, confirmed),
            self._stores.hands,
        )
        changes = hands.erase(self.stored.keys() - wanted.keys())
        for key in [key for key, each in wanted.items() if each != self.stored.get(key)]:
            photo = evidence[key]
            try:
                picture = _as_picture(pipeline.straighten(reopen(photo), photo.sighting.crossings))
            except KqError:  # gone or changed; what was stored of it may be wrong by now
                picture = hands.picture(key)
            if picture:
                changes.append(hands.put(wanted[key], picture))
            else:
                del wanted[key]
        return changes, wanted

    def players(self) -> Collection[str]:
        return [each.player for each in self.stored.values()]
