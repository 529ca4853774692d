"""The ways in which a review can end."""

from enum import Enum


class Ending(Enum):
    """What the ranking screen offers. Its text has the key `review.ending.VALUE`."""

    # An evening that isn't kept yet. Enter keeps it, and q doesn't.
    ASK_TO_KEEP = "ask"
    # A single sheet, or sheets that make no game. Only k keeps them.
    OFFER_TO_KEEP = "offer"
    # The person gave --keep, so both Enter and q keep the games. Only Ctrl-C doesn't.
    KEEP = "keep"
    # The games are in the scorebook already.
    LEAVE = "leave"

    @property
    def keeps_by_default(self) -> bool:
        """True if Enter keeps the games. A person always sees the ranking screen before that."""
        return self in (Ending.ASK_TO_KEEP, Ending.KEEP)
