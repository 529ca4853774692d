"""Sort photos into sheets and games, beside the games that the scorebook already has."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from kq_rules import Rules
from kq_vision.games.grouping import players
from kq_vision.games.grouping.assignment import Assignment, assign_sheets, assign_to_one_game
from kq_vision.games.grouping.dating import dated, in_order_played
from kq_vision.games.grouping.digit_checks import with_digit_checks
from kq_vision.games.grouping.membership_doubts import with_membership_doubts
from kq_vision.games.grouping.missing_sheets import with_absent_players, with_missing_sheets
from kq_vision.games.grouping.reach import is_within_reach
from kq_vision.games.grouping.recognition import Odds
from kq_vision.games.grouping.retakes import make_sheets
from kq_vision.games.grouping.same_game import CloseCall, Progress, find_games
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.photos.sources import UnreadFile
from kq_vision.weigh.handwriting import Lesson

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    """How photos are grouped, and what the new games start with."""

    rules: Rules  # for new games
    now: datetime  # when new games are entered
    one_game: bool = False  # all photos are of one game, whatever their digits or a move say
    together: bool = True  # a game's sheets, and a sheet's photos, may correct each other
    on_page: bool = False  # the photos were sent to the page, so more sheets may follow


def group_photos(
    photos: Sequence[SheetPhoto],
    settings: Settings,
    kept: Sequence[UnscoredGame] = (),
    *,
    unread: Sequence[UnreadFile] = (),
    lessons: Sequence[Lesson] = (),
    known_players: Collection[str] = (),
    guests: Collection[str] = (),
    edited: Collection[str] = (),
    rematch: Collection[str] = (),
    progress: Progress = lambda share: None,
) -> list[UnscoredGame]:
    """Sort photos into games, and return those together with the `kept` games.

    A kept game comes back as the very same object, unless it is `edited`, gains or loses a photo,
    or has a doubt about its sheets that this call settles or raises. Regrouping moves only sheets
    that aren't pinned. It takes them only from a game that is `edited`, or from a recent game when
    a new photo arrives. A game that has lost all its sheets is still returned, at the end of the
    list.

    Args:
        photos: What is being scanned. The kept games may hold some of it already.
        settings: How to group, and what new games start with.
        kept: The games of the scorebook that the photos could belong to.
        unread: Files that gave no sheet. A game of their time may be missing one.
        lessons: The samples of the known players' handwriting.
        known_players: The scorebook's players. A file with such a name is that player's.
        guests: Those of them who are marked as guests.
        edited: The ids of the kept games that a person's change names.
        rematch: The ids of kept sheets whose photos are to be sorted into sheets anew.
        progress: Is called with the share of the work that is done.

    Returns:
        The games in the order played if all have a time, and else in the order of their photos.
    """
    scanned = {sheet_photo.id for sheet_photo in photos}
    open_games = _games_to_regroup(kept, scanned, edited)
    concerned, bystanders = _split_by_reach(kept, photos, open_games)

    sheets, copies = make_sheets(photos, concerned, rematch, settings.together)
    sheets = players.with_file_names(sheets, known_players)
    sheets, odds = players.with_handwriting(sheets, lessons)
    loose = {sheet.id for sheet in sheets if _may_move(sheet, open_games)}
    if settings.one_game:
        assignments = assign_to_one_game(sheets, scanned)
        close_calls: list[CloseCall] = []
    else:
        assignments, close_calls = _assign(sheets, loose, odds, concerned, progress)
    members = [[sheets[index] for index in assignment.members] for assignment in assignments]
    members = with_digit_checks(players.with_names(members, odds, lessons), lessons, guests)

    games = [*bystanders, *_make_games(assignments, members, concerned, settings)]
    games = with_membership_doubts(games, close_calls, copies, scanned, loose)
    games = with_absent_players(with_missing_sheets(in_order_played(games), unread))
    games = _with_unchanged_games(games, kept, edited)
    for game in games:
        if game not in kept:
            log.info("Game %s has the sheets %s", game.id or "(new)", [s.id for s in game.sheets])
    return games


def _games_to_regroup(
    kept: Sequence[UnscoredGame], scanned: set[str], edited: Collection[str]
) -> set[str]:
    """Find the ids of the kept games whose unpinned sheets may go to another game.

    The sheets of a decided game are all pinned, so only undecided games are ever regrouped.
    """
    has_new_photo = bool(scanned - {photo.id for game in kept for photo in game.photos})
    open_games = set(edited)
    for game in kept:
        if has_new_photo and game.recent and not all(s.pinned for s in game.photographed):
            open_games.add(game.id)
    return open_games


def _may_move(sheet: PlayerSheet, open_games: Collection[str]) -> bool:
    """Tell whether a sheet's game is still to be found: it is new, or unpinned in an open game."""
    return not sheet.pinned and (not sheet.game or sheet.game in open_games)


