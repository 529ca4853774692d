"""The changes that add scanned photos to the scorebook, or forget what was said about them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from kq_vision.actions.regrouping import no_progress
from kq_vision.actions.step import Step
from kq_vision.book.answers import delete_answers
from kq_vision.book.lessons import delete_lessons, lessons_from
from kq_vision.book.sheet_rows import games_holding, nameless_files
from kq_vision.book.sightings import kept_digests, stored_name
from kq_vision.book.unscored_games import load_unscored_games
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.grouping.same_game import Progress
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.photos.sources import UnreadFile


@dataclass(frozen=True)
class AddPhotos:
    """Add photos that have been read to the games that they belong to, or to new games.

    A scan applies this whether or not it is kept. If it isn't kept, the step is rolled back. A
    photo that is kept already is not added a second time.
    """

    photos: Sequence[SheetPhoto] = field(repr=False)
    settings: Settings
    # The files that couldn't be read. A game may lack a sheet because of them.
    unread: Sequence[UnreadFile] = field(default=(), repr=False)
    force_rules: bool = False  # The settings' rules also replace those of kept games.
    progress: Progress = field(default=no_progress, repr=False)

    def carry_out(self, step: Step) -> list[UnscoredGame]:
        """Group, score and store. Returns the games that hold the photos, in the order played."""
        step.describe("step.keep")
        photo_ids = {photo.id for photo in self.photos}
        step.touch(games_holding(step.db, self._photos_needing_new_score(step)))
        games = load_unscored_games(step.db, games_holding(step.db, photo_ids))
        pinned = [sheet for game in games for sheet in game.sheets if sheet.pinned]
        pinned_photo_ids = {photo.id for sheet in pinned for photo in sheet.photos}
        if step.pending.games or not photo_ids <= pinned_photo_ids:
            step.pending = replace(
                step.pending,
                photos=self.photos,
                settings=self.settings,
                unread=self.unread,
                progress=self.progress,
                rules=self.settings.rules if self.force_rules else None,
            )
            games = step.update_games()
        return [game for game in games if game.photo_ids & photo_ids]

    def _photos_needing_new_score(self, step: Step) -> list[str]:
        """List the photos whose games must be scored again, if they are kept."""
        if self.settings.one_game or not self.settings.together or self.force_rules:
            return [photo.id for photo in self.photos]
        # There are two other reasons. The photo was just read again, which is the only time that it
        # carries a `picture`. Or its sheet has no player, and its file was renamed, perhaps to a
        # player's name.
        names = nameless_files(step.db, [photo.id for photo in self.photos])
        return [
            photo.id
            for photo in self.photos
            if photo.picture or (photo.id in names and names[photo.id] != stored_name(photo))
        ]


@dataclass(frozen=True)
class ForgetPhotos:
    """Erase what was said about photos and learned from them.

    The answers on a kept photo stay, because they belong to its game in the scorebook.
    """

    digests: Collection[str]

    def carry_out(self, step: Step) -> None:
        """Delete the lessons and the answers."""
        step.describe("step.forget")
        delete_lessons(step.db, lessons_from(step.db, self.digests))
        delete_answers(step.db, set(self.digests) - kept_digests(step.db, self.digests))
