"""Open the review where a person is at the terminal."""

import os
import sys

from kq_vision.actions.review.session import Review
from kq_vision.actions.selection import Selection
from kq_vision.cli import output
from kq_vision.errors import KqError
from kq_vision.words import Words


class Warnings:
    """Prints warnings. During a review they are `held` back, as the review shows them itself."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.held: list[KqError] | None = None

    def __call__(self, warning: KqError) -> None:
        """Print a warning, or hold it."""
        if self.held is None:
            output.tell(warning.message(self.words.language))
        else:
            self.held.append(warning)


def has_terminal(asked_for: bool) -> bool:
    """Tell whether a review can be shown. If it was `asked_for`, the result may still be piped."""
    streams = [sys.stdin, sys.stderr]
    if not asked_for or sys.platform == "win32":  # On Windows it draws on standard output.
        streams.append(sys.stdout)
    return all(stream and stream.isatty() for stream in streams) and os.getenv("TERM") != "dumb"


def run(selection: Selection, warnings: Warnings, ending: str) -> bool:
    """Hold a review, and return whether the person asks to keep the games.

    `ending` picks the text that says how to leave: "keep", "keep-anyway" or "leave".
    """
    # Import this late, because prompt_toolkit is slow to load and most runs ask nothing.
    from kq_vision.cli import review_terminal

    warnings.held = held = list[KqError]()
    try:
        return review_terminal.run(Review(selection), warnings.words, ending, held)
    finally:
        warnings.held = None
        for warning in held:
            warnings(warning)
