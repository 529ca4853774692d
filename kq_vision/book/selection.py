"""Some kept games that a person looks at and corrects."""

from collections.abc import Callable, Collection

from kq_vision.book.database import ANY, Database
from kq_vision.book.editing import Edit
from kq_vision.book.matching import games_holding
from kq_vision.book.players import recent_players
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.sightings import load_sightings
from kq_vision.book.uploads import photo_of
from kq_vision.book.verdicts import load_games
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import GoneError, UnreadableError
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.photos.photo import Photo
from kq_vision.sheets import ScanResult, Sheet, numbered

Change = Callable[[Edit], object]


class Selection:
    """The games that hold some sheets, wherever those are moved.

    The scorebook is read again after each change, so what other programs did is never undone.
    """

    def __init__(self, book: Scorebook, sheets: Collection[str] = ()) -> None:
        self.book, self._sheets = book, sheets
        self._result: ScanResult | None = None

    def _load(self, db: Database) -> ScanResult:
        games = games_holding(db, self._sheets)
        games.update(db.column(f"SELECT game FROM sheets WHERE id {ANY}", self._sheets))
        found = numbered(load_games(db, games))
        return ScanResult([sheet for game in found for sheet in game.sheets], found, [], [])

    @property
    def result(self) -> ScanResult:
        if self._result is None:
            with self.book.read() as db:
                self._result = self._load(db)
        return self._result

    def sheet(self, sheet: str) -> Sheet:
        for each in self.result.sheets:
            if each.id == sheet:
                return each
        raise GoneError("error.gone")

    def _evidence(self, db: Database, sheet: str) -> list[SheetPhoto]:
        return load_sightings(db, "id", [sheet])

    def photo(self, sheet: str) -> tuple[Photo, Sighting]:
        """Open the best picture of a sheet. Raises a `ScanError` where there is none."""
        with self.book.read() as db:
            for evidence in self._evidence(db, sheet):
                return photo_of(db, evidence)
        raise UnreadableError("error.no-photo-kept")

    def known_players(self) -> list[str]:
        with self.book.read() as db:
            return recent_players(db)

    def change(self, make: Change) -> int:
        """Make edits as one step, and return its id."""
        self._result = None
        with self.book.edit() as edit:
            make(edit)
        return edit.step

    def undo(self, step: int) -> None:
        self._result = None
        self.book.undo(step)
