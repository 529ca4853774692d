"""Single key presses, on POSIX and on Windows."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_NAMES = {"\r": "enter", "\n": "enter", "\x7f": "backspace", "\b": "backspace", "\t": "tab"}

if sys.platform == "win32":
    import msvcrt

    _ARROWS = {"H": "up", "P": "down", "M": "right", "K": "left"}

    @contextmanager
    def single_keys() -> Iterator[None]:
        yield

    def _next() -> str:
        key = msvcrt.getwch()
        if key == "\x03":  # getwch swallows Ctrl-C
            raise KeyboardInterrupt
        return _ARROWS.get(msvcrt.getwch(), "other") if key in "\0\xe0" else key

else:
    import codecs
    import select
    import signal
    import termios
    import tty

    ESCAPE_SECONDS = 0.05  # the bytes of an arrow key come at once; a lone Esc has none after it
    _ARROWS = {b"A": "up", b"B": "down", b"C": "right", b"D": "left"}

    @contextmanager
    def single_keys() -> Iterator[None]:
        """Keys arrive at once and without echo. However it ends, the terminal is put back."""
        before = termios.tcgetattr(0)
        handlers = {
            s: signal.signal(s, signal.default_int_handler) for s in (signal.SIGTERM, signal.SIGHUP)
        }
        try:
            tty.setcbreak(0, termios.TCSANOW)
            yield
        finally:
            with suppress(termios.error):  # the terminal may be gone
                termios.tcsetattr(0, termios.TCSANOW, before)
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def _byte() -> bytes:
        with suppress(OSError):
            if byte := os.read(0, 1):
                return byte
        raise KeyboardInterrupt  # the terminal was closed

    def _next() -> str:
        byte = _byte()
        if byte == b"\x1b" and select.select([0], [], [], ESCAPE_SECONDS)[0]:
            if _byte() in b"[O":
                while (byte := _byte()) < b"@":
                    pass
            return _ARROWS.get(byte, "other")
        decoder = codecs.getincrementaldecoder(sys.stdin.encoding)("replace")
        while not (key := decoder.decode(byte)):
            byte = _byte()
        return key


def read_key() -> str:
    """A character, or "enter", "backspace", "tab", "escape", "up", "down", "left", "right"."""
    key = _next()
    return "escape" if key in ("\x1b", "\x04") else _NAMES.get(key, key)
