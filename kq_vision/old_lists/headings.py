"""What the headings of a list mean, in German and English."""

import re
from collections.abc import Sequence
from enum import Enum
from functools import cache

from kq_vision.old_lists.cells import looks_like_date
from kq_vision.words import LANGUAGES, Words


class Heading(Enum):
    """The kinds of column that are no player's, each with the words that name it."""

    DATE = "datum date tag day wann when am gespielt played spieltag spieldatum abend spieleabend"
    CLOCK = "uhrzeit time"
    GAME = "spiel game partie runde round match durchgang spielnr spielnummer gameid"
    PLAYER = "name spieler spielerin spielername mitspieler wer player who person"
    TOTAL = "punkte punktzahl pkt ergebnis points pts score result"
    SUM = (
        "summe summen gesamt insgesamt gesamtsumme gesamtpunkte zwischensumme jahressumme zusammen"
        " alle all total totals sum subtotal σ ∑"  # noqa: RUF001
    )
    STATISTIC = (
        "schnitt durchschnitt mittel mittelwert median ø ⌀ average avg mean maximum minimum"
        " bestwert bester beste höchste höchstwert rekord best highest lowest record siege wins"
        " spiele games anzahl count differenz diff difference abstand vorsprung margin"
        " stand zwischenstand endstand kum kumuliert cumulative running"
    )
    NUMBER = "nr no nummer number lfd # № id index zeile row"
    OTHER = (
        "sieger siegerin gewinner gewinnerin gewonnen winner verlierer loser platz rang rank place"
        " notiz notizen bemerkung bemerkungen anmerkung anmerkungen kommentar hinweis note notes"
        " comment comments remark remarks ort wo location where jahr year monat month woche week kw"
        " saison season wochentag weekday zeit dauer minuten duration minutes joker jokers"
        " teilnehmer spielerzahl players einsatz kasse"
    )


_KINDS = {word: kind for kind in Heading for word in kind.value.split()}


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|[#№∑⌀]", text.lower())


def kind_of(heading: str) -> Heading | None:
    """The kind of a column, or None if its heading may be a player's name.

    "Spiel-Nr." is a game's number, but "Siege Anna" is only something about Anna. A heading such
    as "Punkte Anna" counts as her name, and so does "Spieler 1".
    """
    words = _words(heading)
    kinds = [_KINDS.get(word) for word in words]
    if set(kinds) <= {None}:
        return None
    if words[0] in ("datum", "date") or (Heading.DATE in kinds and None not in kinds):
        return Heading.NUMBER if Heading.NUMBER in kinds else Heading.DATE
    if None in kinds:
        is_name = set(kinds) <= {None, Heading.TOTAL, Heading.PLAYER}
        return None if is_name else Heading.OTHER
    if kinds == [Heading.PLAYER] and heading[-1].isdigit():
        return None
    for kind in (Heading.TOTAL, Heading.PLAYER):
        if kinds[-1] is kind and Heading.STATISTIC not in kinds:
            return kind
    return kinds[0]


def player_in(heading: str) -> str:
    """The name in a player's heading: "Anna" for "Anna:" and "Anna (Punkte)" too."""
    kept = [word for word in heading.split() if kind_of(word) is not Heading.TOTAL]
    return " ".join(kept).strip(": ")


def is_summary(text: str) -> bool:
    """Whether a cell labels its row as one of sums, averages or the like."""
    words = _words(text)
    return bool(words) and _KINDS.get(words[0]) in (Heading.SUM, Heading.STATISTIC)


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row heads a list: it names a column of dates and another, and holds no values."""
    if any(cell.isdigit() or looks_like_date(cell) for cell in cells):
        return False
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and any(kind_of(cell) is Heading.DATE for cell in filled)


@cache
def own_words(key: str) -> frozenset[str]:
    """How the scanner's own CSV words something, in each language and in lower case."""
    return frozenset(Words(language)(key).lower() for language in LANGUAGES)
