"""Decide whether an imported game is one that the scorebook has, only a similar one, or a new one.

Two games are *the same* if they share a photo or their id, or if the same players have the same
totals on the same day. One of the two may have more sheets. They are *similar* if they may well be
one game with a slip in a name, a total or the date. Only a person can decide that.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from kq_rules.standings import name_key

# With fewer sheets, equal totals are too often chance. Two sheets agree in one of a thousand games.
MIN_TELLING_SHEETS = 2
# Of the smaller game's totals. A family's own sums are wrong now and then, so not all must agree.
SIMILAR_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Result:
    """One sheet of a game, as far as it matters for comparing games."""

    id: str
    player: str  # It is empty if the sheet has no player.
    total: int | None
    dropped: bool = False
    twin: str = ""  # For an imported sheet, the id of the kept sheet that has the same photo.


@dataclass(frozen=True, eq=False)
class Results:
    """An imported or a kept game, as far as it matters for comparing games."""

    id: str
    day: date
    sheets: Sequence[Result]

    @cached_property
    def counted(self) -> list[Result]:
        """The sheets that weren't dropped."""
        return [sheet for sheet in self.sheets if not sheet.dropped]


def _is_same_sheet(imported: Result, kept: Result) -> bool:
    return kept.id in (imported.id, imported.twin)


def _has_same_player(imported: Result, kept: Result) -> bool:
    return bool(imported.player) and name_key(imported.player) == name_key(kept.player)


def _may_lack_the_name(imported: Result, kept: Result) -> bool:
    return imported.total == kept.total and not (imported.player and kept.player)


class Comparison:
    """An imported game beside a kept one, with their sheets paired."""

    def __init__(self, imported: Results, kept: Results) -> None:
        self.imported = imported
        self.kept = kept
        self.pairs: list[tuple[Result, Result]] = []  # The imported sheet comes first.
        self.only_imported = list(imported.counted)
        # A dropped sheet is paired too, so that an import doesn't bring it back.
        self.only_kept = sorted(kept.sheets, key=lambda sheet: sheet.dropped)
        for belong_together in (_is_same_sheet, _has_same_player, _may_lack_the_name):
            self._pair(belong_together)
        self.only_kept = [sheet for sheet in self.only_kept if not sheet.dropped]
        self.equal_totals = sum(a.total == b.total is not None for a, b in self.pairs)
        self.totals_agree = all(a.total == b.total for a, b in self.pairs)

    def _pair(self, belong_together: Callable[[Result, Result], bool]) -> None:
        for sheet in list(self.only_imported):
            partners = [other for other in self.only_kept if belong_together(sheet, other)]
            if partners:
                self.pairs.append((sheet, partners[0]))
                self.only_imported.remove(sheet)
                self.only_kept.remove(partners[0])

    @property
    def has_same_results(self) -> bool:
        """Whether both have the same players with the same totals, and no others."""
        are_all_paired = not self.only_imported and not self.only_kept
        return are_all_paired and self.totals_agree and self.equal_totals > 0

    @property
    def one_has_more_sheets(self) -> bool:
        """Whether one of the two has all the other's players and totals, and more."""
        return (
            not (self.only_imported and self.only_kept)
            and self.totals_agree
            and self.equal_totals >= MIN_TELLING_SHEETS
            and all(_has_same_player(*pair) for pair in self.pairs)
        )

    @property
    def is_similar(self) -> bool:
        """Whether the two may be one game, with a slip in some of its totals or names."""
        smaller = min(len(self.imported.counted), len(self.kept.counted))
        same_totals = _totals(self.imported) & _totals(self.kept)
        if same_totals.total() == smaller >= MIN_TELLING_SHEETS:  # Whoever scored them.
            return True
        needed = MIN_TELLING_SHEETS if self.only_imported and self.only_kept else 1
        return self.equal_totals >= max(SIMILAR_SHARE * smaller, needed)

    def gains(self, kept_sheet_ids: Collection[str]) -> list[Result]:
        """List the imported sheets that the kept game surely lacks, if the two are the same game.

        A sheet that is in another kept game is left out. So is one that may be another version of
        one of this game's sheets, because either has no name, or both have the same total.
        """
        gained = []
        for sheet in self.only_imported:
            was_moved = self.imported.id == self.kept.id and sheet.id in kept_sheet_ids
            may_be_there = any(
                not sheet.player or not other.player or sheet.total == other.total
                for other in self.only_kept
            )
            if not (sheet.twin or was_moved or may_be_there):
                gained.append(sheet)
        return gained


def _totals(game: Results) -> Counter[int]:
    return Counter(sheet.total for sheet in game.counted if sheet.total is not None)


class Matches:
    """Sorts imported games into the `same` as a kept one, the `similar` ones, and new ones."""

    def __init__(self, imported: Sequence[Results], kept: Sequence[Results]) -> None:
        self.same: dict[Results, Comparison] = {}
        self.similar: dict[Results, Comparison] = {}
        self._imported = imported
        self._matched: set[Results] = set()  # The kept games that are the same as an imported one.
        self._kept_by_day: dict[int, list[Results]] = {}
        for game in kept:
            self._kept_by_day.setdefault(game.day.toordinal(), []).append(game)

        # The surest signs go first, so that a kept game is claimed by its true counterpart.
        self._match_by_photo_or_id(kept)
        self._match(self.same, lambda both: both.has_same_results)
        self._match(self.same, lambda both: both.one_has_more_sheets)
        self.similar = {game: both for game, both in self.similar.items() if game not in self.same}
        self._match(self.similar, lambda both: both.is_similar)
        # A list may date a game after midnight, or its photos may be from the morning after.
        for days_off in (-1, 1):
            self._match(self.similar, _is_telling_copy, days_off)

    def _match_by_photo_or_id(self, kept: Sequence[Results]) -> None:
        by_id = {game.id: game for game in kept}
        by_sheet = {sheet.id: game for game in kept for sheet in game.sheets}
        for game in self._imported:
            holders = Counter(by_sheet[s.twin] for s in game.sheets if s.twin in by_sheet)
            counterpart = holders.most_common(1)[0][0] if holders else by_id.get(game.id)
            if counterpart is None:
                continue
            both = Comparison(game, counterpart)
            # Earlier releases gave all typed games of a day the same id on every laptop. So an id
            # alone proves nothing if the totals have nothing in common.
            if holders or _totals(game) & _totals(counterpart):
                self.same[game] = both
                self._matched.add(counterpart)
            else:
                self.similar[game] = both

    def _match(
        self,
        matches: dict[Results, Comparison],
        fits: Callable[[Comparison], bool],
        days_off: int = 0,
    ) -> None:
        """Add each undecided game to `matches` if a kept game of its day `fits`."""
        for game in self._imported:
            if game in self.same or game in matches:
                continue
            for kept in self._kept_by_day.get(game.day.toordinal() + days_off, ()):
                if kept not in self._matched and fits(both := Comparison(game, kept)):
                    matches[game] = both
                    if matches is self.same:
                        self._matched.add(kept)
                    break


def _is_telling_copy(both: Comparison) -> bool:
    return both.has_same_results and both.equal_totals >= MIN_TELLING_SHEETS
