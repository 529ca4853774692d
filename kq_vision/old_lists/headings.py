"""What the headings and labels of a list mean, in German and English."""

from collections.abc import Sequence
from enum import Enum
from functools import lru_cache

from kq_vision.old_lists.cells import words_in
from kq_vision.old_lists.dates import looks_like_date


class Heading(Enum):
    """The kinds of column that are not one player's. Each value lists the words for that kind."""

    DATE = "datum date tag day wann when am gespielt played spieltag spieldatum abend spieleabend"
    CLOCK = "uhrzeit time"
    GAME = "spiel game partie runde round match durchgang spielnr spielnummer gameid spielname"
    PLAYER = "name spieler spielerin spielername mitspieler wer player who person"
    TOTAL = "punkte punktzahl pkt ergebnis points pts score result"
    WINNER = "sieger siegerin gewinner gewinnerin gewonnen sieg winner won"
    RANK = "platz platzierung rang rank place"
    SUM = "summe summen gesamt ges insgesamt zusammen alle all total totals sum subtotal σ ∑"  # noqa: RUF001
    STATISTIC = (
        "schnitt mittel median ø ⌀ average avg mean maximum minimum bester beste höchste rekord"
        " best highest lowest record highscore siege wins spiele games anzahl count differenz diff"
        " difference abstand vorsprung margin stand endstand kum kumuliert cumulative running"
    )
    NUMBER = "nr no nummer number lfd # № id index zeile row"
    OTHER = (
        "verlierer loser notiz notizen bemerkung bemerkungen anmerkung anmerkungen kommentar"
        " hinweis note notes comment comments remark remarks ort wo location where jahr year monat"
        " month woche week kw saison season wochentag weekday zeit dauer minuten duration minutes"
        " joker jokers teilnehmer spielerzahl players einsatz kasse € %"
    )


_KIND_BY_WORD = {word: kind for kind in Heading for word in kind.value.split()}
# German joins words, and the last part says what the whole is: a "Tagessumme" is a sum.
_KIND_BY_ENDING = {
    **dict.fromkeys(("summe", "gesamtpunkte", "gesamtpunktzahl", "gesamtergebnis"), Heading.SUM),
    **dict.fromkeys(("punkte", "punktzahl", "ergebnis", "sieger"), Heading.STATISTIC),
    **dict.fromkeys(
        ("schnitt", "stwert", "elwert", "wertung", "leistung", "nstand"), Heading.STATISTIC
    ),
}


def kind_of_word(word: str) -> Heading | None:
    """Return the kind of column that one word in lower case stands for, if it is a known word."""
    if word in _KIND_BY_WORD:
        return _KIND_BY_WORD[word]
    return next((kind for end, kind in _KIND_BY_ENDING.items() if word.endswith(end)), None)


# This is asked of the same few headings and names in each of up to 50,000 rows.
@lru_cache(1024)
def kind_of(heading: str) -> Heading | None:
    """Return the kind of a column, or None if its heading may be a player's name.

    "Spiel-Nr." is a game's number, but "Siege Anna" is only something about Anna. A heading such
    as "Punkte Anna" counts as her name, and "Spieler 1" counts as a name too.
    """
    words = words_in(heading)
    kinds = [kind_of_word(word) for word in words]
    if set(kinds) <= {None}:
        return None
    has_unknown_word = None in kinds
    if words[0] in ("datum", "date") or (Heading.DATE in kinds and not has_unknown_word):
        return Heading.NUMBER if Heading.NUMBER in kinds else Heading.DATE
    if has_unknown_word:
        is_name = set(kinds) <= {None, Heading.TOTAL, Heading.PLAYER}
        return None if is_name else Heading.OTHER
    if kinds == [Heading.PLAYER] and heading[-1].isdigit():
        return None
    if Heading.WINNER in kinds and Heading.SUM not in kinds:
        return Heading.WINNER
    if kinds[-1] in (Heading.TOTAL, Heading.PLAYER) and Heading.STATISTIC not in kinds:
        return kinds[-1]
    return kinds[0]


def player_in(heading: str) -> str:
    """Return the name in a player's heading. "Anna:" and "Anna (Punkte)" both give "Anna"."""
    name_parts = [word for word in heading.split() if kind_of(word) is not Heading.TOTAL]
    return " ".join(name_parts).strip(": ")


def is_summary_label(text: str, allow_other_words: bool) -> bool:
    """Tell whether a cell labels its row as one of sums, averages, wins or the like.

    With `allow_other_words` only the first word has to say so, as in "Summe Januar".
    """
    words = words_in(text)
    if not allow_other_words and not all(map(kind_of_word, words)):
        return False
    summaries = (Heading.SUM, Heading.STATISTIC, Heading.WINNER, Heading.RANK)
    return bool(words) and kind_of_word(words[0]) in summaries


def is_header(cells: Sequence[str]) -> bool:
    """Tell whether a row is the header of a list.

    A header has at least two headings, one of which is for the date. It holds no number or date.
    """
    if any(cell.isdigit() or looks_like_date(cell) for cell in cells):
        return False
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and any(kind_of(cell) is Heading.DATE for cell in filled)
