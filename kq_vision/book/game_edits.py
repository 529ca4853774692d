"""What a person can change about a kept game: typed sheets, known totals, and the game itself."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from kq_rules import Rules
from kq_rules.standings import name_key
from kq_vision.book import edits
from kq_vision.book.database import Database
from kq_vision.book.editing import Edit
from kq_vision.book.lineups import delete_game, load_lineups, store_game
from kq_vision.book.matching import Pending, match
from kq_vision.book.players import mark_guest, player_id, rename
from kq_vision.book.queries import game_ids
from kq_vision.book.sightings import digits_text, made_from_digits
from kq_vision.book.verdicts import load_games
from kq_vision.errors import ConflictError
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.sheet_photo import TYPED, SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.photos.sources import Source
from kq_vision.photos.times import game_day
from kq_vision.reading.job import short_id
from kq_vision.sheets import Game

SHEET_TABLES = ("sheets", "sightings")  # their ids are of one kind


def refuse_second_sheet(game: Game, player: str, sheet: str) -> None:
    """Raise where the player has another sheet than this one in the game."""
    for other in game.sheets_of(player):
        if other.id != sheet:
            raise ConflictError("book.second-sheet", player=player, game=game.label, sheet=other.id)


def typed_evidence(db: Database, digits: Sequence[int], wanted: str = "") -> SheetPhoto:
    """Make a sighting that is sure of these digits."""
    key = db.free_id(wanted or short_id(digits_text(digits)), SHEET_TABLES)
    sighting = made_from_digits(digits, {})
    return SheetPhoto(key, f"{TYPED} {key}", Source(""), None, sighting, TYPED, stored=True)


def _same_sheet(edit: Edit, game: Game, typed: SheetPhoto, player: str) -> str:
    """Find the game's sheet that these typed digits are for. Raises where they are another's."""
    for lineup in match(edit.db, Pending([typed], Settings(game.rules, datetime.now()))):
        for entry in lineup.photographed:
            kept = [photo.id for photo in entry.photos if photo.id != typed.id]
            if kept and len(kept) < len(entry.photos):
                is_own = name_key(entry.naming.player) in ("", name_key(player))
                if entry.game != game.id or not is_own:
                    (kept_game,) = load_games(edit.db, [entry.game], digits=False)
                    raise ConflictError("book.typed-twice", game=kept_game.label)
                return kept[0]
    return ""


def add_typed(edit: Edit, game: Game, digits: Sequence[int], player: str) -> bool:
    """Enter a typed sheet in a game. Returns whether it replaces or corrects one of that player."""
    typed = typed_evidence(edit.db, digits)
    sheet = _same_sheet(edit, game, typed, player)
    replaces = bool(sheet or game.sheets_of(player))
    for own in game.sheets_of(player):
        photos = edit.photos_of(own.id)
        if sheet not in [photo.id for photo in photos]:
            if any(photo.engine != TYPED for photo in photos):
                refuse_second_sheet(game, player, sheet)
            edits.remove_sheet(edit, own.id)
    if not sheet:
        (lineup,) = load_lineups(edit.db, [game.id])
        entry, sheet = (
            PlayerSheet(id=typed.id, photos=(typed,), naming=Naming(player, "person"), pinned=True),
            typed.id,
        )
        lineup = replace(lineup, sheets=(*lineup.sheets, entry))
        store_game(edit.db, lineup, score_game(lineup))
    for cell, digit in enumerate(digits):  # as answers, they outweigh any photo of the sheet
        edits.set_cell(edit, sheet, cell, digit)
    edits.set_name(edit, sheet, player)
    edits.drop(edit, sheet, False)
    edit.describe("step.typed", player=player)
    return replaces


def set_total(edit: Edit, game: Game, player: str, total: int) -> None:
    """Enter a sheet of which only the total is known, or correct that total."""
    key = edit.db.free_id(short_id(f"{game.id} {name_key(player)}"), SHEET_TABLES)
    for own in game.sheets_of(player):
        if own.digits:
            refuse_second_sheet(game, player, "")
        key = own.id
    row = {"game": game.id, "player": player_id(edit.db, player), "named_by": "person"}
    edit.db.put("sheets", id=key, **row, total=total)
    edit.touch(game.id)
    edit.describe("step.total", player=player)


def _after_others(db: Database, day: date | None) -> datetime:
    """Time a game without photos so that its day's other games keep their numbers."""
    if day is None or day == game_day(datetime.now()):
        return datetime.now()
    last = db.value("SELECT max(played) FROM games WHERE day = ?", day.isoformat())
    return datetime.fromisoformat(last or day.isoformat())


def add_game(edit: Edit, day: date | None, rules: Rules, player: str, total: int) -> str:
    """Begin a game, by default today, with the first of its known totals. Returns its id."""
    played = _after_others(edit.db, day)
    key = edit.db.free_id(short_id(str(played)), ["games"])
    sheet = edit.db.free_id(short_id(f"{key} {name_key(player)}"), SHEET_TABLES)
    lineup = UnscoredGame(
        id=key,
        rules=rules,
        played=played,
        entered=datetime.now(),
        sheets=(PlayerSheet(id=sheet, known_total=total, naming=Naming(player, "person")),),
    )
    store_game(edit.db, lineup, score_game(lineup))
    return key


def rename_player(edit: Edit, old: str, new: str) -> int:
    """Rename a player, or merge two who never met in a game. Returns their kept sheets."""
    if name_key(old) != name_key(new):
        for game in load_games(edit.db, game_ids(edit.db), digits=False):
            if game.sheets_of(old) and game.sheets_of(new):
                raise ConflictError("book.both-played", old=old, new=new, game=game.label)
    edit.describe("step.rename", old=old, new=new)
    return rename(edit.db, old, new)


def set_guest(edit: Edit, player: str, guest: bool) -> None:
    """Leave a player out of the standings, or take them in again."""
    mark_guest(edit.db, player, guest)
    edit.describe("step.guest" if guest else "step.regular", player=player)


def accept(edit: Edit, game: Game, accepted: bool = True) -> None:
    """Let an undecided game stand until a digit or a sheet of it changes, or take that back."""
    if accepted and not game.ranking:
        raise ConflictError("book.no-ranking", game=game.label)
    edit.db.run("UPDATE games SET accepted = ? WHERE id = ?", accepted, game.id)
    edit.describe("step.accept" if accepted else "step.reopen", game=game.label)


def remove_game(edit: Edit, game: Game) -> None:
    for sheet in game.sheets:
        if not sheet.duplicate_of:
            edits.remove_sheet(edit, sheet.id)
    delete_game(edit.db, game.id)
    edit.describe("step.remove-game", game=game.label)


def rescore(edit: Edit, games: Sequence[Game], rules: Rules) -> list[tuple[Game, Game]]:
    """Score games by other rules. Returns those that changed, as they were and as they are now.

    A game with a known total keeps its rules, as that total can't be worked out again.
    """
    edit.settle()
    edit.describe("step.rescore")
    changed = []
    for game in games:
        known = "SELECT 1 FROM sheets WHERE game = ? AND total IS NOT NULL"
        if game.rules != rules and not edit.db.value(known, game.id):
            edit.pending = Pending(edited={game.id}, rules=rules)
            edit.settle()
            changed += [(game, new) for new in load_games(edit.db, [game.id], digits=False)]
    return changed
