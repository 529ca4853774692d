"""Match photos with the kept games that they could belong to. Nothing is stored here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from kq_rules import Rules
from kq_rules.sheet import CELLS
from kq_vision.book.answers import with_answers
from kq_vision.book.database import ANY, Database
from kq_vision.book.lessons import load_lessons
from kq_vision.book.lineups import load_lineups
from kq_vision.book.sightings import digits_array, load_sightings
from kq_vision.book.verdicts import load_games, with_acceptance
from kq_vision.games.grouping.group_photos import Settings, group_photos
from kq_vision.games.grouping.retakes import equal_cells
from kq_vision.games.grouping.same_game import Progress
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import NEXT_DAY, SAME_EVENING, UnscoredGame, has_everyone_of
from kq_vision.photos.sources import UnreadFile
from kq_vision.reading.job import short_id
from kq_vision.sheets import Game

NEAR_GAMES = 8  # for each moment: more than an evening has
ALIKE_SHEETS = 3  # for each photo; among thousands, a half-filled sheet is like some by chance


@dataclass
class Pending:
    """What is still to be matched: new photos, and the games and sheets that were edited."""

    photos: Sequence[SheetPhoto] = ()
    settings: Settings = field(default_factory=lambda: Settings(Rules(), datetime.now()))
    unread: Sequence[UnreadFile] = ()
    edited: set[str] = field(default_factory=set)  # games, which are scored again
    around: set[str] = field(default_factory=set)  # games whose neighbours may change too
    moved: set[str] = field(default_factory=set)  # sheets, whose game is found anew
    rematch: set[str] = field(default_factory=set)  # sheets, whose photos are matched anew
    rules: Rules | None = None  # for the edited games, in place of their own
    new_lessons: bool = False  # they may name the nameless sheets of recent games


def games_holding(db: Database, sightings: Collection[str]) -> set[str]:
    sheets = f"SELECT sheet FROM sightings WHERE id {ANY}"
    return set(db.column(f"SELECT game FROM sheets WHERE id IN ({sheets})", sightings))


def _games_with_digits(db: Database, photos: Sequence[SheetPhoto]) -> set[str]:
    """Find the games that may hold the same sheets from other photos, however long ago."""
    rows = db.rows("SELECT sheet, digits FROM sightings") if photos else []
    rows = [row for row in rows if len(row[1]) == CELLS]
    if not rows:
        return set()
    guesses = np.array([photo.seen.argmax(axis=1) for photo in photos])
    equal = equal_cells(guesses, digits_array([digits for _, digits in rows]))
    sheets = [rows[n][0] for own in equal for n in np.argsort(-own)[:ALIKE_SHEETS] if own[n]]
    return set(db.column(f"SELECT game FROM sheets WHERE id {ANY}", sheets))


def _games_near(db: Database, column: str, moment: datetime) -> list[str]:
    """Find the games that were "played" or "entered" closest to a moment."""
    return db.column(
        f"""SELECT id FROM games WHERE {column} BETWEEN ? AND ?
        ORDER BY abs(julianday({column}) - julianday(?)) LIMIT ?""",
        (moment - NEXT_DAY).isoformat(),
        (moment + NEXT_DAY).isoformat(),
        moment.isoformat(),
        NEAR_GAMES,
    )


def _nearby_games(db: Database, photos: Sequence[SheetPhoto], pending: Pending) -> set[str]:
    """Find every kept game that the photos or the edited sheets could belong to."""
    holding = games_holding(db, [photo.id for photo in photos])
    loose = with_answers(db, load_sightings(db, "sheet", pending.moved | pending.rematch))
    targets = [each.answer(kind) for each in (*photos, *loose) for kind in ("game", "retake")]
    games = pending.edited | pending.around | holding | games_holding(db, targets)
    games |= _games_with_digits(db, photos)
    times = [photo.time for photo in (*photos, *loose)]
    moments = {time.clock.replace(minute=0, second=0, microsecond=0) for time in times if time}
    for played in db.column(f"SELECT played FROM games WHERE id {ANY}", pending.around):
        moments.add(datetime.fromisoformat(played))
    for moment in moments:
        games.update(_games_near(db, "played", moment))
    if pending.settings.on_page or not all(times):
        games.update(_games_near(db, "entered", datetime.now()))
    return games


def _last_players(game: UnscoredGame, decided: Collection[Game]) -> list[str]:
    """List the players of the last game that was decided before this one on its evening."""
    played = game.played or game.entered
    earlier = {
        other.played: other
        for other in decided
        if other.id != game.id and other.played and played - SAME_EVENING < other.played <= played
    }
    return ["" if s.unnamed else s.player for s in earlier[max(earlier)].counted] if earlier else []


def match(
    db: Database, pending: Pending, progress: Progress = lambda share: None
) -> dict[UnscoredGame, Game | None]:
    """Sort what is pending into games, and score those that are new or have changed.

    The kept games that it was compared with come too, with None in place of a new verdict.
    """
    photos = with_answers(db, pending.photos)
    kept = load_lineups(db, _nearby_games(db, photos, pending), pending.moved)
    if pending.rules:
        kept = [replace(g, rules=pending.rules) if g.id in pending.edited else g for g in kept]
    lineups = group_photos(
        photos,
        pending.settings,
        kept,
        unread=pending.unread,
        lessons=load_lessons(db),
        edited=pending.edited,
        rematch=pending.rematch,
        new_lessons=pending.new_lessons,
        progress=progress,
    )
    found: dict[UnscoredGame, Game | None] = {}
    unedited = {game.id for game in kept} - pending.edited
    decided = [game for game in load_games(db, unedited, digits=False) if game.decided]
    for lineup in lineups:
        if lineup.waiting and has_everyone_of(lineup, _last_players(lineup, decided)):
            lineup = replace(lineup, waiting=False)
        if not lineup.id:
            wanted = short_id(
                min(photo.id for entry in lineup.photographed for photo in entry.photos)
            )
            lineup = replace(lineup, id=db.free_id(wanted, ["games"], [each.id for each in found]))
        found[lineup] = None if lineup in kept else with_acceptance(db, score_game(lineup))
    return found
