"""What the edits of one step share, and how their games are scored again at its end."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kq_vision.book import steps
from kq_vision.book.database import Database
from kq_vision.book.lessons import teach
from kq_vision.book.lineups import store_game
from kq_vision.book.matching import Pending, match
from kq_vision.book.sightings import load_sightings
from kq_vision.errors import GoneError
from kq_vision.games.merging import Photos


@dataclass
class Edit:
    """A step that is under way. The functions in `edits` take one, and add to what is pending."""

    db: Database
    step: int = 0
    scanned: Mapping[str, Photos] = field(default_factory=dict)  # by sighting, kept or not
    pending: Pending = field(default_factory=Pending)
    answered: set[str] = field(default_factory=set)  # the sightings whose answers it changed
    new_games: set[str] = field(default_factory=set)

    def describe(self, key: str, **values: object) -> None:
        steps.describe(self.db, self.step, key, **values)

    def photos_of(self, sheet: str) -> Photos:
        """Find all photos of a sheet by the id of any. A known total has none."""
        if sheet in self.scanned:
            return self.scanned[sheet]
        own = self.db.value("SELECT sheet FROM sightings WHERE id = ?", sheet) or sheet
        if not self.db.value("SELECT 1 FROM sheets WHERE id = ?", own):
            raise GoneError("error.gone")
        return tuple(sorted(load_sightings(self.db, "sheet", [own]), key=lambda p: p.id != own))

    def touch(self, game: str) -> None:
        """Have a game scored again, and tonight's games around it matched."""
        self.pending.edited.add(game)
        self.pending.around.add(game)

    def _store(self, pending: Pending) -> set[str]:
        changed = {lineup: game for lineup, game in match(self.db, pending).items() if game}
        for lineup, game in changed.items():
            if not self.db.value("SELECT 1 FROM games WHERE id = ?", game.id):
                self.new_games.add(game.id)
            store_game(self.db, lineup, game)
        for lineup in changed:
            teach(self.db, lineup, kept=True)
        return {lineup.id for lineup in changed if lineup.recent}

    def settle(self) -> None:
        """Match, score and store what is pending."""
        pending, self.pending = self.pending, Pending()
        if pending.photos or pending.edited or pending.around:
            lessons = self.db.rows("SELECT id, player FROM lessons")
            recent = self._store(pending)
            if recent and lessons != self.db.rows("SELECT id, player FROM lessons"):
                self._store(Pending(around=recent, new_lessons=True))
