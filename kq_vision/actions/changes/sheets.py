"""The changes to one sheet: its cells, its player, and where it belongs.

Most of them are stored as answers on the sheet's photos.
"""

from collections.abc import Collection
from dataclasses import dataclass

from kq_rules.sheet import CELL_NAMES
from kq_vision.actions.changes.fields import MoveField, require_photo, require_photos
from kq_vision.actions.step import Step, apply
from kq_vision.book import sheet_rows
from kq_vision.book.answers import delete_answers
from kq_vision.book.players import known_player
from kq_vision.book.sheet_rows import game_holding
from kq_vision.book.unscored_games import load_unscored_games
from kq_vision.digits.candidates import position_after_answer
from kq_vision.errors import ConflictError
from kq_vision.games.sheet_photo import TYPED
from kq_vision.parsing import clean_name
from kq_vision.photos.patches import corners_of
from kq_vision.sheets import OWN


@dataclass(frozen=True)
class SetCell:
    """Say what is in a cell: a digit, or EMPTY. None goes back to the scanner's own reading."""

    sheet: str
    cell: int  # From 0 for A1 to 35 for F6, row by row.
    value: int | None

    def carry_out(self, step: Step) -> None:
        """Store the answer. If the field's position is in doubt, the answer may also move it."""
        for photo in require_photos(step, self.sheet):
            if self.value is None or self.cell != photo.telling_cell or photo.answered_cells:
                continue
            crossings = position_after_answer(photo.sighting, self.cell, self.value)
            if crossings is not None:
                corners = corners_of(crossings).ravel().tolist()
                apply(step, MoveField(photo.id, corners, as_given=True))
        step.describe_on(self.sheet, "step.cell", cell=CELL_NAMES[self.cell])
        step.answer(step.photos_of(self.sheet), self.cell, self.value)


@dataclass(frozen=True)
class SetName:
    """Say whose sheet it is. None takes that back.

    This may give a player two sheets in one game. That isn't refused, as it may be the first
    half of a swap, or show that the sheets are of two games. The game gets a doubt instead.
    """

    sheet: str
    name: str | None
    # Set this for a name that was picked from a list. If that player has been renamed or forgotten
    # since, the change is refused, and the old name doesn't come back as a second person.
    must_be_known: bool = False

    def carry_out(self, step: Step) -> None:
        """Store the name."""
        name = None if self.name is None else clean_name(self.name)
        if name and self.must_be_known and not known_player(step.db, name):
            raise ConflictError("book.player-gone", player=name)
        if name:
            step.describe("step.name", player=name)
        else:
            step.describe_on(self.sheet, "step.unname")
        if photos := step.photos_of(self.sheet):
            step.answer(photos, "name", name)
        else:
            step.touch([game_holding(step.db, self.sheet)])
            sheet_rows.set_player(step.db, self.sheet, name)


@dataclass(frozen=True)
class SwapNames:
    """Give each of two sheets the other's player."""

    sheet: str
    other: str

    def carry_out(self, step: Step) -> None:
        """Store both names."""
        player = sheet_rows.player_of(step.db, self.sheet)
        other_player = sheet_rows.player_of(step.db, self.other)
        apply(step, SetName(self.sheet, other_player))
        apply(step, SetName(self.other, player))
        step.describe("step.swap")


