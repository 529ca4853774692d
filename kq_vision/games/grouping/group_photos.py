"""Match photos with each other and with kept games: retakes first, then games, then names."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from kq_rules import Rules
from kq_vision.games.grouping import players
from kq_vision.games.grouping.assignment import Assignment, place_sheets, place_together
from kq_vision.games.grouping.membership_doubts import membership_doubts
from kq_vision.games.grouping.missing_sheets import with_missing_sheets
from kq_vision.games.grouping.recognition import Odds, alike_sheets, recognise
from kq_vision.games.grouping.retakes import find_retakes
from kq_vision.games.grouping.same_game import Grouping, Progress, group
from kq_vision.games.merging import Photos
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.photos.sources import UnreadFile
from kq_vision.photos.times import PhotoTime, on_one_clock
from kq_vision.weigh.handwriting import Lesson

ONE_GAME = timedelta(minutes=45)  # from a game's middle photo; beyond it, a clock is wrong
NEARBY_GAMES = 2  # before and after a game; those are likely to have the same players


@dataclass(frozen=True)
class Settings:
    """How photos are matched and scored."""

    rules: Rules  # for new games
    now: datetime  # when new games are entered
    one_game: bool = False  # the photos are of one game, whatever the evidence or a move says
    together: bool = True  # sheets and retakes are evidence for each other
    on_page: bool = False  # more sheets may follow


def _entries(
    photos: Sequence[SheetPhoto], kept: Sequence[UnscoredGame], rematch: Collection[str], fuse: bool
) -> tuple[list[PlayerSheet], dict[str, str]]:
    """Make sheets of the kept and the new photos, and find those that copy another's digits."""
    given = {photo.id: photo for photo in photos}
    old_of = {
        photo.id: entry for game in kept for entry in game.photographed for photo in entry.photos
    }
    known, loose = list[Photos](), list[SheetPhoto]()
    for entry in dict.fromkeys(old_of.values()):
        own = tuple(given.get(photo.id, photo) for photo in entry.photos)
        if entry.id in rematch:
            loose += own
        else:
            known.append(own)
    loose += [photo for photo in photos if photo.id not in old_of]
    sheets, copies = find_retakes(known, loose)
    entries = []
    for sheet in sheets:
        olds = [old_of[photo.id] for photo in sheet if photo.id in old_of]
        old = min(
            olds,
            key=lambda old: old.id in rematch,
            default=PlayerSheet(id=sheet[0].id, photos=sheet),
        )
        if not {p.id for p in old.photos} <= {p.id for p in sheet}:  # they were two sheets
            old = PlayerSheet(id=sheet[0].id, photos=sheet, game=old.game)
        is_given = any(photo.id in given for photo in sheet)
        entries.append(
            replace(old, id=sheet[0].id, photos=sheet, fuse=fuse if is_given else old.fuse)
        )
    return entries, copies


def _with_hands(
    entries: Sequence[PlayerSheet], names: Sequence[Naming], lessons: Sequence[Lesson]
) -> tuple[list[PlayerSheet], dict[str, Odds]]:
    """Give each sheet its known hand, and find by sheet the odds of each player."""
    helped, odds = [], {}
    for entry, name in zip(entries, names, strict=True):
        hand, own = recognise(entry, name.player, lessons)
        helped.append(replace(entry, handwriting=hand))
        odds[entry.id] = players.with_kept_name(entry, own)
    return helped, odds


def _named(
    games: Sequence[Sequence[PlayerSheet]], odds: dict[str, Odds], lessons: Sequence[Lesson]
) -> list[list[PlayerSheet]]:
    """Name the games' sheets. Where one is in doubt, its writer's sheets nearby are heard too."""
    named, odds, hands = players.name_sheets(games, odds), dict(odds), {}
    for number, game in enumerate(games):
        near = games[max(number - NEARBY_GAMES, 0) : number + NEARBY_GAMES + 1]
        others = [each for each in near if each is not game]
        for entry in game:
            in_doubt = not named[entry.id].player and named[entry.id].suggested
            if in_doubt and (alike := alike_sheets(entry, game, others, lessons)):
                hands[entry.id], odds[entry.id] = recognise(entry, "", lessons, alike)
    if hands:
        named = players.name_sheets(games, odds)
    return [
        [
            replace(each, naming=named[each.id], handwriting=hands.get(each.id, each.handwriting))
            for each in game
        ]
        for game in games
    ]


