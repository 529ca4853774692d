"""How players have done over many games."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

_INVISIBLE = "Cf"  # Unicode's category for soft hyphens, direction marks and the like.


@dataclass(frozen=True)
class Standing:
    """One player's row in the table of standings. `best` and `average` are points per game."""

    player: str
    games: int
    wins: int
    best: int
    average: float


# A large scorebook asks for the same few names thousands of times.
@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Return a key that is equal for names that differ only in case, spacing or Unicode form."""
    # Folding the case can undo the normal form, so normalise both before and after.
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return "".join(c for c in folded if not c.isspace() and unicodedata.category(c) != _INVISIBLE)


def standings(results: Iterable[tuple[str, int, bool]]) -> list[Standing]:
    """Return a standing for each player, ordered by wins and then by average.

    `results` holds, for each sheet, the player's name, the total, and whether the sheet won.
    A player whose name is spelt in several ways is listed under the most frequent spelling.
    """
    results_by_spelling = defaultdict(list)
    for spelling, total, won in results:
        results_by_spelling[spelling].append((total, won))
    spellings_by_player = defaultdict(list)
    for spelling in results_by_spelling:
        spellings_by_player[name_key(spelling)].append(spelling)

    table = []
    for spellings in spellings_by_player.values():
        player = max(spellings, key=lambda spelling: len(results_by_spelling[spelling]))
        games = [result for spelling in spellings for result in results_by_spelling[spelling]]
        totals, wins = zip(*games, strict=True)
        average = round(sum(totals) / len(games), 1)
        table.append(Standing(player, len(games), sum(wins), max(totals), average))
    return sorted(table, key=lambda standing: (-standing.wins, -standing.average, standing.player))
