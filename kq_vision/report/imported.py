"""Say what an import has added, and show both versions of each game that doesn't quite agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kq_vision.book.salvage import LostGame
from kq_vision.errors import KqError
from kq_vision.games.imported_games import Comparison, Result, Results
from kq_vision.report.losses import losses
from kq_vision.words import Words, listing

MAX_LISTED_PLAYERS = 12  # In a message.


class KnownGame(NamedTuple):
    """An imported game that is the same as a kept one, or similar to it."""

    both: Comparison
    label: str  # Of the kept game.
    gained: list[Result]  # The sheets that the kept game gets from the imported one.

    @property
    def differs(self) -> bool:
        """Whether the imported game has a total that the scorebook doesn't take."""
        return not self.both.totals_agree or not set(self.both.only_imported) <= set(self.gained)


@dataclass
class Imported:
    """What an import did with a file's games."""

    ids: set[str]  # Of all games in the file.
    added: list[Results] = field(default_factory=list)
    known: list[KnownGame] = field(default_factory=list)
    similar: list[KnownGame] = field(default_factory=list)  # These were left out.
    remarks: list[KqError] = field(default_factory=list)
    rows: dict[Results, int] = field(default_factory=dict)  # Where each game stands in a list.
    # What couldn't be read from a back-up.
    lost_games: list[LostGame] = field(default_factory=list)
    damaged_tables: set[str] = field(default_factory=set)


def _totals(sheets: Sequence[Result]) -> str:
    totals = (f"{s.player or '?'} {'–' if s.total is None else s.total}" for s in sheets)
    return ", ".join(totals) or "–"


def _both_versions(imported: Imported, game: KnownGame, words: Words) -> Iterator[str]:
    in_file = game.both.imported
    row = imported.rows.get(in_file)
    key = "import.in-row" if row else "import.in-backup"
    yield words(key, row=row, day=in_file.day, totals=_totals(in_file.counted))
    yield words("import.in-book", game=game.label, totals=_totals(game.both.kept.counted))


def import_report(imported: Imported, words: Words, on_page: bool = False) -> list[str]:
    """Word all that an import did. The advice names commands, unless it is shown `on_page`."""
    prefix = "web." if on_page else ""
    lines = []
    if lost := losses(imported.lost_games, imported.damaged_tables, words):
        lines += [words("import.partly-damaged"), *lost]
    for game in imported.known:
        if game.gained:
            lines.append(words("import.gained", game=game.label, totals=_totals(game.gained)))
        if game.differs:
            lines += [words("import.differs"), *_both_versions(imported, game, words)]
            lines.append(words(f"{prefix}import.differs-advice", game=game.label))
    for game in imported.similar:
        lines += [words("import.similar"), *_both_versions(imported, game, words)]
        lines.append(words(f"{prefix}import.similar-advice", id=game.both.imported.id))

    names = [sheet.player for game in imported.added for sheet in game.counted if sheet.player]
    if imported.added:
        players = listing(list(dict.fromkeys(names)), MAX_LISTED_PLAYERS) or "–"
        lines.append(words("import.added", count=len(imported.added), players=players))
    if imported.known or not imported.ids:
        lines.append(words("import.known", count=len(imported.known)))
    if imported.similar:
        lines.append(words("import.left-out", count=len(imported.similar)))
    return lines
