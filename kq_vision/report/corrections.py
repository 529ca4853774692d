"""Say what a correction has changed: a cell's digit, a sheet's total, and who wins."""

from collections.abc import Sequence

from kq_vision.report import phrases
from kq_vision.sheets import GameSummary, Sheet, digits_by_cell
from kq_vision.words import Words


def _content(sheet: Sheet, cell: str, words: Words) -> str:
    """Write what a cell holds: its digit, or the word for an empty or an unreadable cell."""
    if cell in phrases.unknown_cells(sheet):
        return words("change.unreadable")
    digit = digits_by_cell(sheet)[cell]
    return words("empty") if digit is None else str(digit)


def _changed_total(old: int | None, new: int | None, words: Words) -> str:
    if new is None:
        return words("change.no-total")
    if old is None:
        return words("change.first-total", new=new)
    return words("change.same-total" if old == new else "change.total", old=old, new=new)


def changed_cells(before: Sheet, after: Sheet, cells: Sequence[str], words: Words) -> str:
    """Say what some cells of a sheet held and hold now, and what that does to the total.

    For example: "C2 was 1 and is now 7. The total was 38 and is now 41."
    """
    sentences = []
    for cell in cells:
        old = _content(before, cell, words)
        new = _content(after, cell, words)
        key = "change.same-cell" if old == new else "change.cell"
        sentences.append(words(key, cell=cell, old=old, new=new))
    return " ".join([*sentences, _changed_total(before.total, after.total, words)])


def _as_it_was(game: GameSummary, earlier_games: Sequence[GameSummary]) -> GameSummary | None:
    """Find `game` as it was before a change: the earlier game that shares the most sheets with it.

    Its id would not do, because a change may give a game another id.
    """
    sheet_ids = {sheet.id for sheet in game.sheets}

    def shared(earlier: GameSummary) -> int:
        return sum(sheet.id in sheet_ids for sheet in earlier.sheets)

    return max(filter(shared, earlier_games), key=shared, default=None)


def moved_wins(
    before: Sequence[GameSummary], after: Sequence[GameSummary], words: Words
) -> list[str]:
    """Write a sentence for each game in which a change has put another sheet in first place."""
    players = {sheet.id: sheet.player for game in (*before, *after) for sheet in game.sheets}
    sentences = []
    for number, game in enumerate(after, 1):
        earlier = _as_it_was(game, before)
        if earlier is None:
            continue
        old = earlier.leaders
        new = game.leaders
        if old and new and set(old) != set(new):
            sentence = words(
                "change.win" if game.decided else "change.lead",
                old=words.join(players[sheet_id] for sheet_id in old),
                new=words.join(players[sheet_id] for sheet_id in new),
            )
            title = ""
            if len(after) > 1:
                title = f"{words('game', number=game.number or number)}: "
            sentences.append(title + sentence)
    return sentences
