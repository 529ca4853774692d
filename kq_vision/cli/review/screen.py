"""One screen of the review, and how its texts are fitted into the terminal's window."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rich.console import Console
from rich.text import Text

from kq_vision.report.text_grid import DOUBT_STYLE
from kq_vision.words import Words

KEY_SEPARATOR = " · "  # Stands between two keys in a text such as "s later · u undo".


@dataclass
class Screen:
    """The lines of one screen, from top to bottom. None is wider than the window."""

    body: list[Text] = field(default_factory=list)
    notice: list[Text] = field(default_factory=list)  # What the last key did, or why it couldn't.
    question: list[Text] = field(default_factory=list)
    keys: list[Text] = field(default_factory=list)

    @property
    def lines(self) -> list[Text]:
        """All lines, in the order in which they are shown."""
        return self.body + self.notice + self.question + self.keys


class Window:
    """The terminal's window, as far as the screens need to know it: its size and its language."""

    def __init__(self, console: Console, words: Words) -> None:
        self.console = console
        self.words = words
        self.has_unicode = not console.options.ascii_only
        self.has_greys = console.color_system in ("256", "truecolor") and not console.no_color

    def wrap(self, text: str | Text, style: str = "", width: int = 0) -> list[Text]:
        """Break a text into lines of at most `width`, by default the window's width."""
        whole = Text(text, style) if isinstance(text, str) else text
        return list(whole.wrap(self.console, width or self.console.width)) if whole else []

    def one_line(self, text: Text) -> Text:
        """Shorten a text to the window's width. An ellipsis shows if it was longer."""
        text.truncate(self.console.width, overflow="ellipsis")
        return text

    def key_lines(self, *texts: str) -> list[Text]:
        """List keys on as few lines as fit, and keep each key on a line with its explanation."""
        lines: list[str] = []
        for key in KEY_SEPARATOR.join(filter(None, texts)).split(KEY_SEPARATOR):
            if lines and len(lines[-1] + KEY_SEPARATOR + key) <= self.console.width:
                lines[-1] += KEY_SEPARATOR + key
            else:
                lines.append(key)
        return [wrapped for line in lines for wrapped in self.wrap(line, "dim")]

    def new_screen(self, notice: str, question: list[Text], keys: list[Text]) -> Screen:
        """Make a screen that has only its bottom lines: the notice, the question and the keys.

        The caller then fills in the body, for which `room` counts the lines that are left. A notice
        takes the place of the less important keys, so that the body needn't shrink.
        """
        most_key_lines = 1 if notice else max(self.console.height // 4, 1)
        return Screen([], self.wrap(notice, DOUBT_STYLE), question, keys[:most_key_lines])

    def room(self, screen: Screen) -> int:
        """Count the window's lines that a screen leaves free."""
        return self.console.height - len(screen.lines)

    def scrolled(self, lines: Sequence[Text], room: int, focus: int) -> list[Text]:
        """Pick `room` lines around the line at index `focus`, and say where there are more."""
        if len(lines) <= room:
            return list(lines)
        room = max(room, 3)  # The line in focus, and a hint on either side.
        start = min(max(focus - room // 2, 0), max(len(lines) - room, 0))
        shown = list(lines[start : start + room])
        if start:
            shown[0] = Text(self.words("review.more-above", count=start + 1), "bold cyan")
        if below := len(lines) - start - len(shown):
            shown[-1] = Text(self.words("review.more-below", count=below + 1), "bold cyan")
        return shown
