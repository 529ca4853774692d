"""Sentences about a sheet or a game: what a person should know beyond its numbers.

Each function returns plain text, so that the terminal, the pictures and the page all say the same.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import overload

from kq_rules import LineScore
from kq_rules.totals import plausible_totals
from kq_vision.report import phrases
from kq_vision.sheets import (
    MAX_SLIPS,
    Disagreement,
    Game,
    GameSummary,
    Problem,
    ScanResult,
    Sheet,
    SheetSummary,
    digits_by_cell,
)
from kq_vision.words import Words, printable

MAX_LISTED_FILES = 3  # If more files than this fail for one reason, they share one line.


@overload
def in_order(game: Game) -> list[Sheet]: ...
@overload
def in_order(game: GameSummary) -> Sequence[SheetSummary]: ...
def in_order(game: GameSummary) -> Sequence[SheetSummary]:
    """List a game's sheets by rank, and then the unranked ones. Retakes are left out."""
    ranks = {placing.sheet: placing.rank for placing in game.ranking}
    sheets = (sheet for sheet in game.sheets if not sheet.duplicate_of)
    return sorted(sheets, key=lambda sheet: ranks.get(sheet.id, len(ranks) + 1))


@overload
def counted_in_order(game: Game) -> list[Sheet]: ...
@overload
def counted_in_order(game: GameSummary) -> Sequence[SheetSummary]: ...
def counted_in_order(game: GameSummary) -> Sequence[SheetSummary]:
    """List a game's sheets as `in_order` does, but without those that a person took out."""
    return [sheet for sheet in in_order(game) if not sheet.dropped]


# About one sheet


def _miscount(name: str, line: LineScore | None, written: object, words: Words) -> str:
    """Say that a player wrote other points for a line than it is worth."""
    where = phrases.line_name(name, words)
    if not line or not line.combinations:
        return words("note.miscounted-nothing", line=where, written=written)
    return words(
        "note.miscounted",
        line=where,
        written=written,
        combination=phrases.combination(line, words),
        points=line.points,
    )


def bar_notes(sheet: Sheet, words: Words) -> list[str]:
    """Say whether the points that the player wrote into the bars are right."""
    if sheet.bars in ("all-right", "most-disagree"):
        return [words(f"note.bars.{sheet.bars}")]
    if not sheet.score:
        return []
    lines = phrases.lines_by_name(sheet.score)
    notes = []
    for miscount in sheet.miscounted:
        name = str(miscount["line"])
        notes.append(_miscount(name, lines.get(name), miscount["written"], words))
    if sheet.unchecked_bars:
        names = [phrases.line_name(name, words) for name in sheet.unchecked_bars]
        notes.append(words("note.bars.unchecked", lines=words.join(names)))
    return notes


def missing_digit_notes(sheet: Sheet, words: Words) -> list[str]:
    """Say which cells have no digit: hidden ones, empty ones, and jokers."""
    without_digit = [cell for cell, digit in digits_by_cell(sheet).items() if digit is None]
    hidden = [cell for cell in without_digit if cell in sheet.unreadable]
    notes = []
    if hidden:
        notes.append(words("note.unknown", count=len(hidden), cells=words.join(hidden)))
    if empty_count := len(without_digit) - len(hidden):
        notes.append(words("note.incomplete", count=empty_count))
    if sheet.twelves:
        notes.append(
            words("note.twelve", count=len(sheet.twelves), cells=words.join(sheet.twelves))
        )
    return notes


def _what_settled(sheet: Sheet, cell: str) -> str:
    """Return what settled a cell: the "bars", the other "sheets", or "either" if it isn't known."""
    if cell in sheet.settled_by_bars:
        return "bars"
    # Games that an earlier release kept don't record which cells the bars settled.
    return "either" if sheet.bars != "nothing" and not sheet.settled_by_bars else "sheets"


def settled_notes(sheet: Sheet, words: Words) -> list[str]:
    """Say which cells the photo alone left open, and what shows their digits.

    For example: "D1 was hidden, and the other sheets show that it is a 3."
    """
    digits = digits_by_cell(sheet)
    # Cells share a sentence if they were open for the same reason, and settled in the same way.
    groups: dict[tuple[str, str], dict[str, int]] = {}
    for cell in sheet.settled:
        trouble = "hidden" if cell in sheet.settled_hidden else "unclear"
        if (digit := digits[cell]) is not None:
            groups.setdefault((trouble, _what_settled(sheet, cell)), {})[cell] = digit
    return [
        words(
            f"note.settled.{trouble}",
            count=len(cells),
            cells=words.join(cells),
            evidence=words(f"note.settled.by-{evidence}"),
            digits=words.join(_a_digit(digit, words) for digit in cells.values()),
        )
        for (trouble, evidence), cells in groups.items()
    ]


