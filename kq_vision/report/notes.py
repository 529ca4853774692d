"""What a person should know about a sheet or a game, beyond its numbers."""

from kq_vision.games.scoring import Disagreement, Game, Result
from kq_vision.words import Words

MAX_SLIPS = 2  # with more digits missing, a sheet isn't miswritten but of other throws


def sheet_notes(result: Result, game: Game, words: Words) -> list[str]:
    sheet, notes = result.sheet, []
    if result.place_in_doubt:
        notes.append(words("note.place-in-doubt"))
    if result.entry.cut.any() and sheet.uncertain:
        notes.append(words("note.cut"))
    if result.entry.beside_cut_sheet:
        notes.append(words("note.beside-cut-sheet"))
    if empty := sum(row.count(None) for row in sheet.digits):
        notes.append(words("note.incomplete", count=empty))
    if sheet.settled:
        notes.append(words("note.settled", cells=", ".join(sheet.settled)))
    notes += [
        words("note.duplicate", player=other.entry.player)
        for other in game.results
        if other.sheet.id == result.duplicate_of
    ]
    return notes


def _a(digit: int, words: Words) -> str:
    return words("a-digit.8" if digit == 8 else "a-digit", digit=digit)


def _disagreement(found: Disagreement, words: Words) -> str:
    player = found.result.entry.player
    if len(found.missing) > MAX_SLIPS:
        return words("note.other-throws", player=player)
    # Jokers are among the extra digits, and nobody knows which.
    joint = words("or") if len(found.extra) > len(found.missing) else words("and")
    extra = f" {joint} ".join(_a(digit, words) for digit in found.extra)
    missing = f" {words('and')} ".join(_a(digit, words) for digit in found.missing)
    return words("note.disagreement", player=player, extra=extra, missing=missing)


def game_notes(game: Game, words: Words) -> list[str]:
    notes = [words("note.cross-checked")] if game.cross_checked else []
    notes += [_disagreement(found, words) for found in game.disagreements]
    notes += [
        words("note.not-ranked", player=result.entry.player)
        for result in game.distinct
        if not result.sheet.score
    ]
    if deciding := game.deciding:
        notes.append(words("note.winner-open", players=", ".join(r.entry.player for r in deciding)))
    return notes


def winner(game: Game, words: Words) -> str:
    """Nothing where there is nobody to beat."""
    names = [standing.result.entry.player for standing in game.ranking if standing.rank == 1]
    if len(game.ranking) < 2:
        return ""
    key = "leads" if game.deciding else "wins"
    return words(key, count=len(names), players=f" {words('and')} ".join(names))
