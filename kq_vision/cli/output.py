"""Write to any console, whatever it can encode."""

import codecs
import io
import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

_PLAIN = dict(zip("─│┌┐└┘↗↘–…·×„“”", '-|++++/\\-.-x"""', strict=True))
_PLAIN |= {"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"}


def _plainer(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_PLAIN.get(c, "?") for c in error.object[error.start : error.end]), error.end


def tolerate_any_encoding() -> None:
    codecs.register_error("kq-plain", _plainer)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="kq-plain")


def console(stderr: bool = False) -> "Console":
    from rich.console import Console  # late: --json does without

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def show(parts: Iterable["RenderableType"]) -> None:
    screen = console()
    for part in parts:
        screen.print(part)


def show_json(document: object) -> None:
    print(json.dumps(document))


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
