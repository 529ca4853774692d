"""The texts that a person reads, in German and English.

Each language has a folder of JSON files, one for each area of the product. A file maps keys, such
as "note.uncertain", to texts with blanks, such as "Please check: {cells}". All files of a language
share one set of keys.
"""

import ctypes
import errno
import json
import locale
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

LANGUAGES = ("de", "en")
# Unicode's categories for control codes, undecodable bytes, and line and paragraph breaks.
_CONTROL_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
# Unicode's marks that change the direction of all the text after them.
_DIRECTION_MARKS = ("LRO", "RLO", "LRE", "RLE", "LRI", "RLI", "FSI")
# What a kept game is called: its day and its number on that day, as in "2026-11-07/2".
_GAME_LABEL = re.compile(r"(\d{4}-\d\d-\d\d)/(\d+)")


@cache
def catalogue(language: str) -> dict[str, str]:
    """Load all texts of a language, by their keys."""
    texts: dict[str, str] = {}
    for file in sorted(Path(__file__).with_name(language).glob("*.json")):
        texts |= json.loads(file.read_bytes())
    return texts


def printable(text: str) -> str:
    """Replace each character that could steer a terminal with a question mark.

    Names of players and files come from outside, and may hold escape codes or line breaks.
    """
    return "".join(
        "?"
        if unicodedata.category(character) in _CONTROL_CATEGORIES
        or unicodedata.bidirectional(character) in _DIRECTION_MARKS
        else character
        for character in text
    )


def listing(names: Sequence[str], most: int) -> str:
    """Join names with commas. If there are more than `most`, end with an ellipsis instead."""
    shown = ", ".join(names[:most])
    return f"{shown}, …" if len(names) > most else shown


@dataclass(frozen=True)
class Words:
    """The texts of one language. Call the object with a key to get a finished text.

    >>> Words("de")("game", number=2)
    'Spiel 2'
    """

    language: str

    def __call__(self, key: str, /, **values: object) -> str:
        """Look up the text for `key`, and fill its blanks with `values`.

        If the value `count` is 1 and there is a text for `key + ".one"`, that singular is used.
        Every value is made `printable`. Dates are written as is usual in the language, and so is
        the day in a `game` such as "2026-11-07/2". The commands understand either form.
        """
        texts = catalogue(self.language)
        text = texts[key]
        if values.get("count") == 1:
            text = texts.get(f"{key}.one", text)
        if "game" in values:
            values["game"] = self._game_label(str(values["game"]))
        fillings = {name: self._as_text(value) for name, value in values.items()}
        for name, filling in fillings.items():
            if filling.endswith("…"):  # The ellipsis of a `listing` takes the full stop's place.
                text = text.replace(f"{{{name}}}.", f"{{{name}}}")
        return text.format(**fillings)

    def join(self, items: Iterable[str], conjunction: str = "and") -> str:
        """List items as in a sentence: "Jürgen, Oma and Max". `conjunction` may also be "or"."""
        *first, last = list(items) or [""]
        return f"{', '.join(first)} {self(conjunction)} {last}" if first else last

    def _game_label(self, label: str) -> str:
        """Write the day in a game's label as the language does. Any other text stays as it is."""
        if match := _GAME_LABEL.fullmatch(label):
            with suppress(ValueError):  # A person may have typed a day that doesn't exist.
                return f"{self._as_text(date.fromisoformat(match[1]))}/{match[2]}"
        return label

    def _as_text(self, value: object) -> str:
        """Turn a value into the text that fills a blank."""
        if isinstance(value, OSError):
            # The system gives its reasons in English, so the common ones have texts of their own.
            key = f"reason.{errno.errorcode.get(value.errno or 0)}"
            value = catalogue(self.language).get(key, value.strerror or value)
        elif isinstance(value, date):
            value = value.strftime(self("format.date"))
        return printable(str(value))


def system_language() -> str:
    """Return "de" if the computer is set to German, and "en" for any other language."""
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, settings), "")
    if sys.platform == "win32" and not name:
        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return "de" if name.lower().startswith("de") else "en"
