"""The ranks of the players in one game."""

from collections.abc import Iterable


def rank(totals: Iterable[int]) -> list[int]:
    """Return the rank of each total, in the order given. The highest total has rank 1.

    Equal totals share a rank, and the next rank is left out: 52, 52, 47 gives 1, 1, 3.
    """
    all_totals = list(totals)
    return [1 + sum(other > total for other in all_totals) for total in all_totals]
