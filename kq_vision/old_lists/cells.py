"""What the text of one cell means, other than a date."""

import re

# calamine reads a formula without a saved result as an empty cell. This text stands in for it.
NO_RESULT = "=?"
# A person puts this after a total to say that it is right, however unlikely it looks.
CONFIRMED = "!"
_AWAY = re.compile(r"[-\u2010-\u2015\u2212_/.x]*|n/?a|null|0+(?:[.,]0+)?")
_DITTO = re.compile(r'[- ]*["„“”〃]+[- ]*|dto\.?|dito|ditto')
_WHOLE_NUMBER = re.compile(rf"\+?([0-9]{{1,9}})(?:[.,]0{{1,2}})? ?{CONFIRMED}*")
# Errors as Excel and LibreOffice show them in any language: #REF!, #NAME?, #N/A, #NV, Err:502.
_ERROR = re.compile(r"#[A-ZÄÖÜ][A-ZÄÖÜ/0_]+[!?]?|(?:Err|Fehler): ?\d{3}")


def is_ditto(text: str) -> bool:
    """Tell whether a cell is empty or says "as above"."""
    return not text or bool(_DITTO.fullmatch(text.lower()))


def is_away(text: str) -> bool:
    """Tell whether a cell says that its player didn't play: it is empty, 0, a dash or the like."""
    return bool(_AWAY.fullmatch(text.lower()))


def is_broken(text: str) -> bool:
    """Tell whether a cell holds a spreadsheet's error, or a formula in place of its result."""
    return text.startswith("=") or bool(_ERROR.fullmatch(text))


def whole_number(text: str) -> int | None:
    """Return the whole number in a cell, such as "41" or "41,0", or None for anything else."""
    match = _WHOLE_NUMBER.fullmatch(text)
    return int(match[1]) if match else None


def words_in(text: str) -> list[str]:
    """Split a text into words in lower case. A sign that is used as a heading counts as a word."""
    return re.findall(r"[^\W\d_]+|[#№∑⌀€%]", text.lower())
