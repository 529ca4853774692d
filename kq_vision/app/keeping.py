"""Bring the scorebook in line with the games on hand. Nothing is ever in it twice.

The sheets on hand may be part of a kept game, or of several. A kept sheet leaves its game only
where a person moves it, where that whole game is on hand and has turned out otherwise, or
where its throws are clearly those of the sheets on hand.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from kq_rules import Rules
from kq_vision.app.kept_games import free_id, revised
from kq_vision.app.kept_on_hand import OnHand, Recognised
from kq_vision.app.kept_sheets import same_throws
from kq_vision.games.assemble import with_doubts
from kq_vision.games.circumstances import SAME_EVENING
from kq_vision.games.doubts import MISSING_SHEET
from kq_vision.games.evidence import Evidence
from kq_vision.sheets import Doubt, Game
from kq_vision.store.database import Change
from kq_vision.store.scorebook import KeptGame, Scorebook

NEXT_DAY = timedelta(hours=36)  # by then a late photo is taken, and the page is tidied
# Log odds of shared throws. On simulated photos of held-out writers, 97% and 99% of a game's sheets
# pass these, and at most one in 2,000 of other games'.
SAME_THROWS, SAME_THROWS_TONIGHT = 4.0, 2.0
_WHERE_IT_BELONGS = ("which-game", "stray-sheet", "lone-sheet")


def _is_of_another_evening(game: KeptGame, played: datetime, entered: datetime) -> bool:
    """By both, as a camera's clock may be wrong and an old photo may be kept today."""
    return min(abs(game.played - played), abs(game.entered - entered)) > SAME_EVENING


