"""Stop a step that a person should confirm first, because a slip would be hard to notice.

Such a step is rolled back with a `ConfirmationNeededError`, whose message is the question. If the
person says yes, the caller makes the step again without these checks.
"""

from collections.abc import Collection, Sequence

from kq_rules.standings import name_key
from kq_vision.actions.step import Step
from kq_vision.book.players import players_in_use
from kq_vision.errors import ConflictError
from kq_vision.sheets import Game


class ConfirmationNeededError(ConflictError):
    """A change that was not made, as it needs a yes. `names` are the players that it would add."""

    code = "confirm"

    def __init__(self, key: str, names: Sequence[str] = (), **values: object) -> None:
        super().__init__(key, names=", ".join(names), count=len(names), **values)
        self.names = names


def players_added(step: Step, players_before: Collection[str]) -> list[str]:
    """List the players whom a step has added so far, given `players_in_use` from its start."""
    step.update_games()
    known = {name_key(player) for player in players_before}
    return [player for player in players_in_use(step.db) if name_key(player) not in known]


def ask_about_new_players(step: Step, known_players: Collection[str]) -> None:
    """Raise if the scorebook now has a player who is not among the `known_players`."""
    if names := players_added(step, known_players):
        raise ConfirmationNeededError("web.new-players", names)


def ask_before_replacing_total(game: Game, player: str) -> None:
    """Raise if a known total was entered for the player in this game before."""
    for sheet in game.sheets_of(player):
        if not sheet.digits:
            raise ConfirmationNeededError("web.has-total", player=sheet.player, total=sheet.total)