def sheet_notes(sheet: Sheet, words: Words) -> list[str]:
    """List everything that is worth saying about a sheet, apart from its uncertain cells."""
    notes = [words(f"note.{remark}") for remark in sheet.remarks]
    notes += missing_digit_notes(sheet, words)
    notes += settled_notes(sheet, words)
    notes += bar_notes(sheet, words)
    if sheet.named_by == "handwriting":
        notes.append(words("note.recognised", player=sheet.player))
    return notes + _counting_notes(sheet, words)


def picture_notes(sheet: Sheet, words: Words) -> list[str]:
    """List the notes for a sheet's picture, which goes to the family chat.

    They tell what may still change the total and who miscounted, but not how the sheet was read.
    """
    notes = []
    if sheet.uncertain:
        notes.append(words("note.uncertain", cells=", ".join(sheet.uncertain)))
    if sheet.total is not None and sheet.unsure:
        notes.append(phrases.total(sheet.total, sheet.total_range, words))
    if "place-in-doubt" in sheet.remarks:
        notes.append(words("note.maybe-shifted"))
    notes += missing_digit_notes(sheet, words)
    if sheet.bars != "most-disagree":
        notes += bar_notes(sheet, words)
    return notes + _counting_notes(sheet, words)


def _counting_notes(sheet: Sheet, words: Words) -> list[str]:
    """Say if a sheet is only a total, only a retake, or taken out of its game."""
    notes = []
    if not sheet.digits:
        notes.append(words("note.total-only"))
    if sheet.duplicate_of:
        notes.append(words("note.duplicate"))
    if sheet.dropped:
        notes.append(words("note.dropped", player=sheet.player))
    return notes


def recognised(sheets: Sequence[SheetSummary], words: Words) -> str:
    """Explain the mark that `phrases.player` adds. The text is empty if no sheet has the mark."""
    is_needed = any(sheet.named_by == "handwriting" for sheet in sheets)
    return f"{phrases.RECOGNISED} {words('recognised')}" if is_needed else ""


# About a game


def _subject(sheets: Sequence[SheetSummary], words: Words) -> str:
    """Name sheets at the start of a sentence: by their players, or else by their files."""
    names: list[str] = []
    for sheet in sheets:
        # The page has already given a sheet without a player a name such as "Sheet 2".
        if not sheet.unnamed or sheet.player.startswith(words("web.unnamed", number="")):
            names.append(sheet.player)
        else:
            phrase = words("sheet-called", name=sheet.player)
            names.append(phrase if names else phrase[0].upper() + phrase[1:])
    return words.join(names)


def winner(game: GameSummary, words: Words) -> str:
    """Say who wins a game, or who leads it while it is undecided.

    The text is empty if fewer than two sheets are ranked, as there is nobody to beat.
    """
    if len(game.ranking) < 2:
        return ""
    best = [sheet for sheet in game.counted if game.rank_of(sheet) == 1]
    key = "wins" if game.decided else "leads"
    return words(key, count=len(best), players=_subject(best, words))


def next_step(game: GameSummary, sheets: Sequence[SheetSummary], words: Words) -> str:
    """Say the first thing to do to decide a game. The text is empty if nothing is left to do.

    `sheets` are those of all games that are shown, because a doubt may mention another game's.
    """
    if not game.doubts or game.accepted:
        return ""
    return game.doubts[0].describe({sheet.id: sheet for sheet in sheets}, words)


def miscounts(game: Game, words: Words) -> list[str]:
    """Say who miscounted which line. This is for outputs that don't show the sheets themselves."""
    lines = []
    for sheet in game.counted:
        if sheet.miscounted:
            lines += [f"{printable(sheet.player)}, {note}" for note in bar_notes(sheet, words)]
    return lines


def hidden_cells(game: Game, words: Words) -> list[str]:
    """Say which hidden cells were worked out. This is for outputs that don't show the sheets."""
    lines = []
    for sheet in game.counted:
        hidden_only = replace(sheet, settled=sheet.settled_hidden)
        lines += [f"{printable(sheet.player)}: {n}" for n in settled_notes(hidden_only, words)]
    return lines


def _a_digit(digit: int, words: Words) -> str:
    """Write a digit with its article: "a 3", but "an 8"."""
    return words("a-digit.8" if digit == 8 else "a-digit", digit=digit)


def _disagreement(disagreement: Disagreement, player: str, words: Words) -> str:
    if len(disagreement.missing) > MAX_SLIPS:
        return words("note.other-throws", player=player)
    if disagreement.cells:
        return words("note.suspects", player=player, cells=words.join(disagreement.cells, "or"))
    # If more digits are extra than missing, some of them are jokers, and nobody knows which.
    conjunction = "or" if len(disagreement.extra) > len(disagreement.missing) else "and"
    extra = words.join((_a_digit(digit, words) for digit in disagreement.extra), conjunction)
    missing = words.join(_a_digit(digit, words) for digit in disagreement.missing)
    return words("note.disagreement", player=player, extra=extra, missing=missing)


