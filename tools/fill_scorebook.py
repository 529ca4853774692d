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
PICTURE_BYTES = 25_000  # random ones stand in for each sheet's picture, so the file is as large


def played_at(number: int, games: int) -> datetime:
    weeks_ago = (games - 1) // 3 - number // 3
    return LAST_EVENING + timedelta(weeks=-weeks_ago, minutes=30 * (number % 3))


def fill_scorebook(home: Path, games: int, players: Sequence[str] = PLAYERS) -> None:
    rng = random.Random(0)
    with open_scorebook(home, print).write() as db:
        for number in range(games):
            digits, entries = rng.choices(range(10), THROW_CHANCES, k=CELLS), []
            for player in players:
                rng.shuffle(digits)
                photo = replace(typed_photo(db, digits), picture=rng.randbytes(PICTURE_BYTES))
                entries.append(
                    PlayerSheet(id=photo.id, photos=(photo,), naming=Naming(player), pinned=True)
                )
            played = played_at(number, games)
            lineup = UnscoredGame(
                id=rng.randbytes(4).hex(),
                rules=Rules(),
                played=played,
                entered=played,
                sheets=tuple(entries),
                prior=None,
            )
            store_game(db, lineup, score_game(lineup))


if __name__ == "__main__":
    fill_scorebook(Path(sys.argv[1]), int(sys.argv[2]))
