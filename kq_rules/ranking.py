"""Who won."""

from collections.abc import Iterable


def rank(totals: Iterable[int]) -> list[int]:
    """The rank of each total, in the order given. Equal totals share one: 1, 1, 3."""
    given = list(totals)
    return [1 + sum(other > total for other in given) for total in given]
