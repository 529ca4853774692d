"""Fill a home folder's scorebook with simulated games, three an evening and an evening a week.

python -m tools.fill_scorebook FOLDER 2000
"""

import random
import sys
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from kq_vision.store.database import write
from kq_vision.store.scorebook import KeptGame, KeptSheet, Scorebook

from kq_rules import Rules, score_sheet
from kq_rules.dice import THROW_CHANCES
from kq_rules.sheet import CELLS, as_rows

LAST_EVENING = datetime(2026, 11, 7, 19)
PLAYERS = "Anna", "Ben", "Oma", "Jürgen"


def fill_scorebook(home: Path, games: int, players: Sequence[str] = PLAYERS) -> None:
    rng, kept = random.Random(0), []
    for number in range(games):
        digits, sheets = rng.choices(range(10), THROW_CHANCES, k=CELLS), []
        for player in players:
            rng.shuffle(digits)
            key, total = rng.randbytes(4).hex(), score_sheet(as_rows(digits)).total
            photos = {key: (rng.randbytes(32).hex(), 1500.0, 2000.0)}
            text = "".join(map(str, digits))
            sheets.append(KeptSheet(key, player, "file", text, total, photos=photos))
        weeks_ago = (games - 1) // 3 - number // 3
        played = LAST_EVENING + timedelta(weeks=-weeks_ago, minutes=30 * (number % 3))
        kept.append(KeptGame(rng.randbytes(4).hex(), played, Rules(), (), sheets, entered=played))
    write(Scorebook(home, print).put(*kept))


if __name__ == "__main__":
    fill_scorebook(Path(sys.argv[1]), int(sys.argv[2]))