def _split_by_reach(
    kept: Sequence[UnscoredGame], photos: Sequence[SheetPhoto], named: Collection[str]
) -> tuple[list[UnscoredGame], list[UnscoredGame]]:
    """Split the kept games into those that may be concerned, and those that can't be.

    A game is concerned if its id is `named`, or if it is within reach of the `photos` or of a
    named game's photos. The others are spared the weighing, which is most of the work.
    """
    active = [*photos, *(photo for game in kept if game.id in named for photo in game.photos)]
    concerned = [game for game in kept if game.id in named or is_within_reach(game, active)]
    log.info("%d of %d kept games are compared with the photos", len(concerned), len(kept))
    return concerned, [game for game in kept if game not in concerned]


def _assign(
    sheets: Sequence[PlayerSheet],
    loose: Collection[str],
    odds: Mapping[str, Odds],
    kept: Sequence[UnscoredGame],
    progress: Progress,
) -> tuple[list[Assignment], list[CloseCall]]:
    """Find the game of each `loose` sheet, and report the choices that were close."""
    chances = players.player_chances(sheets, odds)
    same_writer = players.same_writer_chances(sheets, chances)
    grouping = find_games(sheets, loose, kept, same_writer, progress)
    likely_players = [players.sure_player(by_player) for by_player in chances]
    return assign_sheets(sheets, loose, likely_players, grouping, kept), grouping.close_calls


def _make_games(
    assignments: Sequence[Assignment],
    members: Sequence[Sequence[PlayerSheet]],
    kept: Sequence[UnscoredGame],
    settings: Settings,
) -> list[UnscoredGame]:
    """Make a game of each assignment's `members`.

    A kept game that has no assignment is returned with only its known totals.
    """
    kept_by_id = {game.id: game for game in kept}
    games = []
    for number, (assignment, sheets) in enumerate(zip(assignments, members, strict=True)):
        if assignment.game:
            game = kept_by_id[assignment.game]
        else:
            # The scorebook lists games without a time in the order entered, so no two are equal.
            entered = settings.now + timedelta(microseconds=number)
            game = _new_game(sheets, kept_by_id, settings, entered)
        games.append(_with_sheets(game, sheets, assignment))
    assigned = {assignment.game for assignment in assignments}
    return games + [replace(g, sheets=g.known_totals) for g in kept if g.id not in assigned]


def _new_game(
    sheets: Sequence[PlayerSheet],
    kept_by_id: Mapping[str, UnscoredGame],
    settings: Settings,
    entered: datetime,
) -> UnscoredGame:
    """Make an empty game for these sheets.

    If the sheets come from a kept game, the new game inherits that game's rules, time and state.
    """
    origins = Counter(sheet.game for sheet in sheets if sheet.game)
    if not origins:
        on_page = settings.on_page
        return UnscoredGame(rules=settings.rules, entered=entered, on_page=on_page, waiting=on_page)
    origin = kept_by_id[origins.most_common(1)[0][0]]
    return UnscoredGame(
        rules=origin.rules,
        played=origin.played,
        entered=entered,
        on_page=origin.on_page and origin.recent,
        waiting=origin.waiting,
    )


def _with_sheets(
    game: UnscoredGame, sheets: Sequence[PlayerSheet], assignment: Assignment
) -> UnscoredGame:
    """Put the photographed sheets into a game, and renew its time and its prior if need be."""
    was_pinned_here = [bool(game.id) and s.pinned and s.game == game.id for s in sheets]
    if not game.known_totals and not any(was_pinned_here):
        game = dated(game, sheets)
    if not all(sheet.fuse for sheet in sheets):
        prior = None
    elif all(was_pinned_here) and game.prior is not None:
        prior = game.prior
    else:
        prior = assignment.prior
    if assignment.by_person:
        sheets = [replace(sheet, pinned=True) for sheet in sheets]
    return replace(game, sheets=(*sheets, *game.known_totals), prior=prior)


def _with_unchanged_games(
    games: Sequence[UnscoredGame],
    kept: Sequence[UnscoredGame],
    edited: Collection[str],
) -> list[UnscoredGame]:
    """Replace each game by the original kept game, if that isn't `edited` and hasn't changed."""

    def contents(game: UnscoredGame) -> tuple[object, ...]:
        photos = {sheet.photo_ids for sheet in game.photographed}
        return photos, set(game.doubts)

    unedited = {game.id: game for game in kept if game.id not in edited}
    result = []
    for game in games:
        before = unedited.get(game.id)
        result.append(before if before and contents(before) == contents(game) else game)
    return result
