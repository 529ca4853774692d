"""Work out which games new photos or a change lead to. Nothing is scored or stored here.

One rule governs this file: a change affects only the games that it names. New photos may regroup
tonight's undecided games, and nothing else may.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from kq_rules import Rules
from kq_vision.book.answers import with_answers
from kq_vision.book.database import Database
from kq_vision.book.ids import free_game_id, short_id
from kq_vision.book.nearby_games import games_near, games_with_like_digits, games_within_reach
from kq_vision.book.players import guests, players_in_use
from kq_vision.book.sheet_rows import games_holding
from kq_vision.book.sightings import load_sightings
from kq_vision.book.unscored_games import load_unscored_games
from kq_vision.games.grouping.group_photos import Settings, group_photos
from kq_vision.games.grouping.same_game import Progress
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.photos.sources import UnreadFile
from kq_vision.weigh.handwriting import Lesson

# A correction or a name can settle these doubts, by showing that the sheet is where it belongs.
_SETTLED_BY_REGROUPING = ("stray-sheet", "which-game")


def no_progress(share: float) -> None:
    """Ignore the progress of grouping, where nobody is watching it."""


@dataclass
class Pending:
    """What a step has done that its games don't reflect yet."""

    # New photos, with what is needed to group them.
    photos: Sequence[SheetPhoto] = ()
    settings: Settings = field(default_factory=lambda: Settings(Rules(), datetime.now()))
    unread: Sequence[UnreadFile] = ()
    progress: Progress = no_progress
    # The ids of the games that the step names, and of those that a person said are complete.
    games: set[str] = field(default_factory=set)
    completed: set[str] = field(default_factory=set)
    rules: Rules | None = None  # These replace the rules of the named games.
    # The ids of the sheets that got a new answer "game" (`moved`) or "retake" (`rematched`). For
    # the first, grouping finds the game again. For the second, it finds which photos show the
    # sheet.
    moved: set[str] = field(default_factory=set)
    rematched: set[str] = field(default_factory=set)


class Regrouped(NamedTuple):
    """The games that grouping gave."""

    games: list[UnscoredGame]  # All that were looked at, in the order played.
    changed: list[UnscoredGame]  # Those that must be scored. One without sheets must be deleted.

    def find(self, photo_id: str) -> tuple[UnscoredGame, PlayerSheet]:
        """Return the game and the sheet that a photo was put into."""
        for game in self.games:
            for sheet in game.sheets:
                if any(photo.id == photo_id for photo in sheet.photos):
                    return game, sheet
        raise KeyError(photo_id)


def _games_around(db: Database, photos: Sequence[SheetPhoto], on_page: bool) -> set[str]:
    """Find the kept games that the photos could belong to by their answers or their times."""
    targets = [photo.answer(kind) for photo in photos for kind in ("game", "retake")]
    game_ids = games_holding(db, [*targets, *(photo.id for photo in photos)])
    clocks = [photo.time.clock for photo in photos if photo.time]
    for hour in {clock.replace(minute=0, second=0, microsecond=0) for clock in clocks}:
        game_ids.update(games_near(db, "played", hour))
    if on_page or len(clocks) < len(photos):
        game_ids |= games_within_reach(db, games_near(db, "entered", datetime.now()), photos)
    return game_ids


def _photos_of(db: Database, sheet_ids: Collection[str]) -> list[SheetPhoto]:
    return with_answers(db, load_sightings(db, "sheet", sheet_ids))


def _load(db: Database, game_ids: Collection[str], pending: Pending) -> list[UnscoredGame]:
    """Load the games that the step names, with any new rules, and these other games."""
    games = load_unscored_games(db, {*pending.games, *game_ids})
    if pending.rules is None:
        return games
    return [
        replace(game, rules=pending.rules) if game.id in pending.games else game for game in games
    ]


def _with_pins(game: UnscoredGame, unpinned: Collection[str], pin_others: bool) -> UnscoredGame:
    """Unpin the sheets with the ids in `unpinned`. With `pin_others`, pin all the other sheets."""
    sheets = tuple(
        replace(sheet, pinned=sheet.id not in unpinned and (sheet.pinned or pin_others))
        for sheet in game.sheets
    )
    return replace(game, sheets=sheets)


