"""A game before it is scored: its sheets, its rules, and any doubts about who took part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from kq_rules import Rules
from kq_rules.standings import name_key
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.sheets import Doubt

MAX_PLAYERS = 10  # in one game
SAME_EVENING = timedelta(hours=6)  # longer than any break between two games of one evening
NEXT_DAY = timedelta(hours=36)  # so long after a game was entered, every late photo has come in


@dataclass(frozen=True, eq=False, kw_only=True)
class UnscoredGame:
    """Everything that a game is scored from."""

    id: str = ""  # empty for a new game
    rules: Rules
    played: datetime | None = None  # by the clock of its photos
    # The offset of that clock from UTC. It matters in the hour when clocks go back.
    zone: timedelta | None = None
    entered: datetime  # when the game came into the scorebook
    recent: bool = True  # it was entered less than `NEXT_DAY` ago, so late photos may still come
    sheets: tuple[PlayerSheet, ...] = ()
    on_page: bool = False  # it was begun on the page
    waiting: bool = False  # more sheets may come
    # The log odds that its sheets share their throws, before their digits are compared. With
    # None, each sheet is scored on its own.
    prior: float | None = 0.0
    # True if the sheets shared their throws when the game was last scored.
    cross_checked: bool = False
    doubts: tuple[Doubt, ...] = ()  # the doubts that arose when its sheets were grouped
    # How many sheets the game would have if each unread photo and each cut-off sheet added one.
    expected: int = 0

    @property
    def photographed(self) -> tuple[PlayerSheet, ...]:
        """The sheets that have photos, which are all but the known totals."""
        return tuple(sheet for sheet in self.sheets if sheet.photos)

    @property
    def known_totals(self) -> tuple[PlayerSheet, ...]:
        """The sheets of which only the total is known."""
        return tuple(sheet for sheet in self.sheets if not sheet.photos)

    @property
    def photos(self) -> list[SheetPhoto]:
        """All photos of all its sheets."""
        return [sheet_photo for sheet in self.sheets for sheet_photo in sheet.photos]

    @property
    def photo_ids(self) -> set[str]:
        """The ids of all photos of all its sheets."""
        return {sheet_photo.id for sheet_photo in self.photos}

    @property
    def closed(self) -> bool:
        """Whether a person said that no sheet is missing."""
        return any("complete" in sheet_photo.answers for sheet_photo in self.photos)

    def absent(self, players: Iterable[str]) -> tuple[str, ...]:
        """List those of the players who have no sheet here, not even a dropped one.

        The list is empty while the game has enough nameless sheets to be theirs.
        """
        present = [name_key(sheet.naming.player) for sheet in self.sheets]
        absent = {name_key(name): name for name in players if name_key(name) not in ("", *present)}
        return tuple(absent.values()) if len(absent) > present.count("") else ()


def has_everyone_of(game: UnscoredGame, last_decided_players: Sequence[str]) -> bool:
    """Tell whether everyone who played the last decided game has a sheet in this game.

    `last_decided_players` has a name for each sheet of that game, which is empty for a sheet
    without a player. A sheet of this game that has no name yet may be anybody's.
    """
    present = [name_key(sheet.naming.player) for sheet in game.sheets if not sheet.dropped]
    absent = {name_key(player) for player in last_decided_players} - {"", *present}
    enough_sheets = len(present) >= len(last_decided_players) > 1
    return enough_sheets and len(absent) <= present.count("")
