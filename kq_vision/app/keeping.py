"""Bring the scorebook in line with the games on hand. Nothing is ever in it twice.

The photos on hand may show only part of a kept game, or show it worse than those that were kept.
So a kept sheet or cell gives way only to something that is known at least as well.
"""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from kq_rules import Rules, score_sheet
from kq_rules.sheet import CELL_NAMES, CELLS, as_rows
from kq_rules.standings import name_key
from kq_vision.app.places import place_of
from kq_vision.games.assemble import with_doubts
from kq_vision.games.evidence import Evidence
from kq_vision.games.throws import Candidates, sharing_odds
from kq_vision.games.winner import contenders
from kq_vision.sheets import Doubt, Game, Sheet, digits_by_cell
from kq_vision.store.database import Change
from kq_vision.store.scorebook import NO_DIGIT, KeptGame, KeptSheet, Scorebook
from kq_vision.weigh.questions import total_range

TWIN_SHARE, FEWEST_TWIN_CELLS = 0.8, 12  # equal digits, of those that both sheets have
SAME_EVENING = timedelta(hours=6)
SAME_THROWS = 4.0  # log odds; one unrelated pair in some hundreds reaches it
_FROM_SHEETS = ("same-player", "incomplete-sheet", "place-in-doubt", "uncertain-cells")


def rescored(game: KeptGame) -> KeptGame:
    """With the totals, and the doubts that can be told from its sheets, worked out again."""
    sheets, ranges = [], {}
    for sheet in game.sheets:
        total = None
        if NO_DIGIT not in sheet.digits:
            digits = list(map(int, sheet.digits))
            options = {CELL_NAMES.index(cell): each for cell, each in sheet.options.items()}
            total = score_sheet(as_rows(digits), game.rules).total
            ranges[sheet.id] = total_range(digits, options, game.rules)
        sheets.append(replace(sheet, total=total))
    names = [name_key(sheet.player) for sheet in sheets if sheet.named_by]
    found = {
        "same-player": len(set(names)) < len(names),
        "incomplete-sheet": len(ranges) < len(sheets),
        "uncertain-cells": bool(contenders(ranges)),
    }
    doubts = [code for code in game.doubts if code not in _FROM_SHEETS]
    return replace(game, sheets=sheets, doubts=(*doubts, *(code for code in found if found[code])))


def _as_kept(sheet: Sheet, game: Game, evidence: Mapping[str, Evidence]) -> KeptSheet:
    photos = [evidence[s.id] for s in game.sheets if sheet.id in (s.id, s.duplicate_of)]
    digits = (NO_DIGIT if d is None else str(d) for d in digits_by_cell(sheet).values())
    return KeptSheet(
        id=sheet.id,
        player=sheet.player,
        named_by="" if sheet.unnamed else sheet.named_by,
        digits="".join(digits),
        total=sheet.score.total if sheet.score else None,
        options=sheet.options,
        answered=sheet.answered,
        photos={each.id: (each.digest, *place_of(each.sighting.crossings)) for each in photos},
    )


def _merged(old: KeptSheet, new: KeptSheet, same_evidence: bool) -> KeptSheet:
    """With the `same_evidence` on hand as when it was kept, the new one holds."""
    same_photos = old.photos.keys() <= new.photos.keys()

    def trust(sheet: KeptSheet, cell: str, digit: str) -> int:
        if cell in sheet.answered:
            return -1 if sheet is old and same_photos else 3  # it was changed, or taken back
        return 0 if cell in sheet.options else 1 if digit == NO_DIGIT else 2

    best = {
        cell: new
        if same_evidence or trust(new, cell, now) >= min(trust(old, cell, was) + 1, 3)
        else old
        for cell, was, now in zip(CELL_NAMES, old.digits, new.digits, strict=True)
    }
    ranks = ("", "handwriting", "file", "person")
    named = max(new, old, key=lambda sheet: ranks.index(sheet.named_by))
    named = new if same_photos and old.named_by == "person" and new.named_by else named
    return KeptSheet(
        id=new.id if same_photos else old.id,
        player=named.player,
        named_by=named.named_by,
        digits="".join(sheet.digits[index] for index, sheet in enumerate(best.values())),
        total=new.total,
        options={cell: s.options[cell] for cell, s in best.items() if cell in s.options},
        answered=[cell for cell, sheet in best.items() if cell in sheet.answered],
        photos=old.photos | new.photos,
    )


