"""Tell the results of Kreuz & Quer from those of other games in the same file.

The size of the totals can't always tell: Kniffel's are too high, but those of Qwixx are just like
ours. So this module goes by what the list itself says, in a worksheet's name, in a sub-heading, or
in a column that names each row's game.
"""

import re
from collections.abc import Sequence

from kq_vision.old_lists.cells import is_ditto, words_in
from kq_vision.old_lists.headings import Heading, is_header, kind_of_word
from kq_vision.old_lists.passed_over import PassedOver
from kq_vision.old_lists.sections import Section
from kq_vision.old_lists.tables import Row, Table

_OUR_GAME = re.compile(r"(?i)kreuz|\bquer\b|\bk ?[&+u]?\.? ?q\b|criss.?cross")
# Games whose results families write down. Any other name is noticed only in a column of games, or
# as a worksheet's name where another worksheet is named for our game.
_WELL_KNOWN_GAMES = re.compile(
    "kniffel|yahtzee|yatzy|qwixx|romm[eé]|rummy|rummikub|canasta|skat|doppelkopf|uno|phase|skyjo"
    "|wizard|scrabble|carcassonne|catan|azul|darts?|kegeln|bowling|minigolf"
)
# Words that only count games or worksheets, as in "zweites Spiel" or "Tabelle1".
_COUNTING_WORD = re.compile(
    r".{1,2}|iii|(erst|zweit|dritt|viert|letzt)e[rs]?|first|second|third|fourth|last"
    "|revanche|rematch|finale?|tabelle|blatt|sheet|liste?|ergebnisse|results|scores"
)


def names_our_game(text: str) -> bool:
    """Tell whether a text mentions Kreuz & Quer, in full or abbreviated."""
    return bool(_OUR_GAME.search(text))


def possible_game_name(text: str) -> str:
    """Return the words of a label that could name another game. "Spiel 2" has none."""
    if names_our_game(text):
        return ""
    words = [word for word in words_in(text) if not kind_of_word(word)]
    return " ".join(word for word in words if not _COUNTING_WORD.fullmatch(word))


def names_known_other_game(text: str) -> bool:
    """Tell whether a label is the name of a well-known other game, as "Kniffel 2024" is."""
    return bool(_WELL_KNOWN_GAMES.fullmatch(possible_game_name(text)))


def without_other_games(table: Table, passed: PassedOver) -> list[Row]:
    """Return a table's rows without those that stand under a sub-heading such as "Kniffel"."""
    rows = []
    is_other_game = False
    for row in table.rows:
        filled = [cell for cell in row.cells if cell]
        if len(filled) == 1 and (names_our_game(filled[0]) or names_known_other_game(filled[0])):
            is_other_game = not names_our_game(filled[0])
        if is_other_game and not is_header(row.cells):
            passed.add("list.passed-other-game", row.label)
        else:
            rows.append(row)
    return rows


def rows_of_other_games(section: Section, rows: Sequence[Row]) -> set[int]:
    """Return the numbers of those `rows` that a column assigns to another game.

    Raises `KqError` for a row whose game is unclear.
    """
    other_rows = set()
    for column in section.filled_columns:
        if column == section.date_column or section.kind(column) is Heading.PLAYER:
            continue
        texts = {row.cell(column) for row in rows}
        # In a column of notes, only the bare name of a well-known game means anything.
        is_game_column = section.kind(column) is Heading.GAME
        known_others = set(filter(names_known_other_game, texts))
        if not is_game_column and not known_others:
            is_game_column = section.kind(column) is None and _mostly_names_our_game(rows, column)
        others = set(filter(possible_game_name, texts)) if is_game_column else known_others
        # Beside rows that name our game, any other name is another game's. Without such rows, it
        # may as well be a remark, or the family's own name for our game.
        is_clear = any(map(names_our_game, texts))
        is_below_other_game = False
        for row in rows if others else ():
            text = row.cell(column)
            is_unclear_name = text in others and not is_clear
            if is_unclear_name or (is_below_other_game and is_ditto(text)):
                raise section.refusal("list.which-game", row, column)
            is_below_other_game = text in others
            if text in others:
                other_rows.add(row.number)
    return other_rows


def _mostly_names_our_game(rows: Sequence[Row], column: int) -> bool:
    """Tell whether a column names our game in so many rows that it can't be one of notes."""
    return 3 * sum(names_our_game(row.cell(column)) for row in rows) > max(len(rows), 3)
