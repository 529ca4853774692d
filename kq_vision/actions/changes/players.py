"""The changes to a player. They show in all the player's games, and alter no result."""

from dataclasses import dataclass
from functools import partial

from kq_rules.standings import name_key
from kq_vision.actions.step import Step
from kq_vision.book import automatic_backups, players
from kq_vision.book.verdicts import load_summaries
from kq_vision.errors import ConflictError
from kq_vision.parsing import clean_name


@dataclass(frozen=True)
class RenamePlayer:
    """Rename a player. If there is a player with the new name, the two become one."""

    old: str
    new: str

    def carry_out(self, step: Step) -> int:
        """Rename the player, and return the number of their sheets.

        Merging two players who played in the same game raises `ConflictError`.
        """
        step.update_games()
        old = players.find_player(step.db, self.old)
        new = clean_name(self.new)
        if name_key(old) != name_key(new):
            shared = players.games_of_player(step.db, old) & players.games_of_player(step.db, new)
            for game in load_summaries(step.db, shared):
                if game.sheets_of(old) and game.sheets_of(new):
                    raise ConflictError("book.both-played", old=old, new=new, game=game.label)
        step.describe("step.rename", old=old, new=new)
        return players.rename(step.db, old, new)


@dataclass(frozen=True)
class SetGuest:
    """Leave a player out of the standings, or with `guest` False take the player in again."""

    player: str
    guest: bool = True

    def carry_out(self, step: Step) -> None:
        """Mark the player."""
        player = players.find_player(step.db, self.player)
        players.mark_guest(step.db, player, self.guest)
        step.describe("step.guest" if self.guest else "step.regular", player=player)


@dataclass(frozen=True)
class ForgetPlayer:
    """Erase a player's name and handwriting for good, also from the automatic back-ups.

    The sheets stay, without a player.
    """

    player: str

    def carry_out(self, step: Step) -> int:
        """Erase the player, and return the number of the sheets that stay."""
        step.update_games()
        player = players.find_player(step.db, self.player, with_former=True)
        step.can_be_undone = False  # The undo log holds the name too, so all of it must go.
        if step.home:
            traces = players.traces_of(step.db, player)
            step.file_writes.append(partial(automatic_backups.erase_player, step.home, traces))
        return players.erase_player(step.db, player)
