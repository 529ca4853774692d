"""What reading a list gives: games with their sheets, and what was passed over."""

from dataclasses import dataclass, field
from datetime import datetime, time

from kq_rules import Rules
from kq_vision.errors import KqError


@dataclass(frozen=True)
class ListedSheet:
    """One player's result. Only the scanner's own CSV has more than a name and a total."""

    player: str | None
    total: int | None
    id: str | None = None
    digits: list[int | None] | None = None  # 36 in reading order
    uncertain: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ListedGame:
    """One game of a list. Only the scanner's own CSV has its id, verdict and rules."""

    played: datetime  # midnight where only the day is given
    row: int  # its first
    sheets: list[ListedSheet]
    worksheet: str = ""
    id: str | None = None
    decided: bool | None = None
    rules: Rules | None = None

    @property
    def timed(self) -> bool:
        return self.played.time() != time()


@dataclass(frozen=True)
class OldList:
    games: list[ListedGame]  # in the file's order
    passed_over: list[KqError]  # remarks to be told, not raised
