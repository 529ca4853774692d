"""A table's separator. Ours goes by the language, and Excel's by the region."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from kq_vision.cli import command
from kq_vision.report.spreadsheet import SEPARATORS
from kq_vision.words import Words

# Where lists are parted by commas. Nearly all other regions use the semicolon.
_COMMA_REGIONS = "AU CA CN GB HK IE IL IN JP KE KR MX MY NG NZ PH PK SG TH TW US"


def _region() -> str:
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_NUMERIC", "LANG"))), "")
    if sys.platform == "darwin":
        import plistlib

        with suppress(OSError, ValueError, KeyError):
            settings = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            name = plistlib.loads(settings.read_bytes())["AppleLocale"]
    found = re.findall(r"(?:_|@rg=)([A-Za-z]{2})", name)  # de_DE.UTF-8, en_US@rg=dezzzz
    return str(found[-1]).upper() if found else ""


def _expected() -> str | None:
    """None where the system doesn't say."""
    if sys.platform == "win32":
        import winreg

        with (
            suppress(OSError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Control Panel\International") as key,
        ):
            return str(winreg.QueryValueEx(key, "sList")[0])
    region = _region()
    return None if not region else "," if region in _COMMA_REGIONS.split() else ";"


def separator_for(given: str | None) -> str | None:
    """From --separator, which takes a name or the character itself."""
    if given is None or given in SEPARATORS.values():
        return given
    return SEPARATORS[command.choice("--separator", given, list(SEPARATORS))]


def separator_hint(words: Words) -> str:
    """Where the language's separator is not the one that Excel expects here."""
    expected = _expected()
    for name, separator in SEPARATORS.items():
        if separator == expected != words("format.separator"):
            return words("separator-hint", name=name)
    return ""