class _Update:
    def __init__(self, book: Scorebook, on_hand: Recognised) -> None:
        self.book, self.on_hand, self.now = book, on_hand, datetime.now().replace(microsecond=0)
        self.changed: dict[str, KeptGame] = {}
        self.claimed: set[str] = set()  # the kept games that one on hand has turned out to be

    # Which kept game it is

    def _fits(self, some: Sequence[OnHand], game: KeptGame, together: bool) -> bool:
        """Being on hand `together` with all its sheets isn't enough: the page takes any photo."""
        times = ((e.played or self.now, e.home.entered if e.home else self.now) for e in some)
        if together and not all(_is_of_another_evening(game, *each) for each in times):
            return True
        return same_throws([each.sheet for each in some], game.sheets) > SAME_THROWS

    def _by_its_sheets(self, own: Sequence[OnHand]) -> KeptGame | None:
        leaders = [each for each in own if "game" not in each.sheet.said] or own
        fresh = [each for each in leaders if not each.home]
        homes = {e.home.id: e.home for e in leaders if e.home and "game" not in e.news}
        for home in sorted(homes.values(), key=lambda game: game.entered, reverse=True):
            whole = self.on_hand.is_whole(home)
            splits_off = home.id in self.claimed and whole and len(own) > 1
            if not splits_off and (not fresh or self._fits(fresh, home, whole)):
                return home
        return None

    def _by_throws(self, some: Sequence[OnHand], played: datetime) -> KeptGame | None:
        """For a late photo that is kept by itself."""
        best, least = None, 0.0
        ids = {old.id for each in some for old, _ in each.selves}
        for game in self.book.games(played - NEXT_DAY, played + NEXT_DAY):
            others = [sheet for sheet in game.sheets if sheet.id not in ids]
            if others and self.on_hand.kept_ids.isdisjoint(sheet.id for sheet in others):
                met = {s.id for e in some for s in game.sheets_of(e.sheet.player)} - ids
                likely = abs(game.played - played) < SAME_EVENING and not met
                odds = same_throws([each.sheet for each in some], others)
                odds -= SAME_THROWS_TONIGHT if likely else SAME_THROWS
                best, least = (game, odds) if odds > least else (best, least)
        return best

    def _target(self, game: Game, own: Sequence[OnHand]) -> KeptGame:
        """The kept game that this one is, or a new one."""
        fresh = [each for each in own if not each.home]
        times = [each.played for each in fresh or own if each.played]
        played = (game.played if fresh == own else min(times, default=None)) or self.now
        found, moves = self._by_its_sheets(own), {each.evidence.told("game") for each in own}
        if any("game" in each.sheet.said for each in own):
            absent = moves - self.on_hand.by_sighting.keys()
            found = found or next(iter(self.book.with_sightings(absent)), None)
        elif not found or len(found.sheets) == len(own) == 1:
            found = self._by_throws(fresh or own, played) or found
        earlier = None if fresh else own[0].home
        ids = {old.id for each in own for old, _ in each.selves}
        if earlier and {sheet.id for sheet in earlier.sheets} == ids:
            found = found or earlier  # moved, and yet where it was
        key = free_id(game.id, lambda key: key in self.changed or self.book.with_ids([key]))
        return found or KeptGame(key, played, (earlier or game).rules, (), [])

    def _follows(self, each: OnHand, target: KeptGame, every: Sequence[OnHand]) -> bool:
        """Whether the sheet goes into the `target`, or stays where it is."""
        leader = self.on_hand.by_sighting.get(each.evidence.told("game"), each)
        if not each.home or each.home.id == target.id or "game" in each.news | leader.news:
            return True
        if "game" in each.sheet.said.keys() - each.seen.said.keys():  # moved, on another photo
            return False
        if not self.on_hand.is_whole(each.home):  # unless it had joined that one by chance
            there = [s for s in each.home.sheets if s.id != each.selves[0][0].id]
            here = [e.sheet for e in every if not e.home or e.home.id == target.id]
            odds = same_throws([each.sheet], here)
            return odds > max(SAME_THROWS, same_throws([each.sheet], there) + SAME_THROWS)
        return self._fits([each], target, True) if target.sheets else each.home.id in self.claimed

    # The changes

    def _put(self, game: KeptGame, some: Sequence[OnHand], rules: Rules | None = None) -> None:
        """Each in the place of its kept self, which leaves any other game."""
        new = {old.id: each.sheet for each in some for old, _ in each.selves}
        for home in (home for each in some for _, home in each.selves if home.id != game.id):
            home = self.changed.get(home.id, home)
            self.changed[home.id] = revised(home, [s for s in home.all_sheets if s.id not in new])
        game = self.changed.get(game.id, game)
        sheets = [
            new.get(s.id, s) if s.id in self.on_hand.kept_ids else self.on_hand.cleared(s)
            for s in game.all_sheets
        ]
        by_id = {sheet.id: sheet for sheet in (*sheets, *(each.sheet for each in some))}
        self.changed[game.id] = revised(game, by_id.values(), rules)

    def take_out_removed(self) -> None:
        """Only of the game that is being played. Another's photo was on hand by mistake."""
        game = max(self.on_hand.games, key=lambda each: each.entered, default=None)
        if game and self.on_hand.is_whole(game) and self.now - game.entered < NEXT_DAY:
            left = [sheet for sheet in game.all_sheets if not self.on_hand.is_removed(sheet)]
            self.changed[game.id] = revised(game, left)

    def place(self, game: Game, rules: Rules | None) -> str:
        """Returns the kept game's id."""
        every = self._sheets_of(game)
        target = self._target(game, [self.on_hand.sheets[s.id] for s in game.counted] or every)
        following = [each for each in every if self._follows(each, target, every)]
        self.claimed.add(target.id)
        self._put(target, following, rules)
        for each in every:
            if each.home and each not in following:
                self._put(each.home, [each])
        return target.id

    def _sheets_of(self, game: Game) -> list[OnHand]:
        return [self.on_hand.sheets[sheet.id] for sheet in game.sheets if not sheet.duplicate_of]

    def take_over_doubts(self, game: Game, key: str) -> None:
        """And the date, where this game has all of the kept one, and not as mere copies."""
        kept, every = self.changed[key], self._sheets_of(game)
        sightings = {sheet.id for sheet in game.sheets}
        if {sheet.id for sheet in kept.sheets if sheet.photos} <= sightings:
            doubts = [
                Doubt(doubt.code, doubt.sheet, doubt.cells)
                for doubt in game.doubts
                for _ in (doubt.names if doubt.code == "unread-photo" else [doubt])
            ]
            seen = replace(kept, rules=game.rules, doubts=tuple(doubts))
            seen = revised(seen.holding(each.seen for each in every), kept.all_sheets, kept.rules)
            photos = {key for sheet in kept.all_sheets for key in sheet.photos}
            played = game.played if photos == sightings else None
            kept = replace(kept, doubts=seen.doubts, played=played or kept.played)
        if any(each.evidence.told("complete") for each in every):
            kept = kept.without(lambda doubt: doubt.code in MISSING_SHEET)
        self.changed[key] = kept

    def settle_places(self) -> None:
        """A sheet that a person has placed is no doubt, to its own game or to another."""
        placed = {
            key
            for each in self.on_hand.sheets.values()
            if each.sheet.said.keys() & each.news & {"game", "dropped"}
            for key in each.sheet.photos
        }
        for game in self.book.doubting(placed) if placed else ():
            self.changed[game.id] = self.changed.get(game.id, game).without(
                lambda doubt: doubt.code in _WHERE_IT_BELONGS and doubt.sheet in placed
            )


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
    leave their kept game, unless that is another than the one being played.
    """
    on_hand = Recognised(book, games, evidence, removed)
    update = _Update(book, on_hand)

    def is_due(game: Game) -> bool:
        kept = [e for s in game.sheets if (e := on_hand.sheets.get(s.id)) and e.selves]
        wanted = game.id in chosen and bool(kept or not only_kept)
        return wanted or any(each.news for each in kept)

    if removed:
        update.take_out_removed()
    # Of a kept game that falls apart, the largest part has its id.
    due = sorted(filter(is_due, games), key=lambda game: -len(game.counted))
    for game, key in [(game, update.place(game, rules)) for game in due]:
        update.take_over_doubts(game, key)
    update.settle_places()
    stored = {game.id: game for game in book.with_ids(update.changed)}
    changed = [game for key, game in update.changed.items() if game != stored.get(key)]
    return book.put(*changed)


def as_kept(book: Scorebook, games: Sequence[Game]) -> list[Game]:
    """With the ids under which they are kept, and a doubt where the scorebook has other sheets."""
    sheets = {sheet.id: sheet for game in games for sheet in game.sheets}
    kept = book.with_sightings(sheets) if sheets else []
    home_of = {photo: each for each in kept for sheet in each.sheets for photo in sheet.photos}

    def absent(home: KeptGame, among: Collection[str]) -> tuple[str, ...]:
        return tuple(s.player for s in home.sheets if s.photos.keys().isdisjoint(among))

    def told(game: Game, taken: set[str]) -> Game:
        homes = {s.duplicate_of or s.id: home_of[s.id] for s in game.sheets if s.id in home_of}
        if not homes:
            return game
        home = max(homes.values(), key=lambda each: each.entered)
        doubts = [
            Doubt("stray-sheet", sheet)
            for sheet, other in homes.items()
            if other is not home and not sheets[sheet].dropped
            if absent(other, sheets) or _is_of_another_evening(other, home.played, home.entered)
        ]
        if names := absent(home, {sheet.id for sheet in game.sheets}):
            doubts += [Doubt("kept-sheet", names=names)] if absent(home, sheets) else []
        elif home.stands and [p.total for p in home.ranking] == [p.total for p in game.ranking]:
            game = replace(game, doubts=[])
        key = game.id if home.id in taken else home.id
        taken.add(home.id)
        return with_doubts(replace(game, id=key, kept=key == home.id), doubts, sheets)

    taken: set[str] = set()
    return [told(game, taken) for game in games]