def disagreements(game: Game, words: Words) -> list[str]:
    """Say which sheets don't hold the throws that the others share."""
    players = {sheet.id: sheet.player for sheet in game.sheets}
    return [
        _disagreement(disagreement, players[disagreement.sheet], words)
        for disagreement in game.disagreements
    ]


def other_totals(game: Game, words: Words) -> list[str]:
    """Say where a photo has replaced a total that was typed in, and gives a different one."""
    return [
        words("note.other-total", player=sheet.player, known=sheet.known_total, total=sheet.total)
        for sheet in game.counted
        if sheet.known_total not in (None, sheet.total)
    ]


def unlikely_totals(game: Game, players: Sequence[str], words: Words) -> list[str]:
    """Say which of these players have a total that a real game hardly ever gives."""
    plausible = plausible_totals(game.rules)
    sheets = {sheet.id: sheet for player in players for sheet in game.sheets_of(player)}
    return [
        words(
            "note.unlikely-total",
            player=sheet.player,
            total=sheet.total,
            lowest=plausible.start,
            highest=plausible.stop - 1,
        )
        for sheet in sheets.values()
        if sheet.total not in plausible
    ]


def rest_of_game(game: Game, words: Words) -> list[str]:
    """Say that the scorebook has more sheets of the game than were scanned, if it does."""
    return [doubt.describe({}, words) for doubt in game.doubts if doubt.code == "kept-sheet"]


def retakes(game: Game, words: Words) -> list[str]:
    """Say which photos show a sheet that another photo shows too."""
    players = {sheet.id: sheet.player for sheet in game.sheets}
    return [
        words("note.retake", photo=PurePath(sheet.photo).name, player=players[sheet.duplicate_of])
        for sheet in game.sheets
        if sheet.duplicate_of
    ]


def unranked(game: Game, words: Words) -> list[str]:
    """Say which of a game's sheets are not in its ranking, and why."""
    return [
        words("note.dropped" if sheet.dropped else "note.not-ranked", player=sheet.player)
        for sheet in in_order(game)
        if sheet.dropped or sheet.total is None
    ]


def game_remarks(game: Game, words: Words) -> list[str]:
    """Say where a game's sheets disagree, why a sheet has no rank, and which totals changed."""
    return disagreements(game, words) + unranked(game, words) + other_totals(game, words)


def game_notes(game: Game, words: Words) -> list[str]:
    """List the `game_remarks`, after saying whether the sheets were checked against each other."""
    key = "note.cross-checked.differing" if game.disagreements else "note.cross-checked"
    checked = [words(key)] if game.cross_checked else []
    return checked + game_remarks(game, words)


def _winners_names(game: GameSummary, words: Words) -> str:
    names = [placing.player for placing in game.ranking if placing.sheet in game.winners]
    return words.join(names) or words("book.nobody")


def changed_winners(games: Sequence[tuple[GameSummary, GameSummary]], words: Words) -> list[str]:
    """Say which wins a change has moved, or that it has moved none.

    `games` holds each changed game twice: as it was before the change, and as it is now.
    """
    lines = [
        words(
            "book.other-winner",
            game=after.label,
            old=_winners_names(before, words),
            new=_winners_names(after, words),
        )
        for before, after in games
        if before.winners != after.winners
    ]
    if games and not lines:
        return [words("book.same-winners")]
    return lines


# About files that gave no sheet


def _file_names(files: Sequence[Problem]) -> str:
    """Name the first and the last of two or more files."""
    first = PurePath(files[0].photo).name
    last = PurePath(files[-1].photo).name
    return f"{first} … {last}" if len(files) > 2 else f"{first}, {last}"


def _problem_line(problem: Problem, words: Words) -> str:
    page = f" ({words('column.page')} {problem.page})" if problem.page else ""
    return f"{printable(problem.photo)}{page}: {problem.error.message(words.language)}"


def problems(result: ScanResult, words: Words) -> list[str]:
    """Say why each file gave no sheet.

    A folder may hold hundreds of holiday photos. So all photos of something else share one line,
    and so do many files that failed for the same reason.
    """
    files_by_message: dict[str | None, list[Problem]] = {}  # None is for photos of something else
    for problem in [*result.errors, *result.skipped]:
        message = problem.error.message(words.language) if problem.error.may_hold_sheet else None
        files_by_message.setdefault(message, []).append(problem)
    lines = []
    for message, files in files_by_message.items():
        if message is None and len(files) > 1:
            lines.append(words("without-sheet", count=len(files), names=_file_names(files)))
        elif len(files) > MAX_LISTED_FILES:
            names = _file_names(files)
            lines.append(words("same-problem", count=len(files), names=names, message=message))
        else:
            lines += [_problem_line(problem, words) for problem in files]
    return lines
