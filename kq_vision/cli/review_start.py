"""Open the review where a person is at the terminal."""

import os
import sys

from kq_vision.actions.review.session import Review
from kq_vision.actions.selection import Selection
from kq_vision.cli import output
from kq_vision.cli.review.ending import Ending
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


def run(selection: Selection, warnings: Warnings, ending: Ending, cells_only: bool = False) -> bool:
    """Hold a review, and return whether the person asks to keep the games.

    `cells_only` is for unrelated sheets, of which neither names nor games are asked.
    """
    # Import this late, because prompt_toolkit is slow to load and many runs ask nothing.
    from kq_vision.cli.review import terminal

    review = Review(selection, cells_only)
    if ending.keeps_by_default and not review.waiting():
        review.turn_to("ranking")  # The only question is whether to keep the games.
    held: list[KqError] = []
    warnings.held = held
    try:
        return terminal.run(review, warnings.words, ending, held)
    finally:
        warnings.held = None
        for warning in held:
            warnings(warning)
