"""The changes that need no photo: typed digits, known totals, and games of known totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

from kq_rules import Rules
from kq_rules.standings import name_key
from kq_rules.totals import highest_possible_total
from kq_vision.actions.changes.sheets import DropSheet, RemoveSheet, SetCell, SetName
from kq_vision.actions.regrouping import Pending, regroup
from kq_vision.actions.step import Step, apply
from kq_vision.book.database import Database
from kq_vision.book.ids import free_game_id, free_sheet_id, short_id
from kq_vision.book.queries import last_played_on
from kq_vision.book.sheet_rows import put_sheet
from kq_vision.book.sightings import put_sighting, typed_photo
from kq_vision.book.unscored_games import store_game
from kq_vision.days import check_game_day
from kq_vision.errors import ConflictError, UsageError
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.sheet_photo import TYPED, SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.parsing import clean_name
from kq_vision.photos.times import game_day
from kq_vision.sheets import Game, Sheet


def _check_total(total: int, rules: Rules) -> None:
    highest = highest_possible_total(rules)
    if not 0 <= total <= highest:
        raise UsageError("error.total-impossible", total=total, highest=highest)


def _total_id(db: Database, game_id: str, player: str, taken: Sequence[str] = ()) -> str:
    return free_sheet_id(db, short_id(f"{game_id} {name_key(player)}"), taken)


def _second_sheet_error(game: Game, player: str, first: Sheet) -> ConflictError:
    """Make the error for a player who has a sheet with digits in this game already."""
    return ConflictError("book.second-sheet", player=player, game=game.label, sheet=first.id)


@dataclass(frozen=True)
class SetTotal:
    """Enter a player's sheet of which only the total is known, or correct such a total."""

    game: str
    player: str
    total: int

    def carry_out(self, step: Step) -> None:
        """Store the total. It is refused if the player's sheet in that game has digits."""
        game = step.game(self.game)
        player = clean_name(self.player)
        _check_total(self.total, game.rules)
        sheet_id = _total_id(step.db, game.id, player)
        for sheet in game.sheets_of(player):
            if sheet.digits:
                raise _second_sheet_error(game, player, sheet)
            sheet_id = sheet.id
        step.touch([game.id])
        put_sheet(step.db, sheet_id, game.id, player, self.total)
        step.describe("step.total", player=player)


@dataclass(frozen=True)
class AddGame:
    """Enter a game of which only the totals are known. Without a day, it was played today."""

    day: date | None
    rules: Rules
    totals: Sequence[tuple[str, int]]  # Each player with their points.

    def carry_out(self, step: Step) -> str:
        """Store the game, and return its id. Of two totals for one player, the later stands."""
        played = self._time(step.db)
        # If the id followed from the day alone, two laptops would give it to different games.
        game_id = free_game_id(step.db, short_id(f"{played} {datetime.now()}"))
        sheets: dict[str, PlayerSheet] = {}
        for name, total in self.totals:
            player = clean_name(name)
            _check_total(total, self.rules)
            sheet_id = _total_id(step.db, game_id, player, [sheet.id for sheet in sheets.values()])
            naming = Naming(player, "person")
            sheets[name_key(player)] = PlayerSheet(id=sheet_id, known_total=total, naming=naming)
            step.describe("step.total", player=player)
        game = UnscoredGame(
            id=game_id,
            rules=self.rules,
            played=played,
            entered=datetime.now(),
            sheets=tuple(sheets.values()),
        )
        store_game(step.db, game, score_game(game))
        step.new_games.add(game_id)
        return game_id

    def _time(self, db: Database) -> datetime:
        """Choose a time that makes the game its day's last, so the others keep their numbers."""
        now = datetime.now()
        if self.day is None or self.day == game_day(now):
            return now
        check_game_day(self.day, today=now.date())
        return last_played_on(db, self.day) or datetime.combine(self.day, time())


@dataclass(frozen=True)
class AddTypedSheet:
    """Enter a player's 36 typed digits in a game.

    If they are nearly the digits of a photo in that game, they correct that photo's sheet.
    Otherwise they make a new sheet, in place of any that was typed for the player before.
    """

    game: str
    player: str
    digits: Sequence[int]

    def carry_out(self, step: Step) -> bool:
        """Store the digits, and return whether they replace or correct a sheet."""
        game = step.game(self.game)
        player = clean_name(self.player)
        typed = typed_photo(step.db, self.digits)
        sheet_id = self._sheet_with_same_digits(step, game, typed)
        replaces = bool(sheet_id or game.sheets_of(player))
        for other in game.sheets_of(player):
            photos = step.photos_of(other.id)
            if sheet_id in [photo.id for photo in photos]:
                continue
            if any(photo.engine != TYPED for photo in photos):
                raise _second_sheet_error(game, player, other)
            apply(step, RemoveSheet(other.id))
        if not sheet_id:
            sheet_id = typed.id
            step.touch([game.id])
            put_sheet(step.db, sheet_id, game.id, player)
            put_sighting(step.db, typed, sheet_id)
        # Store the digits as answers, so that they outweigh any photo of the sheet.
        for cell, digit in enumerate(self.digits):
            apply(step, SetCell(sheet_id, cell, digit))
        apply(step, SetName(sheet_id, player))
        apply(step, DropSheet(sheet_id, dropped=False))
        step.describe("step.typed", player=player)
        return replaces

    def _sheet_with_same_digits(self, step: Step, game: Game, typed: SheetPhoto) -> str:
        """Find the kept sheet that has nearly the typed digits. The id is empty if there is none.

        Raises `ConflictError` if that sheet is another player's, or is in another game.
        """
        pending = Pending([typed], Settings(game.rules, datetime.now()))
        _, sheet = regroup(step.db, pending, lessons=()).find(typed.id)
        kept_ids = [photo.id for photo in sheet.photos if photo.id != typed.id]
        if not kept_ids:
            return ""
        is_players = name_key(sheet.naming.player) in ("", name_key(self.player))
        if sheet.game != game.id or not is_players:
            raise ConflictError("book.typed-twice", game=step.game(sheet.game).label)
        return kept_ids[0]
