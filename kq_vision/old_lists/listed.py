"""The result of reading a list: games with their sheets, and remarks on what was passed over."""

from dataclasses import dataclass, field
from datetime import datetime, time

from kq_rules import Rules
from kq_vision.errors import KqError


@dataclass(frozen=True)
class ListedSheet:
    """One player's result. Only the scanner's own CSV gives more than a name and a total."""

    player: str | None
    total: int | None
    id: str | None = None
    digits: list[int | None] | None = None  # All 36 in reading order, with None for an empty cell.
    uncertain: list[str] = field(default_factory=list)  # The names of cells, such as "C2".


@dataclass(frozen=True)
class ListedGame:
    """One game of a list. Only the scanner's own CSV gives `id`, `decided` and `rules`."""

    played: datetime  # This is midnight if the list gives only the day.
    row: int  # The number of the first row that holds the game, counted from 1.
    sheets: list[ListedSheet]
    worksheet: str = ""
    id: str | None = None
    decided: bool | None = None
    rules: Rules | None = None

    @property
    def timed(self) -> bool:
        """Whether the list gives the time of day."""
        return self.played.time() != time()


@dataclass(frozen=True)
class OldList:
    """A file's games, in the file's order.

    `passed_over` holds remarks for the user. They are `KqError`s only so that they can be worded in
    either language, and are never raised.
    """

    games: list[ListedGame]
    passed_over: list[KqError]
