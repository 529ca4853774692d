"""Say what couldn't be read from a damaged scorebook or back-up."""

from collections.abc import Collection, Sequence

from kq_vision.book.salvage import LostGame
from kq_vision.words import Words

MAX_NAMED_GAMES = 20  # Any further ones are only counted.
GAME_TABLES = ("games", "sheets", "verdicts")  # Every game has rows in each of these.
# For the other tables, the key of the text that says what a gap means for the family.
_TEXTS = {
    "players": "lost.names",
    "pictures": "lost.pictures",
    "answers": "lost.answers",
    "lessons": "lost.handwriting",
}


def losses(games: Sequence[LostGame], damaged_tables: Collection[str], words: Words) -> list[str]:
    """Name each lost game, and then each other kind of thing that is missing."""
    lines = []
    for game in games[:MAX_NAMED_GAMES]:
        players = words.join(game.players) or "?"
        key = "lost.game" if game.day else "lost.undated-game"
        lines.append(words(key, day=game.day, id=game.id, players=players))
    if len(games) > MAX_NAMED_GAMES:
        lines.append(words("lost.more-games", count=len(games) - MAX_NAMED_GAMES))
    # If only one of the games' tables has gaps, the other two have named every lost game.
    if sum(table in damaged_tables for table in GAME_TABLES) > (1 if games else 0):
        lines.append(words("lost.games"))
    return lines + [words(key) for table, key in _TEXTS.items() if table in damaged_tables]
