"""Open the review where a person is at the terminal."""

import os
import sys

from kq_vision.book.selection import Selection
from kq_vision.cli import output
from kq_vision.errors import KqError
from kq_vision.review.session import Review
from kq_vision.words import Words


class Warnings:
    """Prints warnings. During a review they are `held`, as it shows them itself."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.held: list[KqError] | None = None

    def __call__(self, warning: KqError) -> None:
        if self.held is None:
            output.tell(warning.message(self.words.language))
        else:
            self.held.append(warning)


def has_terminal(asked_for: bool) -> bool:
    """Whether a review can be shown. One that was `asked_for` allows a piped result."""
    streams = [sys.stdin, sys.stderr]
    if not asked_for or sys.platform == "win32":  # there, it can draw only on standard output
        streams.append(sys.stdout)
    return all(each and each.isatty() for each in streams) and os.environ.get("TERM") != "dumb"


def run(selection: Selection, warnings: Warnings, ending: str) -> bool:
    """Hold a review, and return whether the person asks to keep the games.

    `ending` is the end of the key of the text that says how to leave.
    """
    from kq_vision.cli import review  # late: prompt_toolkit is heavy, and most runs ask nothing

    warnings.held = held = list[KqError]()
    try:
        return review.run(Review(selection), warnings.words, ending, held)
    finally:
        warnings.held = None
        for warning in held:
            warnings(warning)
