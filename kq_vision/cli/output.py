"""Write to any console, whatever it can encode, and carry on where nobody listens."""

import codecs
import io
import json
import os
import re
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from rich.console import Console, RenderableType

_PLAIN = dict(zip("─│┌┐└┘↗↘–…·×„“”", '-|++++/\\-.-x"""', strict=True))
_PLAIN |= {"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"}


def _plainer(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_PLAIN.get(c, "?") for c in error.object[error.start : error.end]), error.end


_failures: dict[int, OSError] = {}  # by file descriptor


class _Forgiving(io.FileIO):
    """Notes a closed pipe or a full disk, and drops the rest: the other outputs still matter."""

    def write(self, data: Any) -> int:
        if self.fileno() not in _failures:
            try:
                return super().write(data)
            except OSError as error:
                _failures[self.fileno()] = error
        return len(data)


def _prepared(stream: TextIO | None) -> TextIO:
    if stream is None:  # closed by the shell
        return open(os.devnull, "w", errors="kq-plain")
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if stream.isatty():
        stream.reconfigure(errors="kq-plain")
        return stream
    file = io.BufferedWriter(_Forgiving(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(file, stream.encoding, "kq-plain", line_buffering=True)


def prepare_streams() -> None:
    """Make sure that printing never raises from here on. `failure` says what was lost."""
    codecs.register_error("kq-plain", _plainer)
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)


def failure() -> OSError | None:
    sys.stdout.flush()
    return next(iter(_failures.values()), None)


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def show(parts: Iterable[RenderableType]) -> None:
    screen = console()
    for part in parts:
        screen.print(part)


def show_json(document: object) -> None:
    # Bytes of a file name that aren't UTF-8 arrive as lone surrogates, which are no text.
    text = re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(document, ensure_ascii=False))
    print(json.dumps(json.loads(text)))


def tell(*messages: str) -> None:
    """Print messages on standard error, a line each."""
    for message in messages:
        print(message, file=sys.stderr, flush=True)
