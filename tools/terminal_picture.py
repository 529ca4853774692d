"""Run a command in a terminal of 80×24, and draw its screen with a browser."""

import html
import os
from collections.abc import Sequence
from pathlib import Path

import pexpect
import pyte
from playwright.sync_api import Browser

COLUMNS = 80
ROWS = 24
QUIET_SECONDS = 1  # A screen that hasn't changed for this long is taken as fully drawn.
# Each character gets a box of the same size, as in a terminal, whatever font it is drawn in.
STYLE = """
pre { display: inline-block; margin: 0; padding: 14px; border: 1px solid #ccc; background: white }
pre { font: 15px/18px "DejaVu Sans Mono", "DejaVu Sans", monospace }
span { display: inline-block; width: 9px; height: 18px; vertical-align: top }
"""
# The colour names come from pyte, which calls a terminal's yellow "brown".
NAMED_COLOURS = {"brown": "#b58900", "brightbrown": "#ffd75f", "cyan": "#087f8c"}


def _screen(call: Sequence[str | Path], awaited: str) -> pyte.Screen:
    """Start a command, and return its screen once the screen shows the `awaited` text."""
    screen = pyte.Screen(COLUMNS, ROWS)
    stream = pyte.ByteStream(screen)
    program, *arguments = map(str, call)
    environment = {**os.environ, "TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"}
    with pexpect.spawn(program, arguments, env=environment, dimensions=(ROWS, COLUMNS)) as process:
        process.expect(awaited)
        stream.feed(process.before + process.after)
        process.expect(pexpect.TIMEOUT, timeout=QUIET_SECONDS)
        stream.feed(process.before)
    return screen


def _css_colour(colour: str, default: str) -> str:
    """Translate one of pyte's colours, which is a name or six hexadecimal digits."""
    if colour == "default":
        return default
    is_number = all(digit in "0123456789abcdef" for digit in colour)
    return f"#{colour}" if is_number else NAMED_COLOURS.get(colour, colour)


def _as_html(character: pyte.screens.Char) -> str:
    ink = _css_colour(character.fg, "#222")
    ground = _css_colour(character.bg, "white")
    if character.reverse:
        ink, ground = ground, ink
    weight = "bold" if character.bold else "normal"
    style = f"color: {ink}; background: {ground}; font-weight: {weight}"
    return f'<span style="{style}">{html.escape(character.data)}</span>'


def save_screen(browser: Browser, call: Sequence[str | Path], awaited: str, path: Path) -> None:
    """Run a command, and save a picture of its screen once the `awaited` text has appeared."""
    screen = _screen(call, awaited)
    lines = [
        "".join(_as_html(screen.buffer[row][column]) for column in range(COLUMNS))
        for row in range(ROWS)
    ]
    tab = browser.new_page(device_scale_factor=1.5)
    tab.set_content(f"<style>{STYLE}</style><pre>{'<br>'.join(lines)}</pre>")
    tab.locator("pre").screenshot(path=path)
