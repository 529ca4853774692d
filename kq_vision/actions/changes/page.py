"""The changes that only the page makes: photos come in one by one, and one game follows another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from kq_rules import Rules
from kq_rules.standings import name_key
from kq_vision.actions.changes.fields import require_photos
from kq_vision.actions.changes.games import CompleteGame
from kq_vision.actions.changes.photos import AddPhotos
from kq_vision.actions.changes.sheets import MoveSheet
from kq_vision.actions.regrouping import Pending, regroup
from kq_vision.actions.step import Step, apply
from kq_vision.book import page_state, sheet_rows, uploads
from kq_vision.book.lessons import load_lessons
from kq_vision.book.sheet_rows import game_holding
from kq_vision.book.sightings import load_sightings
from kq_vision.errors import ConflictError
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.parsing import clean_name
from kq_vision.photos.times import PhotoTime
from kq_vision.sheets import OWN, Sheet, digits_by_cell

MAX_PHOTOS = 20  # In one game. That is ten players, each with a retake.
# A sheet counts as legible if at least this many of its digits are sure. Two players' sheets agree
# in about an eighth of their cells. So the chance that another player's sheet agrees in half of
# this many cells is below one in 300.
LEGIBLE_CELLS = 9


class OtherSheetError(ConflictError):
    """A supposed retake shows another sheet than the one that it would replace."""

    code = "other-sheet"


def _has_mostly_other_digits(photo: SheetPhoto, sheet: Sheet) -> bool:
    """Tell whether a sheet is legible, and a photo differs in most of the digits that are sure."""
    are_equal = [
        digit == guess
        for (cell, digit), guess in zip(digits_by_cell(sheet).items(), photo.guesses, strict=True)
        if digit is not None and cell not in sheet.uncertain
    ]
    return len(are_equal) >= LEGIBLE_CELLS and 2 * sum(are_equal) < len(are_equal)


@dataclass(frozen=True)
class SendPhotos:
    """Add the photos that a phone sent to the games that they belong to.

    The last three fields apply only if the photos show a single sheet.
    """

    # They must have their ids from `with_final_ids`.
    photos: Sequence[SheetPhoto] = field(repr=False)
    rules: Rules  # For a new game.
    name: str = ""  # The sheet's player, unless a person has named the sheet before.
    replaces: str = ""  # The sheet of which this is a retake.
    anyway: bool = False  # Replace that sheet even if the photo seems to show another one.

    def carry_out(self, step: Step) -> list[str]:
        """Add the photos, and return their ids."""
        photos = self._to_add(step)
        settings = Settings(self.rules, datetime.now(), on_page=True)
        if len(photos) == 1 and (self.name or self.replaces):
            self._answer_for_sender(step, photos[0], settings)
        games = apply(step, AddPhotos(photos, settings))
        if sheet_rows.most_photos_in_a_game(step.db, [game.id for game in games]) > MAX_PHOTOS:
            raise ConflictError("web.full", limit=MAX_PHOTOS)
        if not page_state.current_game(step.db):
            for game in games:
                if not game.closed:  # A late sheet of a game that has ended leaves the page empty.
                    page_state.set_current_game(step.db, game.id)
        player = sheet_rows.player_of(step.db, photos[0].id)
        if player and len(photos) == 1:
            step.describe("step.photo-of", player=player)
        else:
            step.describe("step.retake" if self.replaces else "step.photo")
        return [photo.id for photo in photos]

    def _to_add(self, step: Step) -> list[SheetPhoto]:
        """List the photos without repeats.

        A photo that is kept already is loaded from the scorebook. A new photo that doesn't say when
        it was taken gets the present time.
        """
        sent = PhotoTime(datetime.now().replace(microsecond=0), origin="sent")
        photos = {p.id: p if p.taken else replace(p, time=sent) for p in self.photos}
        photos |= {photo.id: photo for photo in load_sightings(step.db, "id", photos)}
        return list(photos.values())

    def _answer_for_sender(self, step: Step, photo: SheetPhoto, settings: Settings) -> None:
        """Store what the request says about its one sheet, before that sheet is added."""
        regrouped = regroup(step.db, Pending([photo], settings), load_lessons(step.db))
        game, sheet = regrouped.find(photo.id)
        was_named = sheet.naming.by == "person"
        if self.replaces:
            old_photos = require_photos(step, self.replaces)
            is_same_sheet = bool({old.id for old in old_photos} & {new.id for new in sheet.photos})
            if not is_same_sheet and not self.anyway:
                self._refuse_other_sheet(step, game, sheet)
                self._refuse_other_digits(step, photo, old_photos[0].id)
            was_named = was_named or any(old.answer("name") for old in old_photos)
            other_ids = [old.id for old in old_photos if old.id != photo.id]
            step.answer([photo], "retake", other_ids[0] if other_ids else None)
        if self.name and not was_named:
            step.answer(sheet.photos, "name", clean_name(self.name))

    def _refuse_other_sheet(self, step: Step, game: UnscoredGame, sheet: PlayerSheet) -> None:
        """Raise if a supposed retake plainly shows another player's or another game's sheet.

        `sheet` and `game` are where the photo would go if nobody had called it a retake.
        """
        player = sheet.naming.player
        old_player = sheet_rows.player_of(step.db, self.replaces)
        is_other_player = player and old_player and name_key(player) != name_key(old_player)
        fits_its_game = len(game.sheets) > 1 and game.cross_checked
        is_other_game = fits_its_game and game.id != game_holding(step.db, self.replaces)
        if sheet.game or is_other_player or is_other_game:
            key = "web.others-sheet" if player else "web.other-sheet"
            raise OtherSheetError(key, player=player)

    def _refuse_other_digits(self, step: Step, photo: SheetPhoto, old_id: str) -> None:
        """Raise if a supposed retake has little in common with the sheet that it would replace."""
        for old_sheet in step.game_of(old_id).sheets:
            if old_sheet.id == old_id and _has_mostly_other_digits(photo, old_sheet):
                raise OtherSheetError("web.other-digits")


@dataclass(frozen=True)
class RejectRecognition:
    """Say that the scanner recognised the wrong player's handwriting: "That isn't Max".

    The sheet then has no player until a person names it.
    """

    sheet: str

    def carry_out(self, step: Step) -> None:
        """Store the answer."""
        step.describe("step.unrecognise", player=sheet_rows.player_of(step.db, self.sheet) or "?")
        step.answer(require_photos(step, self.sheet), "unrecognised", 1)


@dataclass(frozen=True)
class StartNextGame:
    """End the game on the page, and begin the next one with the `carried` sheets, if any."""

    carried: Sequence[str] = ()

    def carry_out(self, step: Step) -> None:
        """Move the sheets, complete the game that they leave, and erase that game's photos."""
        db = step.db
        ended_game = page_state.current_game(db)
        leaving = sheet_rows.sheets_holding(db, self.carried)
        staying = [sheet for sheet in sheet_rows.sheets_in(db, ended_game) if sheet not in leaving]
        for sheet_id in self.carried:
            first = self.carried[0]
            apply(step, MoveSheet(sheet_id, OWN if sheet_id == first else first))
        if staying:
            apply(step, CompleteGame(staying[0]))
        step.update_games()
        step.describe("step.new-game")
        if ended_game or self.carried:
            next_game = game_holding(db, self.carried[0]) if self.carried else ""
            page_state.set_current_game(db, next_game)
            page_state.renew_game_key(db)
            uploads.erase_all_but(db, next_game)
