"""One player's sheet, with all its photos."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from kq_vision.games.merging import Photos, merge
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.weigh.handwriting import Handwriting


@dataclass(frozen=True)
class Naming:
    """Whose sheet it is, and how that is known."""

    player: str = ""  # empty if the sheet has no player yet
    by: str = "file"  # or "person", or "handwriting"
    # Known players in whose handwriting the sheet may be, the likeliest first.
    suggested: tuple[str, ...] = field(default=(), compare=False)


# A sheet is copied several times on its way into a game, and again after each answer. Returning the
# same object each time keeps its cached chances, which halves the time that an answer takes.
@lru_cache(maxsize=1024)
def _in_handwriting(sheet_photo: SheetPhoto, handwriting: Handwriting) -> SheetPhoto:
    return replace(sheet_photo, handwriting=handwriting)


@dataclass(frozen=True, eq=False, kw_only=True)
class PlayerSheet:
    """One player's sheet, with all its photos. A known total is a sheet with no photo."""

    id: str  # the id of its first photo, if it has photos
    photos: Photos = ()  # The best photo comes first.
    known_total: int | None = None  # what a person typed, for a sheet with no photo
    naming: Naming = Naming()
    # The player's name that its file's name gives, and the one that its folder's name gives. Each
    # is empty if it is no player's name. A counter, as in "Oma 2", hasn't been taken off yet.
    file_name: str = ""
    folder_name: str = ""
    game: str = ""  # the id of the kept game that holds the sheet
    pinned: bool = False  # it stays in that game until a person moves it
    handwriting: Handwriting | None = None  # The known handwriting in which it is written.
    check_digits: bool = False  # its player is new, and a person is to check their digits on it
    fuse: bool = True  # True if its photos may improve each other's reading.

    @cached_property
    def best(self) -> SheetPhoto:
        """The sheet's best photo, with its handwriting and with what its other photos add.

        A known total has no such photo.
        """
        merged = merge(self.photos, self.fuse)
        return _in_handwriting(merged, self.handwriting) if self.handwriting else merged

    @property
    def dropped(self) -> bool:
        """Whether a person said that the sheet is to be left out of the ranking."""
        return any(sheet_photo.dropped for sheet_photo in self.photos)

    @property
    def photo_ids(self) -> frozenset[str]:
        """The ids of its photos."""
        return frozenset(sheet_photo.id for sheet_photo in self.photos)