def _codes(digits: Sequence[str]) -> "np.ndarray[tuple[int, ...], np.dtype[np.uint8]]":
    return np.frombuffer("".join(digits).encode("ascii", "replace"), np.uint8).reshape(-1, CELLS)


def _twins(book: Scorebook, sheets: Sequence[KeptSheet]) -> Iterator[tuple[str, str, str]]:
    """For sheets that were kept from another photo: the id, the kept one's, and its game's."""
    rows = book.digits() if sheets else []
    kept = _codes([digits for *_, digits in rows])
    for sheet in sheets if rows else ():
        own = _codes([sheet.digits])
        both = (kept != ord(NO_DIGIT)) & (own != ord(NO_DIGIT))
        equal = ((kept == own) & both).sum(axis=1)
        equal *= equal >= np.maximum(TWIN_SHARE * both.sum(axis=1), FEWEST_TWIN_CELLS)
        if equal.any():
            game, twin, _ = rows[equal.argmax()]
            yield sheet.id, twin, game


def share_throws(some: Sequence[KeptSheet], others: Sequence[KeptSheet]) -> bool:
    def candidates(sheet: KeptSheet) -> Candidates:
        chances = np.eye(11)[[10 if digit == NO_DIGIT else int(digit) for digit in sheet.digits]]
        for cell, digits in sheet.options.items():
            chances[CELL_NAMES.index(cell), digits] += 1 / len(digits)
        return Candidates(chances / chances.sum(axis=1, keepdims=True), rough=True)

    parts = [[candidates(s) for s in each if NO_DIGIT not in s.digits] for each in (some, others)]
    return all(parts) and sharing_odds(*parts) > SAME_THROWS


class _Update:
    def __init__(self, book: Scorebook, games: Sequence[Game], evidence: Mapping[str, Evidence]):
        self.book, self.evidence = book, evidence
        self.before = {game.id: game for game in book.with_sightings(evidence)}
        self.new = {
            sheet.id: _as_kept(sheet, game, evidence)
            for game in games
            for sheet in game.sheets
            if not sheet.duplicate_of
        }
        # By sheet on hand: its kept selves and their games. Two were kept as one each, if ever.
        self.old: dict[str, list[tuple[KeptSheet, str]]] = {key: [] for key in self.new}
        owner = {photo: key for key, sheet in self.new.items() for photo in sheet.photos}
        for game in self.before.values():
            for sheet in game.sheets:
                for key in [owner[photo] for photo in sheet.photos if photo in owner][:1]:
                    self.old[key].append((sheet, game.id))
        unknown = [
            s for k, s in self.new.items() if not self.old[k] and not evidence[k].told("retake")
        ]
        for key, twin, its_game in _twins(book, unknown):
            self.before |= {game.id: game for game in book.with_ids([its_game])}
            for sheet in self.before[its_game].sheets if its_game in self.before else ():
                if sheet.id == twin and twin not in self._on_hand():
                    self.old[key].append((sheet, its_game))
        self.after = dict(self.before)
        self.claimed: set[str] = set()
        self.stale: set[str] = set()  # games that `before` no longer shows as they are stored

    def _on_hand(self) -> set[str]:
        return {sheet.id for selves in self.old.values() for sheet, _ in selves}

    def is_whole(self, game: str, gone: Collection[str] = ()) -> bool:
        here = self._on_hand() | set(gone)
        return all(sheet.id in here for sheet in self.before[game].sheets)

    def take_out(self, sheet: str, game: str) -> None:
        left = [each for each in self.after[game].sheets if each.id != sheet]
        self.after[game] = rescored(replace(self.after[game], sheets=left))

    def _put_in(self, sheet: KeptSheet, game: str) -> None:
        self.after[game] = rescored(
            replace(self.after[game], sheets=[*self.after[game].sheets, sheet])
        )

    def _target(self, game: Game, played: datetime) -> str:
        """The kept game that this one is, or a new one."""
        own = [self.new[sheet.id] for sheet in game.counted]
        selves = {sheet.id for each in own for sheet, _ in self.old[each.id]}
        moved = {each.id for each in own if self.evidence[each.id].told("game")}
        homes = Counter(
            home
            for each in own
            for _, home in self.old[each.id]
            if each.id not in moved or all(s.id in selves for s in self.before[home].sheets)
        )
        fresh = [each for each in own if not self.old[each.id] and each.id not in moved]
        for home, _ in homes.most_common():
            fits = self.is_whole(home) or not fresh or share_throws(fresh, self.before[home].sheets)
            if home not in self.claimed and fits:
                return home
        nearby = (
            [] if homes or moved else self.book.games(played - SAME_EVENING, played + SAME_EVENING)
        )
        for kept in nearby:  # a late photo, kept by itself
            if kept.id not in self.before and share_throws(own, kept.sheets):
                self.before[kept.id] = self.after[kept.id] = kept
                return kept.id
        key = game.id
        while key in self.after or self.book.with_ids([key]):
            key = hashlib.sha256(key.encode()).hexdigest()[: len(key)]
        self.before[key] = self.after[key] = KeptGame(key, played, game.rules, (), [])
        return key

    def keep(self, game: Game, rules: Rules | None) -> None:
        target = self._target(game, game.played or datetime.now().replace(microsecond=0))
        self.claimed.add(target)
        same_evidence = self.is_whole(target)
        for sheet in (sheet for sheet in game.sheets if not sheet.duplicate_of):
            new, home = self.new[sheet.id], target
            for old, old_home in self.old[sheet.id]:
                self.take_out(old.id, old_home)
                whole = self.is_whole(old_home)
                home = target if whole or self.evidence[sheet.id].told("game") else old_home
                same = whole and old.photos.keys() <= new.photos.keys()
                new, same_evidence = _merged(old, new, same), same_evidence and same
            if not sheet.dropped:
                self._put_in(new, home)
        kept = replace(self.after[target], rules=rules or self.after[target].rules)
        codes = tuple(dict.fromkeys(doubt.code for doubt in game.doubts))
        if self.is_whole(target):
            kept = replace(kept, played=game.played or kept.played, doubts=codes)
        exact = same_evidence and kept.rules == game.rules
        self.after[target] = replace(rescored(kept), doubts=codes) if exact else rescored(kept)


