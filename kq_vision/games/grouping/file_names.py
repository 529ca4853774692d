"""Tell whether the name of a file or a folder is a player's name.

It rarely is: cameras, chats and clouds name files in more ways than a list could hold. So a stem
counts only if it is a known player, or looks like a name with at most a short counter.
"""

import re
import unicodedata
from collections.abc import Collection

from kq_rules.standings import name_key

MAX_WORDS = 3  # as in "Tante Anna-Lena"
MAX_WORD_LETTERS = 20
MAX_CAPITALS = 2  # in a word that isn't all capitals, as in "McDonald" or "OmaErna"
# Words that look like names, but say what a file is. A stem that has one of them is nobody's name.
_KINDS_OF_FILE = """img image images bild bilder photo photos foto fotos pic picture pictures dsc
dcim camera kamera whatsapp signal telegram threema messenger chat attachment anhang media file
datei download downloads screenshot bildschirmfoto scan scanned camscanner doc document dokument
untitled unbenannt portrait edited bearbeitet original copy kopie temp game spiel round runde
evening abend spieleabend table tisch"""
# After these words, a number tells people apart, and not one player's games.
_ANYBODY = re.compile(
    r"(?i)player|spieler(in)?|guest|gast|kind|person|sheet|blatt|zettel|bogen|test"
)
# The end of "Oma 2", "Oma_02", "Oma (2)", "Oma Spiel 2" or "Oma 2 (1)". A counter has at most two
# digits, as longer numbers come from cameras.
_COUNTER = re.compile(
    r"(?i)(?<=\D)([ _-]+(game|spiel|round|runde))?[ _#-]*(\d\d?|\(\d\d?\))( ?\(\d\d?\))?$"
)
# The end of "Oma 2026-11-07" or "Oma_7.11.26".
_DATE = re.compile(r"[ _-]+(\d{4}-\d\d-\d\d|\d\d?\.\d\d?\.\d{2,4})$")
_BETWEEN_WORDS = re.compile(r"[\s_.-]+")


def name_in(stem: str, known: Collection[str]) -> str:
    """Return the player that a file's stem or a folder's name gives, or an empty string.

    `known` holds the `name_key` of each known player. Only such a name may be followed by a date,
    which is taken off. A counter stays on, as it may tell two players apart.
    """
    stem = stem.strip()
    undated = _DATE.sub("", stem)
    uncounted = _COUNTER.sub("", stem)
    if name_key(stem) in known:
        return stem
    if name_key(undated) in known:
        return undated
    return stem if name_key(uncounted) in known or _looks_like_a_name(uncounted) else ""


def without_counter(name: str) -> str:
    """Take the counter off a name such as "Oma 2". "Spieler 2" and "R2D2" keep their numbers."""
    uncounted = _COUNTER.sub("", name)
    is_part_of_name = re.search(r"\d", uncounted) or _ANYBODY.fullmatch(uncounted)
    return name if is_part_of_name else uncounted


def _looks_like_a_name(text: str) -> bool:
    """Tell whether a text is a few words that are spelled like names, in any script."""
    text = unicodedata.normalize("NFC", text)
    words = [word for word in _BETWEEN_WORDS.split(text) if word]
    # One letter is a whole name only in a script without capitals, such as Chinese.
    only_initials = all(len(word) == 1 and word.lower() != word.upper() for word in words)
    if len(words) > MAX_WORDS or only_initials:
        return False
    return all(map(_is_spelled_like_a_name, words))


def _is_spelled_like_a_name(word: str) -> bool:
    """Tell whether a word is letters in a usual case: "anna", "Anna", "ANNA" or "AnnaLena"."""
    word = re.sub("['\u2019]", "", word)
    # Many scripts write their vowels as marks, which are of the category "M".
    is_letters = bool(word) and all(unicodedata.category(sign)[0] in "LM" for sign in word)
    if not is_letters or len(word) > MAX_WORD_LETTERS or word.lower() in _KINDS_OF_FILE.split():
        return False
    capitals = sum(map(str.isupper, word))
    return capitals == 0 or word.isupper() or (word[0].isupper() and capitals <= MAX_CAPITALS)
