"""Run the review in a real terminal: prompt_toolkit reads the keys, and draws each `Screen`."""

import io
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from prompt_toolkit import ANSI, Application, layout
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.output import ColorDepth, create_output
from rich.console import Console
from rich.text import Text

from kq_vision.actions.review.session import Review
from kq_vision.cli import styled
from kq_vision.cli.review.controls import Controls
from kq_vision.cli.review.ending import Ending
from kq_vision.cli.review.keys import ARROWS
from kq_vision.cli.review.screen import Screen, Window
from kq_vision.errors import KqError
from kq_vision.words import Words

# An arrow key sends Esc and further bytes at once. If none follows this soon, it was the Esc key.
ESCAPE_SECONDS = 0.05
WINDOWS_TERMINAL_BUILD = 22621  # Windows 11 22H2, from which Windows Terminal is the default.
# The keys that aren't characters, as prompt_toolkit names them, and the keys that they count as.
_SPECIAL_KEYS = {
    "enter": "enter",
    "c-j": "enter",
    "escape": "escape",
    "c-d": "escape",
    "tab": "tab",
    "s-tab": "s-tab",
    "c-z": "c-z",
    "c-c": "c-c",
    "<sigint>": "c-c",
}
_EDITING_KEYS = (*ARROWS, "backspace", "delete")  # At the name prompt, these edit the name.


def _is_classic_console() -> bool:
    """Tell whether this is the old console of Windows, whose fonts have no Braille characters.

    Windows Terminal sets WT_SESSION, but not always where it is the default.
    """
    if sys.platform == "win32":
        is_older_windows = sys.getwindowsversion().build < WINDOWS_TERMINAL_BUILD
        return is_older_windows and "WT_SESSION" not in os.environ
    return False


def _capturing_console() -> Console:
    """Make a console that turns styled text into the terminal's escape codes and prints nothing."""
    real = styled.console(stderr=True)
    return Console(
        file=io.TextIOWrapper(io.BytesIO(), sys.stderr.encoding),
        force_terminal=True,
        color_system="256" if real.color_system in ("256", "truecolor") else "standard",
        no_color=real.no_color,
        legacy_windows=False,
    )


class _ReviewApp:
    """The full-screen application. It draws on standard error, so that the result can be piped."""

    def __init__(
        self, review: Review, words: Words, ending: Ending, warnings: list[KqError]
    ) -> None:
        self._console = _capturing_console()
        window = Window(self._console, words)
        self._controls = Controls(review, window, ending, warnings)
        if _is_classic_console():
            self._controls.sheet_screen.shows_handwriting = False
        self._screen = Screen()
        self._name = Buffer(multiline=False)
        self._asks_for_name = Condition(lambda: self._controls.asks_for_name)
        self.app: Application[bool] = Application(
            self._layout(),
            key_bindings=self._key_bindings(),
            full_screen=True,
            color_depth=ColorDepth.DEPTH_8_BIT if window.has_greys else ColorDepth.DEPTH_4_BIT,
            output=create_output(sys.stderr),
            before_render=lambda app: self._write_screen(),
        )
        self.app.ttimeoutlen = ESCAPE_SECONDS

    def _write_screen(self) -> None:
        """Write the screen anew before each drawing, as the window's size may have changed."""
        size = self.app.output.get_size()
        self._console.size = size.columns, size.rows
        self._screen = self._controls.screen(self._name.text)

    def _formatted(self, lines: Sequence[Text]) -> ANSI:
        """Convert rich's lines for prompt_toolkit, with stand-ins for what the terminal lacks."""
        with self._console.capture() as captured:
            self._console.print(Text("\n").join(lines), end="", soft_wrap=True)
        encoding = sys.stderr.encoding
        return ANSI(captured.get().encode(encoding, "stand-in").decode(encoding))

    def _layout(self) -> layout.Layout:
        """Stack the screen's parts. In a tiny window it is the body that is cut short."""

        def whole(lines: Callable[[], list[Text]]) -> layout.Window:
            """Make a part of the screen that is always high enough for its lines."""
            control = layout.FormattedTextControl(lambda: self._formatted(lines()))
            return layout.Window(control, height=lambda: len(lines()))

        body = layout.FormattedTextControl(lambda: self._formatted(self._screen.body))
        prompt = BeforeInput(lambda: self._formatted([self._screen.question[-1] + " "]))
        name_line = layout.Window(
            layout.BufferControl(self._name, [prompt]),
            height=1,
            always_hide_cursor=~self._asks_for_name,
        )
        parts = [
            layout.Window(body),
            whole(lambda: self._screen.notice),
            layout.ConditionalContainer(name_line, self._asks_for_name),
            layout.ConditionalContainer(whole(lambda: self._screen.question), ~self._asks_for_name),
            whole(lambda: self._screen.keys),
        ]
        return layout.Layout(layout.HSplit(parts), focused_element=name_line)

    def _key_bindings(self) -> KeyBindings:
        """Send every key to `_on_key`, except those that edit a name while one is asked for."""
        bindings = KeyBindings()
        for key, counts_as in _SPECIAL_KEYS.items():
            bindings.add(key, eager=True)(partial(self._on_key, counts_as))
        for key in _EDITING_KEYS:
            bindings.add(key, filter=~self._asks_for_name, eager=True)(partial(self._on_key, key))
        bindings.add("<any>")(lambda event: self._on_key(event.data, event))
        # Pasted text may be a name, but must never be taken for a row of answers.
        bindings.add("<bracketed-paste>", filter=~self._asks_for_name)(lambda event: None)
        return bindings

    def _on_key(self, key: str, event: KeyPressEvent) -> None:
        """Handle a key, and close the application if that ends the review."""
        try:
            self._press(key)
        except (Exception, KeyboardInterrupt) as error:
            self.app.exit(exception=error)  # This restores the terminal, and then raises the error.
        else:
            if self._controls.has_ended:
                self.app.exit(result=self._controls.wants_keeping)

    def _press(self, key: str) -> None:
        """Pass a key to the controls. At the name prompt, it may become a part of the name."""
        if key == "c-c":
            raise KeyboardInterrupt
        if not self._controls.asks_for_name:
            self._controls.press(key)
        elif key in _SPECIAL_KEYS or (len(key) == 1 and key.isprintable()):
            text = self._controls.press_at_name(key, self._name.text)
            if text is None:
                self._name.insert_text(key)
            else:
                self._name.text = text


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Treat a kill or a closed terminal like Ctrl-C, so that the terminal is restored."""
    signals = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in signals}
    try:
        yield
    except (EOFError, OSError) as error:  # The terminal was closed.
        raise KeyboardInterrupt from error
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def run(review: Review, words: Words, ending: Ending, warnings: list[KqError]) -> bool:
    """Show the review until the person leaves it, and return whether the games are to be kept.

    `warnings` is a list to which the scorebook adds its warnings meanwhile. Each is shown.
    """
    with _signals_as_interrupts():
        return _ReviewApp(review, words, ending, warnings).app.run()
