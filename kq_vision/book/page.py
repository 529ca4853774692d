"""The game that is being played on the page, and the photos that are sent to it."""

import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, datetime

from kq_rules import Rules
from kq_rules.standings import name_key
from kq_vision.book import edits, uploads
from kq_vision.book.database import ANY, Database
from kq_vision.book.editing import Edit
from kq_vision.book.lineups import load_lineups
from kq_vision.book.matching import Pending, games_holding, match
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.sightings import load_sightings
from kq_vision.book.uploads import CURRENT_GAME
from kq_vision.book.verdicts import encode_rules, load_games
from kq_vision.errors import ConflictError, GoneError
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import SAME_EVENING, UnscoredGame
from kq_vision.photos.times import PhotoTime, game_day
from kq_vision.sheets import OWN

GAME_KEY = "game key"  # the setting that changes whenever the next game begins
NEW_GAME = "step.new-game"
MAX_PHOTOS = 20  # in a game: ten players, each photographed twice


def token(book: Scorebook, renew: bool = False) -> str:
    """Load the secret that lets a phone in. The first call makes it."""
    with book.read() as db:
        found = db.setting("token")
    if found and not renew:
        return found
    with book.write() as db:
        db.put("settings", id="token", value=secrets.token_urlsafe(16))
        return db.setting("token")


def current_game(db: Database) -> str:
    """The id of the game on the page, or nothing before its first sheet."""
    return db.value("SELECT id FROM games WHERE id = ?", db.setting(CURRENT_GAME)) or ""


def game_key(db: Database) -> str:
    """The text that ties a request to the game which the person saw."""
    return db.setting(GAME_KEY) or "first"


def game_holding(db: Database, sheet: str) -> str:
    """Find the kept game with this sheet, which goes by the id of any of its photos."""
    games = games_holding(db, [sheet]) or db.column("SELECT game FROM sheets WHERE id = ?", sheet)
    if not games:
        raise GoneError("error.gone")
    return min(games)


def revision(db: Database) -> str:
    """A text that every step and every undo changes, whichever program makes it."""
    return str(db.value("SELECT count(*) || '-' || coalesce(max(id), 0) FROM steps"))


def version(book: Scorebook) -> object:
    """A value that differs whenever the scorebook may look different, as the key of a cache."""
    written = None
    with book.read() as db, suppress(OSError):
        written = book.path.stat().st_mtime_ns, revision(db)
    return written, game_day(datetime.now())


def _point_at(db: Database, game: str, begins: bool) -> None:
    db.put("settings", id=CURRENT_GAME, value=game)
    if begins:
        db.put("settings", id=GAME_KEY, value=secrets.token_hex(4))


def _sheets_in(db: Database, game: str) -> list[str]:
    return db.column("SELECT id FROM sheets WHERE game = ?", game)


@contextmanager
def page_edit(book: Scorebook, key: str | None = None) -> Iterator[Edit]:
    """Make a step from the page. The first sheet of a later game puts that game on the page.

    With a `key`, it is refused once another game is there.
    """
    with book.edit() as edit:
        db = edit.db
        if key and key != game_key(db):
            raise ConflictError("web.other-game")
        before, key = current_game(db), game_key(db)
        sheets = _sheets_in(db, before)
        yield edit
        edit.settle()
        if key != game_key(db):
            return
        # Its sheets may have turned out to be of another game.
        own = {current_game(db)} - {""} or games_holding(db, sheets)
        tonight = (datetime.now() - SAME_EVENING).isoformat()
        latest = db.value(
            f"""SELECT id FROM games WHERE id {ANY} OR (id {ANY} AND on_page)
            ORDER BY entered > ? DESC, played DESC, entered DESC""",
            own,
            edit.new_games,
            tonight,
        )
        if latest:
            _point_at(db, latest, begins=bool(own) and latest not in own)


def _entry_of(
    photo: SheetPhoto, lineups: Collection[UnscoredGame]
) -> tuple[UnscoredGame, PlayerSheet]:
    found = (
        (g, e) for g in lineups for e in g.photographed if photo.id in (p.id for p in e.photos)
    )
    return next(found)


def _refuse_other_sheet(edit: Edit, game: UnscoredGame, entry: PlayerSheet, replaced: str) -> None:
    """Raise where a retake plainly shows another player's or another game's sheet."""
    own, game_id = {photo.id for photo in edit.photos_of(replaced)}, edits.game_of(edit, replaced)
    if any(photo.id in own for photo in entry.photos):
        return
    (kept,) = load_games(edit.db, [game_id])
    sheet = next((each for each in kept.sheets if each.id in own), None)
    player = entry.naming.player
    named = bool(player and sheet and not sheet.unnamed)
    is_anothers = named and sheet is not None and name_key(player) != name_key(sheet.player)
    of_other_game = game.id != game_id and len(game.sheets) > 1 and game.cross_checked
    if entry.game or is_anothers or of_other_game:
        raise ConflictError("web.others-sheet" if player else "web.other-sheet", player=player)