@dataclass(frozen=True)
class MoveSheet:
    """Put a sheet into the game of the sheet `to`, or with OWN into a new game.

    Moving a sheet to one of its own game confirms that it belongs there. A sheet that was dropped
    counts again.
    """

    sheet: str
    to: str

    def carry_out(self, step: Step) -> None:
        """Store where the sheet belongs."""
        step.describe_on(self.sheet, "step.move")
        photos = step.photos_of(self.sheet)
        target_photos = [] if self.to == OWN else step.photos_of(self.to)
        target_game = "" if self.to == OWN else game_holding(step.db, self.to)
        if target_game != game_holding(step.db, self.sheet):
            # "That's everyone" was said of the game that the sheet is leaving.
            step.take_answer_back(photos, "complete")
        step.take_answer_back(photos, "dropped")
        if not photos or (target_game and not target_photos):
            self._move_row(step, target_game)
            return
        photo_ids = [photo.id for photo in photos]
        if self.to in photo_ids:
            step.answer(photos, "game", None)
        elif self.to == OWN:
            step.answer(photos, "game", OWN)
        else:
            step.answer(photos, "game", self._photo_to_follow(step, target_game, photo_ids))

    def _photo_to_follow(self, step: Step, game_id: str, photo_ids: Collection[str]) -> str:
        """Choose the photo of the target game that the answer "game" will name.

        A sheet *follows* the photo that its answer names. Usually that is `to`. But `to` may itself
        follow this sheet, directly or through others. The two would then only point at each other,
        and nothing would tie them to the rest of their game. So in that case, choose a photo of the
        game that doesn't follow this sheet.
        """
        (game,) = load_unscored_games(step.db, [game_id])
        moved_to = {photo.id: photo.answer("game") for photo in game.photos}
        followers = set(photo_ids)
        while more := {photo for photo, to in moved_to.items() if to in followers} - followers:
            followers |= more
        return next((photo for photo in (self.to, *moved_to) if photo not in followers), self.to)

    def _move_row(self, step: Step, game_id: str) -> None:
        """Move the sheet by changing its row, for when it or its target is a known total.

        An answer lies on one photo and names another, and a known total has no photo.
        """
        if not game_id:
            raise ConflictError("book.move-needs-game")
        photos = step.photos_of(self.sheet)
        sheet_id = photos[0].id if photos else self.sheet
        step.touch([game_holding(step.db, sheet_id), game_id])
        step.take_answer_back(photos, "game")
        step.pending.moved.discard(sheet_id)  # Its game is settled, so grouping must not move it.
        sheet_rows.set_game(step.db, sheet_id, game_id)


@dataclass(frozen=True)
class DropSheet:
    """Leave a sheet out of its game, or with `dropped` False count it again."""

    sheet: str
    dropped: bool = True

    def carry_out(self, step: Step) -> None:
        """Mark the sheet. One that was only typed is removed, as no scan could bring it back."""
        photos = step.photos_of(self.sheet)
        if self.dropped and all(photo.engine == TYPED for photo in photos):
            apply(step, RemoveSheet(self.sheet))
        else:
            step.describe_on(self.sheet, "step.drop" if self.dropped else "step.restore")
            step.answer(photos, "dropped", 1 if self.dropped else None)


@dataclass(frozen=True)
class RestoreSheet:
    """Count a dropped sheet again, or else take back what was said about where a sheet belongs.

    For a dropped sheet, only the drop is taken back, so an earlier move still holds. For any other
    sheet, the answers "game", "complete" and "retake" are taken back.
    """

    sheet: str

    def carry_out(self, step: Step) -> None:
        """Take the answers back."""
        step.describe_on(self.sheet, "step.restore")
        photos = step.photos_of(self.sheet)
        is_dropped = any(photo.dropped for photo in photos)
        for kind in ["dropped"] if is_dropped else ["game", "complete", "retake"]:
            step.take_answer_back(photos, kind)


@dataclass(frozen=True)
class MarkRetake:
    """Say that a photo shows the sheet `of` again, or with OWN that it repeats no other sheet."""

    photo: str
    of: str

    def carry_out(self, step: Step) -> None:
        """Store the answer on that one photo."""
        step.describe_on(self.photo, "step.retake")
        if self.of != OWN:
            require_photos(step, self.of)
        if self.of != self.photo:
            step.touch_games_doubting(step.photos_of(self.photo))
            step.answer([require_photo(step, self.photo)], "retake", self.of)


@dataclass(frozen=True)
class SeparatePhoto:
    """Say that a photo shows another sheet than the photos that it was put together with."""

    photo: str

    def carry_out(self, step: Step) -> None:
        """Take back each answer that calls this photo a retake, or another photo its retake."""
        for other in require_photos(step, self.photo):
            if other.answer("retake") == self.photo:
                step.answer([other], "retake", None)
        apply(step, MarkRetake(self.photo, OWN))
        step.describe_on(self.photo, "step.part")


@dataclass(frozen=True)
class RemoveSheet:
    """Take a sheet out of the scorebook, with its photos and its lesson.

    The answers on its photos stay, so that keeping a photo again brings the sheet back as it was.
    """

    sheet: str

    def carry_out(self, step: Step) -> None:
        """Delete the sheet's rows."""
        step.describe_on(self.sheet, "step.remove-sheet")
        photos = step.photos_of(self.sheet)
        step.touch([game_holding(step.db, self.sheet)])
        step.touch_games_doubting(photos)
        delete_answers(step.db, [photo.digest for photo in photos if photo.engine == TYPED])
        sheet_rows.delete_sheet(step.db, photos[0].id if photos else self.sheet)