def changes_to_keep(
    book: Scorebook,
    games: Sequence[Game],
    evidence: Mapping[str, Evidence],
    chosen: Collection[str],
    only_kept: bool = False,
    rules: Rules | None = None,
    removed: Collection[str] = (),
) -> list[Change]:
    """Of all the `games` on hand, keep the `chosen`; with `only_kept`, only bring them up to date.

    A kept game holds on to its rules, unless `rules` are given. The sightings that were `removed`
    leave their kept game, unless that is another than the one on hand.
    """
    update = _Update(book, games, evidence)
    for kept in book.with_sightings(removed) if removed else ():
        update.after.setdefault(kept.id, update.before.setdefault(kept.id, kept))
        gone = [s.id for s in kept.sheets if s.photos and s.photos.keys() <= set(removed)]
        if update.is_whole(kept.id, gone):
            left = [sheet for sheet in kept.sheets if sheet.id not in gone]
            update.after[kept.id] = update.before[kept.id] = rescored(replace(kept, sheets=left))
            update.stale.add(kept.id)
    for game in games:
        is_kept = any(update.old.get(sheet.id) for sheet in game.sheets)
        if game.id in chosen and (is_kept or not only_kept):
            update.keep(game, rules)
    changed = [
        g for key, g in update.after.items() if g != update.before[key] or key in update.stale
    ]
    # All go out before any comes in, as a sheet may pass from one to another.
    removals = [change for game in changed for change in book.remove(game.id)]
    return removals + [change for game in changed for change in book.put(game)]


def as_kept(book: Scorebook, games: Sequence[Game]) -> list[Game]:
    """With the ids under which they are kept, and a doubt where the scorebook knows more sheets."""
    sheets = {sheet.id: sheet for game in games for sheet in game.sheets}
    kept = book.with_sightings(sheets) if sheets else []
    home_of = {photo: each for each in kept for sheet in each.sheets for photo in sheet.photos}
    found, taken = [], set()
    for game in games:
        homes = [home_of[sheet.id] for sheet in game.counted if sheet.id in home_of]
        if homes and (home := max(homes, key=homes.count)).id not in taken:
            absent = [s.player for s in home.sheets if sheets.keys().isdisjoint(s.photos)]
            doubts = [Doubt("kept-sheet", names=tuple(absent))] if absent else []
            game = with_doubts(replace(game, id=home.id, kept=True), doubts, sheets)
            taken.add(home.id)
        found.append(game)
    return found