def _dated(game: UnscoredGame, entries: Sequence[PlayerSheet]) -> UnscoredGame:
    """Date a game by its first sheet's first photo, passing over clocks that are wrong."""
    exact, vague = [], []
    for entry in entries:
        times = sorted((photo.time for photo in entry.photos if photo.time), key=lambda t: t.clock)
        exact += [time for time in times if time.origin not in ("day", "edit")][:1]
        vague += [time for time in times if time.origin == "day"]
    times = sorted(exact or vague, key=lambda time: time.clock)
    for time in times:
        if times[len(times) // 2].clock - time.clock < ONE_GAME:
            return replace(game, played=time.clock, zone=time.offset)
    return game


def _in_order_played(games: Sequence[UnscoredGame]) -> list[UnscoredGame]:
    """Sort games by their time, if all have one."""
    times = [PhotoTime(game.played, game.zone) for game in games if game.played]
    if len(times) < len(games):
        return list(games)
    moments = dict(zip(games, on_one_clock(times), strict=True))
    return sorted(games, key=lambda game: (moments[game], game.entered))


def _lineup(
    place: Assignment,
    entries: Sequence[PlayerSheet],
    kept: Mapping[str, UnscoredGame],
    settings: Settings,
    entered: datetime,
) -> UnscoredGame:
    """Make a game of these sheets: the kept one that they are in, or else a new one."""
    if place.game:
        old = kept[place.game]
        stays = old.known_totals or any(entry.pinned and entry.game == old.id for entry in entries)
        lineup = old if stays else _dated(old, entries)
    elif origins := Counter(entry.game for entry in entries if entry.game):
        old = kept[origins.most_common(1)[0][0]]
        on_page = old.on_page and old.recent
        lineup = _dated(
            UnscoredGame(
                rules=old.rules,
                played=old.played,
                entered=entered,
                on_page=on_page,
                waiting=old.waiting,
            ),
            entries,
        )
    else:
        lineup = _dated(
            UnscoredGame(
                rules=settings.rules,
                entered=entered,
                on_page=settings.on_page,
                waiting=settings.on_page,
            ),
            entries,
        )
    prior = lineup.prior
    if any(not entry.pinned or entry.game != place.game for entry in entries):
        prior = place.prior
    if not all(entry.fuse for entry in entries):
        prior = None
    elif prior is None:
        prior = place.prior
    own = tuple(replace(entry, pinned=entry.pinned or place.by_person) for entry in entries)
    return replace(lineup, sheets=own + lineup.known_totals, prior=prior)


def _is_unchanged(new: UnscoredGame, old: UnscoredGame) -> bool:
    """Whether matching left a kept game as it was. A later lesson names only recent sheets."""

    def sheets(game: UnscoredGame) -> set[object]:
        return {
            (frozenset(photo.id for photo in entry.photos), entry.naming if old.recent else None)
            for entry in game.photographed
        }

    return sheets(new) == sheets(old) and set(new.doubts) == set(old.doubts)


def group_photos(
    photos: Sequence[SheetPhoto],
    settings: Settings,
    kept: Sequence[UnscoredGame] = (),
    *,
    unread: Sequence[UnreadFile] = (),
    lessons: Sequence[Lesson] = (),
    edited: Collection[str] = (),
    rematch: Collection[str] = (),
    progress: Progress = lambda share: None,
) -> list[UnscoredGame]:
    """Sort photos into games, beside the `kept` games that they could belong to.

    A kept game comes back as the same object, unless it is `edited` or has changed, and without
    sheets where all have left it. The photos of the sheets in `rematch` are matched anew.
    The games are in the order played, where all say when, and else in their photos' order.
    """
    entries, copies = _entries(photos, kept, rematch, settings.together)
    names = players.stated_names(entries)
    entries, odds = _with_hands(entries, names, lessons)
    given = {photo.id for photo in photos}
    grouping = Grouping([(index,) for index in range(len(entries))], [0.0] * len(entries), [])
    if settings.one_game:
        places = place_together(entries, given)
    else:
        if len(entries) > 1 and not all(entry.pinned for entry in entries):
            same_player = players.same_player(entries, names, list(odds.values()))
            grouping = group(entries, kept, same_player, progress)
        likely = list(map(players.likely_player, names, odds.values()))
        places = place_sheets(entries, likely, grouping, kept)

    members = [[entries[index] for index in place.members] for place in places]
    by_id = {game.id: game for game in kept}
    games = [
        _lineup(place, own, by_id, settings, settings.now + timedelta(microseconds=number))
        for number, (place, own) in enumerate(
            zip(places, _named(members, odds, lessons), strict=True)
        )
    ]
    taken = {game.id for game in games}
    games += [replace(game, sheets=game.known_totals) for game in kept if game.id not in taken]
    calls = [(entries[a].id, "" if b is None else entries[b].id) for a, b in grouping.close_calls]
    games = membership_doubts(games, calls, copies, given)
    games = with_missing_sheets(games, unread)
    playing = _in_order_played([game for game in games if game.sheets])
    games = playing + [game for game in games if not game.sheets]
    return [
        by_id[game.id]
        if game.id in by_id and game.id not in edited and _is_unchanged(game, by_id[game.id])
        else game
        for game in games
    ]