def _describe_photos(edit: Edit, photos: Sequence[str], is_retake: bool) -> None:
    """Note whose photo an undo would take back, as anybody may tap that."""
    sheets = f"SELECT sheet FROM sightings WHERE id {ANY}"
    players = f"SELECT player FROM sheets WHERE id IN ({sheets})"
    player = edit.db.value(f"SELECT name FROM players WHERE id IN ({players})", photos)
    if player and len(photos) == 1:
        edit.describe("step.photo-of", player=player)
    else:
        edit.describe("step.retake" if is_retake else "step.photo")


def add_photos(
    edit: Edit, photos: Sequence[SheetPhoto], rules: Rules, name: str = "", replaces: str = ""
) -> list[str]:
    """Put sent photos into the games that they belong to, and return their ids.

    They come from `identify`. `name` and `replaces` are for a single sheet, which keeps any
    name that a person gave it before.
    """
    db, sent = edit.db, PhotoTime(datetime.now().replace(microsecond=0), origin="sent")
    photos = [p if p.taken else replace(p, time=sent) for p in photos]
    ids = list(dict.fromkeys(photo.id for photo in photos))
    known = {photo.id: photo for photo in load_sightings(db, "id", ids)}
    photos = list({photo.id: known.get(photo.id, photo) for photo in photos}.values())
    pending = Pending(photos, Settings(rules, datetime.now(), on_page=True))
    if len(photos) == 1 and (name or replaces):
        game, entry = _entry_of(photos[0], match(db, pending))
        edit.scanned = {ids[0]: entry.photos}
        owned = entry.naming.by == "person"
        if replaces:
            _refuse_other_sheet(edit, game, entry, replaces)
            owned = owned or any(p.answer("name") for p in edits.answered_photos(edit, replaces))
            others = [p.id for p in edit.photos_of(replaces) if p.id != ids[0]]
            edits.retake(edit, ids[0], others[0] if others else None)
        if name and not owned:
            edits.set_name(edit, ids[0], name)
    edit.pending = replace(edit.pending, photos=photos, settings=pending.settings)
    edit.settle()
    _describe_photos(edit, ids, bool(replaces))
    games = games_holding(db, ids)
    counts = f"SELECT count(*) FROM sightings JOIN sheets ON sheets.id = sheet WHERE game {ANY}"
    if any(count > MAX_PHOTOS for count in db.column(f"{counts} GROUP BY game", games)):
        raise ConflictError("web.full", limit=MAX_PHOTOS)
    if not current_game(db):  # a late sheet of a game that has ended leaves the page empty
        for lineup in load_lineups(db, games):
            if not lineup.closed:
                _point_at(db, lineup.id, begins=False)
    return ids


def complete_game(edit: Edit, game: str) -> None:
    """Say that no sheet is missing from a game."""
    edits.complete(edit, _sheets_in(edit.db, game))


def confirm_sheets(edit: Edit, game: str) -> None:
    """Say that all sheets which a game holds are of that game."""
    sheets = _sheets_in(edit.db, game)
    for sheet in sheets[1:]:
        edits.move(edit, sheet, sheets[0])


def swap_names(edit: Edit, one: str, other: str) -> None:
    """Give each of two sheets the other's player."""
    players = []
    for sheet in (one, other):
        (game,) = load_games(edit.db, [game_holding(edit.db, sheet)])
        players += [None if s.unnamed else s.player for s in game.sheets if s.id == sheet]
    edits.set_name(edit, one, players[1])
    edits.set_name(edit, other, players[0])
    edit.describe("step.swap")


def part(edit: Edit, photo: str) -> None:
    """Say that a photo shows another sheet than those that it was put with."""
    for other in edits.answered_photos(edit, photo):
        if other.answer("retake") == photo:
            edits.retake(edit, other.id, None)
    edits.retake(edit, photo, OWN)
    edit.describe("step.part")


def rescorable(db: Database, rules: Rules, since: date = date.min) -> list[str]:
    """Find the games that were scored by other rules, and have all their digits."""
    return db.column(
        """SELECT id FROM games WHERE rules != ? AND day >= ?
        AND id NOT IN (SELECT game FROM sheets WHERE total IS NOT NULL)""",
        encode_rules(rules),
        since.isoformat(),
    )


def next_game(edit: Edit, carried: Sequence[str] = ()) -> None:
    """End the game on the page, and erase its photos. The next begins with the `carried` sheets."""
    db, game = edit.db, current_game(edit.db)
    leaving = {photo.id for sheet in carried for photo in edit.photos_of(sheet)}
    edits.complete(edit, [sheet for sheet in _sheets_in(db, game) if sheet not in leaving])
    edits.complete(edit, carried, False)
    for sheet in carried:
        edits.move(edit, sheet, OWN if sheet == carried[0] else carried[0])
    edit.settle()
    edit.describe(NEW_GAME)
    if game or carried:
        _point_at(db, edits.game_of(edit, carried[0]) if carried else "", begins=True)
        uploads.erase_all_but(db, current_game(db))
