"""A game before it is scored: its sheets, their players, and what is open about who took part."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from typing import NamedTuple

from kq_rules import Rules
from kq_vision.games.evidence import SheetPhoto
from kq_vision.games.field_place import by_answers
from kq_vision.games.retakes import Photos, merge
from kq_vision.sheets import Doubt
from kq_vision.weigh.handwriting import Handwriting

NEXT_DAY = timedelta(hours=36)  # by then every late photo has come in


@dataclass(frozen=True)
class Naming:
    """Whose sheet it is, and how that is known."""

    player: str = ""  # nobody, where it is empty
    by: str = "file"  # or "person", or "handwriting"
    suggested: tuple[str, ...] = field(default=(), compare=False)


@lru_cache(maxsize=1024)  # the same result again keeps all that was worked out from it
def _with_hand(evidence: SheetPhoto, hand: Handwriting) -> SheetPhoto:
    return replace(evidence, hand=hand)


@dataclass(frozen=True, eq=False)
class PlayerSheet:
    """One sheet of a lineup, with all its photos."""

    photos: Photos
    naming: Naming = Naming()
    game: str = ""  # the kept game that holds it
    placed: bool = False  # only a person moves it
    hand: Handwriting | None = None
    fuse: bool = True  # its photos are evidence for each other

    @property
    def id(self) -> str:
        return self.photos[0].id

    @cached_property
    def best(self) -> SheetPhoto:
        """The photo that is ranked, with all that is known about the sheet."""
        merged = merge(tuple(map(by_answers, self.photos)), self.fuse)
        return _with_hand(merged, self.hand) if self.hand else merged


class KnownTotal(NamedTuple):
    """A sheet without digits."""

    id: str
    player: str
    total: int


@dataclass(frozen=True, eq=False, kw_only=True)
class UnscoredGame:
    """All that a game is scored from."""

    id: str = ""  # nothing for a new game
    rules: Rules
    played: datetime | None = None
    zone: timedelta | None = None  # of that clock, which matters in the hour when clocks go back
    entered: datetime = field(default_factory=datetime.now)  # into the scorebook
    entries: tuple[PlayerSheet, ...] = ()
    totals: tuple[KnownTotal, ...] = ()
    on_page: bool = False  # its sheets come in one by one, so it may wait for more
    prior: float | None = 0.0  # log odds that they share their throws; None leaves each to itself
    cross_checked: bool = False  # when it was last scored, they did
    doubts: tuple[Doubt, ...] = ()  # those that arose when its sheets were matched
    expected: int = 0  # sheets, counting those that an unread or cut-off photo may show

    @property
    def size(self) -> int:
        return len(self.entries) + len(self.totals)

    @property
    def recent(self) -> bool:
        """Whether late photos may still come in."""
        return datetime.now() - self.entered < NEXT_DAY

    @property
    def closed(self) -> bool:
        """Whether a person said that no sheet is missing."""
        return any("complete" in entry.best.answers for entry in self.entries)
