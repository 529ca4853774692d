"""One player's sheet, with all its photos."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from kq_vision.games.field_position import by_answers
from kq_vision.games.merging import Photos, merge
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.weigh.handwriting import Handwriting


@dataclass(frozen=True)
class Naming:
    """Whose sheet it is, and how that is known."""

    player: str = ""  # nobody, where it is empty
    by: str = "file"  # or "person", or "handwriting"
    suggested: tuple[str, ...] = field(default=(), compare=False)


@lru_cache(maxsize=1024)  # the same result again keeps all that was worked out from it
def _with_hand(evidence: SheetPhoto, hand: Handwriting) -> SheetPhoto:
    return replace(evidence, handwriting=hand)


@dataclass(frozen=True, eq=False, kw_only=True)
class PlayerSheet:
    """One player's sheet, with all its photos. A known total is a sheet with no photo."""

    id: str  # that of its first photo, if it has any
    photos: Photos = ()  # the one that is ranked comes first
    known_total: int | None = None  # what a person typed, for a sheet with no photo
    naming: Naming = Naming()
    game: str = ""  # the id of the kept game that holds the sheet
    pinned: bool = False  # it stays in that game until a person moves it
    handwriting: Handwriting | None = None
    fuse: bool = True  # its photos are evidence for each other

    @cached_property
    def best(self) -> SheetPhoto:
        """The photo that is ranked, with all that is known about the sheet."""
        merged = merge(tuple(map(by_answers, self.photos)), self.fuse)
        return _with_hand(merged, self.handwriting) if self.handwriting else merged
