"""The games that a person is looking at and correcting."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from typing import TypeVar

from kq_vision.actions.reading import best_picture
from kq_vision.actions.step import Change, apply, new_step
from kq_vision.actions.undo import undo
from kq_vision.book.database import Database
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.sheet_rows import games_holding
from kq_vision.book.sightings import load_sightings
from kq_vision.book.verdicts import load_games
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import GoneError, UnreadableError
from kq_vision.photos.photo import Photo
from kq_vision.sheets import ScanResult, Sheet, numbered

Result = TypeVar("Result")


class Selection(ABC):
    """Some games that a review works on: kept ones, or those of a `Scan`.

    The scorebook is read again after each change, so what other programs did meanwhile is never
    overwritten.
    """

    result: ScanResult

    def sheet(self, sheet_id: str) -> Sheet:
        """Find one of the result's sheets. Raises `GoneError` if it is no longer there."""
        for sheet in self.result.sheets:
            if sheet.id == sheet_id:
                return sheet
        raise GoneError("error.gone")

    @abstractmethod
    def photo(self, sheet_id: str) -> tuple[Photo, Sighting]:
        """Open the best picture of a sheet. Raises a `ScanError` if there is none."""

    @abstractmethod
    def read(self, query: Callable[[Database], Result]) -> Result:
        """Look something up in the scorebook."""

    @abstractmethod
    def change(self, *changes: Change[object]) -> int:
        """Apply changes as one step, update the result, and return the step's id."""

    @abstractmethod
    def undo(self, step_id: int) -> None:
        """Take a step back, and update the result."""


class KeptGames(Selection):
    """The kept games that hold some sheets, wherever those sheets are moved."""

    def __init__(self, book: Scorebook, sheet_ids: Collection[str]) -> None:
        self._book = book
        self._sheet_ids = sheet_ids
        self.result = self._load()

    def _load(self) -> ScanResult:
        with self._book.read() as db:
            games = numbered(load_games(db, games_holding(db, self._sheet_ids)))
        return ScanResult([sheet for game in games for sheet in game.sheets], games, [], [])

    def photo(self, sheet_id: str) -> tuple[Photo, Sighting]:
        """Open the best picture of a sheet. Raises a `ScanError` if there is none."""
        with self._book.read() as db:
            for sheet_photo in load_sightings(db, "id", [sheet_id]):
                return best_picture(db, sheet_photo)
        raise UnreadableError("error.no-photo-kept")

    def read(self, query: Callable[[Database], Result]) -> Result:
        """Look something up in the scorebook."""
        with self._book.read() as db:
            return query(db)

    def change(self, *changes: Change[object]) -> int:
        """Apply changes as one step, update the result, and return the step's id."""
        with new_step(self._book) as step:
            for change in changes:
                apply(step, change)
        self.result = self._load()
        return step.id

    def undo(self, step_id: int) -> None:
        """Take a step back, and update the result."""
        undo(self._book, step_id)
        self.result = self._load()
