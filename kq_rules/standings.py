"""How players have done over many games."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Standing:
    player: str
    games: int
    wins: int
    best: int
    average: float


@lru_cache(maxsize=1024)  # a few names come thousands of times
def name_key(name: str) -> str:
    """The same for two spellings that differ only in case, spacing or Unicode form."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return "".join(c for c in folded if not c.isspace() and unicodedata.category(c) != "Cf")


def standings(results: Iterable[tuple[str, int, bool]]) -> list[Standing]:
    """From each sheet's player, total and whether it won. The most wins come first."""
    by_spelling: dict[str, list[tuple[int, bool]]] = {}
    for player, total, won in results:
        by_spelling.setdefault(player, []).append((total, won))
    players: dict[str, tuple[str, list[tuple[int, bool]]]] = {}
    for player, own in sorted(by_spelling.items(), key=lambda item: -len(item[1])):
        players.setdefault(name_key(player), (player, []))[1].extend(own)
    table = []
    for player, own in players.values():
        totals, wins = zip(*own, strict=True)
        average = round(sum(totals) / len(own), 1)
        table.append(Standing(player, len(own), sum(wins), max(totals), average))
    return sorted(table, key=lambda each: (-each.wins, -each.average, each.player))
