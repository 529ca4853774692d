"""Tell whether the name of a file or a folder is a player's name."""

import re
import unicodedata

# What cameras, chats and scanners call their files and folders, and people their evenings.
_NO_NAME = """img image images bild bilder photo photos foto fotos pic picture pictures dsc dscn
dscf dcim pxl mvimg cimg gopr camera kamera roll apple whatsapp wa signal telegram threema
received messenger fb chat attachment media file datei download downloads screenshot screen shot
bildschirmfoto scan scanned gescanntes camscanner adobe doc document dokument untitled unbenannt
fullsizerender jpg jpeg heic hdr mp burst cover night portrait edit edited bearbeitet original copy
kopie at um am pm vom uhr game spiel round runde evening abend spieleabend table tisch e p"""
_SERIAL = re.compile(r"(?i)(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{8}|(\d[a-z]+){3}")
_COUNTED = re.compile(r"(?i)(.*?[^\W\d_]{2})([\W_]+(game|spiel|round|runde))?[\W_]*\d[\W\d_]*")
# After these, a number tells people apart, and not their games.
_ANYBODY = re.compile(
    r"(?i)player|spieler(in)?|guest|gast|kind|person|sheet|blatt|zettel|bogen|test"
)


def is_name(text: str) -> bool:
    """Tell whether a file's stem or a folder's name may be a player's name."""
    words = re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", text).lower())
    return not _SERIAL.search(text) and not set(words) <= set(_NO_NAME.split())


def without_counter(name: str) -> str:
    """Take the counter off a name such as "Oma 2". "Spieler 2" keeps its number."""
    counted = _COUNTED.fullmatch(unicodedata.normalize("NFC", name))
    return counted[1] if counted and not _ANYBODY.fullmatch(counted[1]) else name
