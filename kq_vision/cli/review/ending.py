"""The ways in which a review can end."""

from enum import Enum


class Ending(Enum):
    """What the ranking screen offers. Each value ends the key of a text in review.json."""

    # An evening that isn't kept yet. Enter keeps it, and q doesn't.
    ASK_TO_KEEP = "ask"
    # A single sheet, or sheets that make no game. Only k keeps them.
    OFFER_TO_KEEP = "offer"
    # The person gave --keep, so the games are kept however the review is left.
    KEEP = "keep"
    # The games are in the scorebook already.
    LEAVE = "leave"

    @property
    def keeps_by_default(self) -> bool:
        """True if Enter keeps the games. A person always sees the ranking screen before that."""
        return self in (Ending.ASK_TO_KEEP, Ending.KEEP)
