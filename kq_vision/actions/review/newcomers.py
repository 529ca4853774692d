"""Find the players who would be new in the scorebook, so that a person can confirm their names."""

from kq_rules.standings import name_key
from kq_vision.actions.selection import Selection
from kq_vision.book.players import games_of_player


def new_players(selection: Selection) -> list[str]:
    """List the players of the selected games who have no kept sheet yet."""
    names: dict[str, str] = {}
    for game in selection.result.games:
        names |= {name_key(s.player): s.player for s in game.counted if not s.unnamed}
    return selection.read(lambda db: [n for n in names.values() if not games_of_player(db, n)])
