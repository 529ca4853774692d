"""Everything that a person reads, in German and English."""

import ctypes
import errno
import json
import locale
import os
import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

LANGUAGES = ("de", "en")


@cache
def catalogue(language: str) -> dict[str, str]:
    areas = sorted(Path(__file__).with_name(language).glob("*.json"))
    return {key: text for area in areas for key, text in json.loads(area.read_bytes()).items()}


def printable(text: str) -> str:
    """Users' text without what steers a terminal: control codes, direction marks, bad bytes."""
    return "".join(
        "?"
        if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(c) in ("LRO", "RLO", "LRE", "RLE", "LRI", "RLI", "FSI")
        else c
        for c in text
    )


def listing(names: Sequence[str], most: int) -> str:
    """Join names with commas, and end in an ellipsis after `most` of them."""
    shown = ", ".join(names[:most])
    return f"{shown}, …" if len(names) > most else shown


@dataclass(frozen=True)
class Words:
    """The texts of one language."""

    language: str

    def _as_text(self, value: object) -> str:
        if isinstance(value, OSError):  # the system words its reasons in English
            key = f"reason.{errno.errorcode.get(value.errno or 0)}"
            value = catalogue(self.language).get(key, value.strerror or value)
        return printable(str(value))

    def __call__(self, key: str, /, **values: object) -> str:
        """The text for `key`, or for `key.one` where there is one and `count` is 1."""
        texts = catalogue(self.language)
        text = texts.get(f"{key}.one", texts[key]) if values.get("count") == 1 else texts[key]
        return text.format(**{name: self._as_text(value) for name, value in values.items()})


def system_language() -> str:
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, settings), "")
    if sys.platform == "win32" and not name:
        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return "de" if name.lower().startswith("de") else "en"
