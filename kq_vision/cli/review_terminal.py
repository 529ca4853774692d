"""The review in a terminal: prompt_toolkit reads the keys, and draws what `screens` writes."""

import io
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.data_structures import Point
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import (
    BufferControl,
    ConditionalContainer,
    ConditionalMargin,
    FormattedTextControl,
    HSplit,
    Layout,
    ScrollbarMargin,
    ScrollOffsets,
    Window,
)
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.output import ColorDepth, create_output
from rich.console import Console
from rich.text import Text

from kq_vision.actions.review.session import Review
from kq_vision.cli import keys, output
from kq_vision.cli.screens import Screen, Screens
from kq_vision.errors import KqError
from kq_vision.report.text_grid import DOUBT_STYLE
from kq_vision.words import Words

ESCAPE_SECONDS = 0.05  # the bytes of an arrow key come at once; a lone Esc has none after it
SCROLL_LINES = 5  # stay in view around the chosen sheet, so that its game's winner does
TERMINAL_BUILD = 22621  # Windows 11 22H2, from which Terminal is the default
_EDITING = (*keys.ARROWS, "backspace", "delete", "tab", "s-tab")  # a name's line has its own


def _is_classic_console() -> bool:
    """Whether this is Windows' old console. As the default, Terminal may not set its variable."""
    if sys.platform == "win32":
        return "WT_SESSION" not in os.environ and sys.getwindowsversion().build < TERMINAL_BUILD
    return False


class _Terminal:
    def __init__(self, review: Review, words: Words, ending: str, warnings: list[KqError]) -> None:
        self._review, self._words, self._warnings = review, words, warnings
        real = output.console(stderr=True)
        greys = real.color_system in ("256", "truecolor")
        self._console = Console(
            file=io.TextIOWrapper(io.BytesIO(), sys.stderr.encoding),  # only ever captured
            force_terminal=True,
            color_system="256" if greys else "standard",
            no_color=real.no_color,
            legacy_windows=False,
        )
        self._screens = Screens(review, self._console, words, ending)
        if _is_classic_console():
            self._screens.shows_field = False  # its fonts have no Braille
        self._screen = Screen([], [], [])
        self._notice, self._helping = "", False
        self._name = Buffer(multiline=False)
        self._naming = Condition(lambda: review.question.kind == "name")
        self.app: Application[bool] = Application(
            self._layout(),
            key_bindings=self._bindings(),
            full_screen=True,
            color_depth=ColorDepth.DEPTH_8_BIT if greys else ColorDepth.DEPTH_4_BIT,
            output=create_output(sys.stderr),
            before_render=lambda app: self._compose(),
        )
        self.app.ttimeoutlen = ESCAPE_SECONDS

    def _compose(self) -> None:
        size = self.app.output.get_size()
        self._console.size = size.columns, size.rows
        self._screen = self._screens.help() if self._helping else self._screens.current()
        if self._notice:
            self._screen.keys = list(
                Text(self._notice, DOUBT_STYLE).wrap(self._console, size.columns)
            )
        del self._screen.keys[max(size.rows // 4, 1) :]  # in a tiny window, the sheet comes first

    def _overflows(self) -> bool:
        screen = self._screen
        return (
            self._review.question.kind == "ranking"
            and len(screen.body + screen.question + screen.keys) > self._console.height
        )

    def _formatted(self, lines: Sequence[Text]) -> ANSI:
        with self._console.capture() as captured:
            self._console.print(Text("\n").join(lines), end="", soft_wrap=True)
        encoding = sys.stderr.encoding
        return ANSI(captured.get().encode(encoding, "stand-in").decode(encoding))

    def _layout(self) -> Layout:
        def fixed(lines: Callable[[], list[Text]]) -> Window:
            control = FormattedTextControl(lambda: self._formatted(lines()))
            return Window(control, height=lambda: len(lines()))

        body = FormattedTextControl(
            lambda: self._formatted(self._screen.body),
            get_cursor_position=lambda: Point(0, self._screen.focus),
        )
        prompt = BeforeInput(lambda: self._formatted([self._screen.question[-1] + " "]))
        name = Window(
            BufferControl(self._name, [prompt]), height=1, always_hide_cursor=~self._naming
        )
        around = ScrollOffsets(SCROLL_LINES, SCROLL_LINES)
        scrollbar = ConditionalMargin(ScrollbarMargin(), Condition(self._overflows))
        parts = [
            Window(body, scroll_offsets=around, right_margins=[scrollbar]),
            ConditionalContainer(name, self._naming),
            ConditionalContainer(fixed(lambda: self._screen.question), ~self._naming),
            fixed(lambda: self._screen.keys),
        ]
        return Layout(HSplit(parts), focused_element=name)

    def _bindings(self) -> KeyBindings:
        bindings = KeyBindings()
        for key in ("enter", "c-j", "escape", "c-z", "c-d", "c-c", "<sigint>", *_EDITING):
            active = ~self._naming if key in _EDITING else True
            known = {"c-j": "enter", "c-d": "escape", "<sigint>": "c-c"}.get(key, key)
            bindings.add(key, filter=active, eager=True)(partial(self._pressed, known))
        bindings.add("<any>")(partial(self._pressed, None))
        # What is pasted is a name, and never a row of commands.
        bindings.add("<bracketed-paste>", filter=~self._naming)(lambda event: None)
        return bindings

    def _pressed(self, key: str | None, event: KeyPressEvent) -> None:
        warned, self._notice = len(self._warnings), ""
        try:
            self._obey(key or event.data)
        except KqError as error:
            self._notice = error.message(self._words.language)
        except (Exception, KeyboardInterrupt) as error:  # the terminal is put back first
            self.app.exit(exception=error)
        for warning in self._warnings[warned:]:
            self._notice = warning.message(self._words.language)

    def _type(self, key: str) -> None:
        typed, commands = self._name.text, keys.commands(self._review)
        if key == "enter":
            self._review.name(typed) if typed.strip() else self._review.skip()
        elif key in commands and not (typed and key.isdigit()):
            commands[key]()
        else:
            self._name.insert_text(key if key.isprintable() and len(key) == 1 else "")
            return
        self._name.reset()

    def _obey(self, key: str) -> None:
        if key == "c-c":
            raise KeyboardInterrupt
        if self._helping:
            self._helping = False
        elif self._naming():
            self._type(key)
        elif key == "escape" and self._review.is_aside:
            self._review.go_on()
        elif (key := key.lower()) in ("q", "escape"):
            self.app.exit(result=False)
        elif key == "k" and self._review.question.kind == "ranking":
            self.app.exit(result=True)
        elif key in ("?", "h"):
            self._helping = True
        elif key == "v":
            self._screens.shows_field = not self._screens.shows_field
        elif command := keys.commands(self._review).get(key):
            command()


@contextmanager
def _endings_as_interrupts() -> Iterator[None]:
    """Turn a kill or a closed terminal into Ctrl-C, so that the terminal is put back."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {ending: signal.signal(ending, signal.default_int_handler) for ending in endings}
    try:
        yield
    except (EOFError, OSError) as error:  # the terminal was closed
        raise KeyboardInterrupt from error
    finally:
        for ending, handler in before.items():
            signal.signal(ending, handler)


def run(review: Review, words: Words, ending: str, warnings: list[KqError]) -> bool:
    """Show the review, with any new `warnings`. Returns whether the person asks to keep."""
    with _endings_as_interrupts():
        return _Terminal(review, words, ending, warnings).app.run()
