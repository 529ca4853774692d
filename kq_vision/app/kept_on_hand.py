"""Which of the scorebook's sheets are on hand: by a photo, or else by their digits."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from kq_vision.app.kept_sheets import from_hand, merged, twins
from kq_vision.games.evidence import Evidence
from kq_vision.sheets import OWN, Game
from kq_vision.store.scorebook import KeptGame, KeptSheet, Scorebook


@dataclass(eq=False)
class OnHand:
    seen: KeptSheet  # from the photos on hand alone
    sheet: KeptSheet  # together with what is kept
    evidence: Evidence
    # In the scorebook; several, where one sheet was taken for several.
    selves: list[tuple[KeptSheet, KeptGame]] = field(default_factory=list)

    @property
    def home(self) -> KeptGame | None:
        return self.selves[0][1] if self.selves else None

    @cached_property
    def news(self) -> set[str]:
        """What a person has said or taken back since it was kept."""
        old, new = (
            {(key, at) for key, (at, _) in sheet.said.items()}
            for sheet in (self.selves[0][0] if self.selves else self.sheet, self.sheet)
        )
        return {key for key, _ in old ^ new}

    @property
    def played(self) -> datetime | None:
        return self.home.played if self.home else self.evidence.taken


class Recognised:
    """The sheets of these `games`. The sightings that were `removed` count as on hand, too."""

    def __init__(
        self,
        book: Scorebook,
        games: Sequence[Game],
        evidence: Mapping[str, Evidence],
        removed: Collection[str],
    ) -> None:
        self.sheets = {
            sheet.id: OnHand(seen, seen, evidence[sheet.id])
            for game in games
            for sheet in game.sheets
            if not sheet.duplicate_of
            for seen in [from_hand(sheet, game, evidence)]
        }
        self.by_sighting = {key: e for e in self.sheets.values() for key in e.seen.photos}
        self.kept_ids: set[str] = set()
        self._removed = set(removed)
        self.games = book.with_sightings([*evidence, *removed])
        for game in self.games:
            for old in game.all_sheets:
                for key in filter(self.by_sighting.__contains__, (old.id, *old.photos)):
                    if key == old.id or self.by_sighting[key].evidence.told("retake") != OWN:
                        self._pair(self.by_sighting[key], old, game)
        self._find_twins(book)
        for each in self.sheets.values():
            for old, home in each.selves:
                each.sheet = merged(self.cleared(old, each), each.sheet, self.is_whole(home))

    def _pair(self, each: OnHand, old: KeptSheet, game: KeptGame) -> None:
        if old.id not in self.kept_ids:
            self.kept_ids.add(old.id)
            each.selves.append((old, game))

    def _find_twins(self, book: Scorebook) -> None:
        unknown = [e for e in self.sheets.values() if not e.selves]
        unknown = [e for e in unknown if e.evidence.told("retake") != OWN]
        for sheet, game_id, twin in twins(book, [each.seen for each in unknown]):
            for game in [] if self.sheets[sheet.id].selves else book.with_ids([game_id]):
                for old in (old for old in game.all_sheets if old.id == twin):
                    self._pair(self.sheets[sheet.id], old, game)

    def cleared(self, old: KeptSheet, own: OnHand | None = None) -> KeptSheet:
        """Without the photos that were removed, or have turned out to show another sheet."""
        photos = {
            key: place
            for key, place in old.photos.items()
            if self.by_sighting.get(key, own) is own and not (own and key in self._removed)
        }
        return replace(old, photos=photos)

    def is_removed(self, old: KeptSheet) -> bool:
        return old.id not in self.kept_ids and not self._removed.isdisjoint(old.photos)

    def is_whole(self, game: KeptGame) -> bool:
        """Each sheet's best photo is on hand. A chat's copies may show less, and don't count."""
        return all(
            s.id in self.by_sighting or s.id in self._removed for s in game.sheets if s.photos
        )
