"""The review's screens at 80×24, without a terminal."""

from rich.console import Console

from kq_vision.cli.review.controls import Controls
from kq_vision.cli.review.ending import Ending
from kq_vision.cli.review.screen import Window
from kq_vision.words import Words


def controls_of(review, language="en"):
    window = Window(Console(width=80, height=24), Words(language))
    return Controls(review, window, Ending.ASK_TO_KEEP)


def shown(controls, *keys):
    """Press keys, and return the screen. It must fit the window."""
    for key in keys:
        controls.press(key)
    lines = controls.screen().lines
    assert len(lines) <= 24
    assert max(line.cell_len for line in lines) <= 80
    return "\n".join(line.plain for line in lines)
