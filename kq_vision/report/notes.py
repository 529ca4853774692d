"""What a person should know about a sheet or a game, beyond its numbers."""

from collections.abc import Sequence
from pathlib import PurePath

from kq_vision.report.phrases import RECOGNISED
from kq_vision.sheets import MAX_SLIPS, Disagreement, Game, ScanResult, Sheet, digits_by_cell
from kq_vision.words import Words, printable


def sheet_notes(sheet: Sheet, words: Words) -> list[str]:
    notes = [words(f"note.{remark}") for remark in sheet.remarks]
    blank = [cell for cell, digit in digits_by_cell(sheet).items() if digit is None]
    if unknown := [cell for cell in blank if cell in sheet.unreadable]:
        notes.append(words("note.unknown", cells=", ".join(unknown)))
    if empty := len(blank) - len(unknown):
        notes.append(words("note.incomplete", count=empty))
    if sheet.twelves:
        notes.append(words("note.twelve", cells=", ".join(sheet.twelves)))
    if sheet.settled:
        notes.append(words("note.settled", cells=", ".join(sheet.settled)))
    if sheet.named_by == "handwriting":
        notes.append(words("note.recognised", player=sheet.player))
    if sheet.duplicate_of:
        notes.append(words("note.duplicate", sheet=sheet.duplicate_of))
    if sheet.dropped:
        notes.append(words("note.dropped", player=sheet.player))
    return notes


def _a(digit: int, words: Words) -> str:
    return words("a-digit.8" if digit == 8 else "a-digit", digit=digit)


def _disagreement(found: Disagreement, player: str, words: Words) -> str:
    if len(found.missing) > MAX_SLIPS:
        return words("note.other-throws", player=player)
    if found.cells:
        return words("note.suspects", player=player, cells=", ".join(found.cells))
    # Jokers are among the extra digits, and nobody knows which.
    joint = words("or") if len(found.extra) > len(found.missing) else words("and")
    extra = f" {joint} ".join(_a(digit, words) for digit in found.extra)
    missing = f" {words('and')} ".join(_a(digit, words) for digit in found.missing)
    return words("note.disagreement", player=player, extra=extra, missing=missing)


def next_step(game: Game, sheets: Sequence[Sheet], words: Words) -> str:
    """The one thing to do towards deciding the game. `sheets` are those of all games."""
    if not game.doubts:
        return ""
    doubt, by_id = game.doubts[0], {sheet.id: sheet for sheet in sheets}
    if any(each and each not in by_id for each in (doubt.sheet, doubt.other)):
        return words("undecided")
    return doubt.told(by_id, words)


def disagreements(game: Game, words: Words) -> list[str]:
    players = {sheet.id: sheet.player for sheet in game.sheets}
    return [_disagreement(found, players[found.sheet], words) for found in game.disagreements]


def game_remarks(game: Game, words: Words) -> list[str]:
    """Where the sheets disagree, and every sheet that is in no ranking, with the reason."""
    return disagreements(game, words) + [
        words("note.dropped" if sheet.dropped else "note.not-ranked", player=sheet.player)
        for sheet in game.sheets
        if not sheet.duplicate_of and (sheet.dropped or not sheet.score)
    ]


def game_notes(game: Game, words: Words) -> list[str]:
    return [words("note.cross-checked")] * game.cross_checked + game_remarks(game, words)


def recognised(sheets: Sequence[Sheet], words: Words) -> str:
    """The footnote to `phrases.player`, where one of the sheets needs it."""
    needed = any(sheet.named_by == "handwriting" for sheet in sheets)
    return f"{RECOGNISED} {words('recognised')}" if needed else ""


def winner(game: Game, words: Words) -> str:
    """Nothing where there is nobody to beat."""
    names = [placing.player for placing in game.ranking if placing.rank == 1]
    if len(game.ranking) < 2:
        return ""
    key = "wins" if game.decided else "leads"
    return words(key, count=len(names), players=f" {words('and')} ".join(names))


def in_order(game: Game) -> list[Sheet]:
    """Each sheet once: by rank, and then those that are in no ranking."""
    ranks = {placing.sheet: placing.rank for placing in game.ranking}
    sheets = (sheet for sheet in game.sheets if not sheet.duplicate_of)
    return sorted(sheets, key=lambda sheet: ranks.get(sheet.id, len(ranks) + 1))


def retakes(game: Game, words: Words) -> list[str]:
    players = {sheet.id: sheet.player for sheet in game.sheets}
    return [
        words("note.retake", photo=PurePath(sheet.photo).name, player=players[sheet.duplicate_of])
        for sheet in game.sheets
        if sheet.duplicate_of
    ]


def problems(result: ScanResult, words: Words) -> list[str]:
    """One line for all photos that plainly hold no sheet, and one for each other file."""
    every = [*result.errors, *result.skipped]
    plain, lines = [each for each in every if not each.error.may_hold_sheet], []
    if len(plain) > 1:
        first, last = (PurePath(each.photo).name for each in (plain[0], plain[-1]))
        names = f"{first} … {last}" if plain[2:] else f"{first}, {last}"
        lines.append(words("without-sheet", count=len(plain), names=names))
        every = [each for each in every if each.error.may_hold_sheet]
    for each in every:
        page = f" ({words('column.page')} {each.page})" if each.page else ""
        lines.append(f"{printable(each.photo)}{page}: {each.error.message(words.language)}")
    return lines
