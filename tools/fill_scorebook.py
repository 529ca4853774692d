"""Fill a home folder's scorebook with simulated games, three an evening and an evening a week.

python -m tools.fill_scorebook FOLDER 3000
"""

import random
import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from kq_rules import Rules
from kq_rules.dice import THROW_CHANCES
from kq_rules.sheet import CELLS
from kq_vision.actions.opening import open_scorebook
from kq_vision.book.sightings import typed_photo
from kq_vision.book.unscored_games import store_game
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.unscored_game import UnscoredGame

LAST_EVENING = datetime(2026, 10, 31, 19)
PLAYERS = "Anna", "Ben", "Oma", "Jürgen"
GAMES_AN_EVENING = 3
PICTURE_BYTES = 35_000  # Random bytes stand in for each sheet's picture, so the file is as large.
JPEG_START = b"\xff\xd8"  # Without these two marks, the scorebook would count as damaged.
JPEG_END = b"\xff\xd9"


def played_at(number: int, games: int) -> datetime:
    """Return when the game with this number was played, if there are so many games in all."""
    evening, number_that_evening = divmod(number, GAMES_AN_EVENING)
    weeks_ago = (games - 1) // GAMES_AN_EVENING - evening
    return LAST_EVENING + timedelta(weeks=-weeks_ago, minutes=30 * number_that_evening)


def fill_scorebook(home: Path, games: int, players: Sequence[str] = PLAYERS) -> None:
    """Store so many games of random digits. The same arguments always give the same games."""
    rng = random.Random(0)
    with open_scorebook(home, print).write() as db:
        for number in range(games):
            digits = rng.choices(range(10), THROW_CHANCES, k=CELLS)
            sheets = []
            for player in players:
                rng.shuffle(digits)
                picture = JPEG_START + rng.randbytes(PICTURE_BYTES) + JPEG_END
                photo = replace(typed_photo(db, digits), picture=picture)
                naming = Naming(player)
                sheets.append(PlayerSheet(id=photo.id, photos=(photo,), naming=naming, pinned=True))
            played = played_at(number, games)
            game = UnscoredGame(
                id=rng.randbytes(4).hex(),
                rules=Rules(),
                played=played,
                entered=played,
                sheets=tuple(sheets),
                prior=None,
            )
            store_game(db, game, score_game(game))


if __name__ == "__main__":
    fill_scorebook(Path(sys.argv[1]), int(sys.argv[2]))
