"""What a person should know about a sheet or a game, beyond its numbers."""

from collections.abc import Sequence
from pathlib import PurePath

from kq_rules import SheetScore
from kq_vision.report import phrases
from kq_vision.sheets import (
    MAX_SLIPS,
    Disagreement,
    Game,
    Problem,
    ScanResult,
    Sheet,
    digits_by_cell,
)
from kq_vision.weigh.bars import LINES
from kq_vision.words import Words, printable

MAX_LISTED_FILES = 3  # with one message; more are summed up


def _miscount(score: SheetScore, name: str, written: object, words: Words) -> str:
    lines = dict(zip(LINES, (*score.rows, *score.columns, score.main, score.anti), strict=True))
    line, kind = lines[name], "row" if name.isdigit() else "column" if len(name) == 1 else name
    where = words(f"line.{kind}", name=name)
    if not line or not line.combinations:
        return words("note.miscounted-nothing", line=where, written=written)
    truth = {"combination": phrases.combination(line, words), "points": line.points}
    return words("note.miscounted", line=where, written=written, **truth)


def bar_notes(sheet: Sheet, words: Words) -> list[str]:
    """Mark the sums that the player wrote into the bars."""
    if sheet.bars in ("all-right", "most-disagree"):
        return [words(f"note.bars.{sheet.bars}")]
    if not sheet.score:
        return []
    return [_miscount(sheet.score, str(m["line"]), m["written"], words) for m in sheet.miscounted]


def miscounts(game: Game, words: Words) -> list[str]:
    """Say who miscounted, for where the sheets themselves aren't shown."""
    sheets = [sheet for sheet in game.counted if sheet.miscounted]
    return [f"{printable(s.player)}, {note}" for s in sheets for note in bar_notes(s, words)]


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
    notes += bar_notes(sheet, words)
    if sheet.named_by == "handwriting":
        notes.append(words("note.recognised", player=sheet.player))
    if not sheet.digits:
        notes.append(words("note.total-only"))
    if sheet.duplicate_of:
        notes.append(words("note.duplicate"))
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
    if not game.doubts or game.accepted:
        return ""
    return game.doubts[0].describe({sheet.id: sheet for sheet in sheets}, words)


def disagreements(game: Game, words: Words) -> list[str]:
    players = {sheet.id: sheet.player for sheet in game.sheets}
    return [_disagreement(found, players[found.sheet], words) for found in game.disagreements]


def other_totals(game: Game, words: Words) -> list[str]:
    """Say where a photo has taken the place of a known total, and gives another."""
    return [
        words("note.other-total", player=sheet.player, known=sheet.known_total, total=sheet.total)
        for sheet in game.counted
        if sheet.known_total not in (None, sheet.total)
    ]


def rest_of_game(game: Game, words: Words) -> list[str]:
    """Say that the scorebook has further sheets of the game, if so."""
    return [doubt.describe({}, words) for doubt in game.doubts if doubt.code == "kept-sheet"]


def changed_winners(games: Sequence[tuple[Game, Game]], words: Words) -> list[str]:
    """Say who won each game before and after a change, where that differs."""

    def names(game: Game) -> str:
        won = [placing.player for placing in game.ranking if placing.sheet in game.winners]
        return f" {words('and')} ".join(won) or words("book.nobody")

    lines = [
        words("book.other-winner", game=new.label, old=names(old), new=names(new))
        for old, new in games
        if old.winners != new.winners
    ]
    return lines if lines or not games else [words("book.same-winners")]


def game_remarks(game: Game, words: Words) -> list[str]:
    """Say where the sheets disagree, and why any is in no ranking."""
    unranked = [
        words("note.dropped" if sheet.dropped else "note.not-ranked", player=sheet.player)
        for sheet in in_order(game)
        if sheet.dropped or sheet.total is None
    ]
    return disagreements(game, words) + unranked + other_totals(game, words)


def game_notes(game: Game, words: Words) -> list[str]:
    checked = [words("note.cross-checked")] if game.cross_checked else []
    return checked + game_remarks(game, words)


def recognised(sheets: Sequence[Sheet], words: Words) -> str:
    """The footnote to `phrases.player`, where one of the sheets needs it."""
    needed = any(sheet.named_by == "handwriting" for sheet in sheets)
    return f"{phrases.RECOGNISED} {words('recognised')}" if needed else ""


def _subject(sheet: Sheet, words: Words) -> str:
    """Call a sheet by its player or its file. On the page, a nameless one is already "Sheet 2"."""
    if not sheet.unnamed or sheet.player.startswith(words("web.unnamed", number="")):
        return sheet.player
    return words("sheet-called", name=sheet.player)


def winner(game: Game, words: Words) -> str:
    """Say who wins or leads; nothing where there is nobody to beat."""
    best = [sheet for sheet in game.counted if game.rank_of(sheet) == 1]
    names = [_subject(sheet, words) for sheet in best]
    if len(game.ranking) < 2:
        return ""
    key = "wins" if game.decided else "leads"
    return words(key, count=len(names), players=f" {words('and')} ".join(names))


def in_order(game: Game) -> list[Sheet]:
    """List each sheet once: by rank, and then those that are in no ranking."""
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


def _file_names(files: Sequence[Problem]) -> str:
    first, last = (PurePath(each.photo).name for each in (files[0], files[-1]))
    return f"{first} … {last}" if len(files) > 2 else f"{first}, {last}"


def problems(result: ScanResult, words: Words) -> list[str]:
    """Give each file that failed a line, but sum up those with no sheet or with one message."""
    by_message: dict[str, list[Problem]] = {}
    for each in [*result.errors, *result.skipped]:
        message = each.error.message(words.language) if each.error.may_hold_sheet else ""
        by_message.setdefault(message, []).append(each)
    lines = []
    for message, files in by_message.items():
        if not message and len(files) > 1:
            lines.append(words("without-sheet", count=len(files), names=_file_names(files)))
        elif len(files) > MAX_LISTED_FILES:
            names = _file_names(files)
            lines.append(words("same-problem", count=len(files), names=names, message=message))
        else:
            for each in files:
                page = f" ({words('column.page')} {each.page})" if each.page else ""
                lines.append(f"{printable(each.photo)}{page}: {each.error.message(words.language)}")
    return lines