def _group(
    db: Database,
    kept: Sequence[UnscoredGame],
    photos: Sequence[SheetPhoto],
    pending: Pending,
    lessons: Sequence[Lesson],
) -> list[UnscoredGame]:
    return group_photos(
        photos,
        pending.settings,
        kept,
        unread=pending.unread,
        lessons=lessons,
        known_players=players_in_use(db),
        guests=guests(db).values(),
        edited=pending.games,
        rematch=pending.rematched,
        progress=pending.progress,
    )


def _with_new_photos(db: Database, pending: Pending, lessons: Sequence[Lesson]) -> Regrouped:
    """Group new photos together with the kept games that they could belong to."""
    photos = with_answers(db, pending.photos)
    loose = _photos_of(db, pending.moved | pending.rematched)
    around = _games_around(db, [*photos, *loose], pending.settings.on_page)
    kept = _load(db, around | games_with_like_digits(db, photos), pending)
    kept = [_with_pins(game, pending.moved, pin_others=False) for game in kept]
    games = _group(db, kept, photos, pending, lessons)
    # Grouping returns the very same object for a kept game that it left as it was.
    return Regrouped(games, [game for game in games if game not in kept])


def _regroup_sheets(
    db: Database, pending: Pending, lessons: Sequence[Lesson], free: Collection[str]
) -> Regrouped:
    """Group again with all sheets held in their games, except for the `free` ones."""
    loose = _photos_of(db, {*free, *pending.rematched})
    stored = {game.id: game for game in _load(db, _games_around(db, loose, False), pending)}
    held = [_with_pins(game, free, pin_others=True) for game in stored.values()]
    games = _group(db, held, (), pending, lessons)
    changed = []
    for game in games:
        before = stored.get(game.id)
        if before is None or game.photo_ids != before.photo_ids:
            changed.append(game)
        elif game.id in pending.games:
            # The sheets were pinned only for this grouping, so unpin those that were loose before.
            # A sheet that a person has just moved stays pinned.
            unpinned = {sheet.id for sheet in before.sheets if not sheet.pinned} - pending.moved
            changed.append(_with_pins(game, unpinned, pin_others=False))
    return Regrouped(games, changed)


def _after_change(db: Database, pending: Pending, lessons: Sequence[Lesson]) -> Regrouped:
    """Update the games that a change names. Only a sheet that a person moved changes its game."""
    doubted = set()
    for game in load_unscored_games(db, pending.games):
        unpinned = {sheet.id for sheet in game.sheets if not sheet.pinned}
        doubted |= unpinned & {d.sheet for d in game.doubts if d.code in _SETTLED_BY_REGROUPING}
    if doubted and not pending.moved and not pending.rematched:
        # See whether the doubted sheets now fit their games. If one would go elsewhere, it stays
        # where it is, and so does its doubt.
        regrouped = _regroup_sheets(db, pending, lessons, free=doubted)
        sheets = [(game.id, sheet) for game in regrouped.games for sheet in game.photographed]
        if all(sheet.game == game_id for game_id, sheet in sheets):
            return regrouped
    return _regroup_sheets(db, pending, lessons, free=pending.moved)


def regroup(db: Database, pending: Pending, lessons: Sequence[Lesson]) -> Regrouped:
    """Sort what is pending into games, and give each new game an id."""
    regrouped = (_with_new_photos if pending.photos else _after_change)(db, pending, lessons)
    new_games: dict[UnscoredGame, UnscoredGame] = {}
    for game in regrouped.games:
        if not game.id:
            taken = [new.id for new in new_games.values()]
            game_id = free_game_id(db, short_id(min(game.photo_ids)), taken)
            # A new game on the page waits for more sheets, even if it was split off a complete
            # game.
            new_games[game] = replace(game, id=game_id, waiting=game.on_page)
    return Regrouped(
        games=[new_games.get(game, game) for game in regrouped.games],
        changed=[new_games.get(game, game) for game in regrouped.changed],
    )
