"""kq-score: score 36 typed digits, and enter them in a kept game."""

import sys
from typing import Annotated

import typer

from kq_rules import Rules, score_sheet
from kq_vision.actions.changes import AddTypedSheet
from kq_vision.actions.step import apply, new_step
from kq_vision.book.players import players_in_use
from kq_vision.book.queries import find_game
from kq_vision.cli import command, output, styled, typed_digits
from kq_vision.cli.news import news_of_step, what_changed
from kq_vision.cli.usage import option
from kq_vision.errors import KqError, UsageError
from kq_vision.parsing import clean_name
from kq_vision.report import analysis, phrases
from kq_vision.report.analysis_terminal import analysis_lines
from kq_vision.report.book_terminal import game_ranking
from kq_vision.report.scan_json import Json, typed_document
from kq_vision.report.text_grid import grid_lines
from kq_vision.words import Words


def _read(file: str, words: Words) -> bytes:
    """Read a file, or standard input for "-".

    This reads one byte more than the limit, so that the parser can tell if the text is too long.
    """
    if file == "-":
        if sys.stdin.isatty():
            output.tell(
                words("typed.prompt", end="Ctrl-Z, Enter" if sys.platform == "win32" else "Ctrl-D")
            )
        return sys.stdin.buffer.read(typed_digits.MAX_BYTES + 1)
    try:
        with open(file, "rb") as opened:
            return opened.read(typed_digits.MAX_BYTES + 1)
    except OSError as error:
        raise KqError("typed.cannot-open", path=file, reason=error) from error


def _document(digits: list[list[int]], rules: Rules, analyse: bool) -> Json:
    """Build the JSON for the typed digits."""
    document = typed_document(digits, score_sheet(digits, rules), rules)
    if analyse:
        document["analysis"] = analysis.analysis_json(digits, rules)
    return document


def _show(digits: list[list[int]], rules: Rules, analyse: bool, words: Words) -> None:
    """Print the typed digits with their bars and their total."""
    scored = score_sheet(digits, rules)
    styled.show([*grid_lines(digits, scored, words), phrases.total(scored.total, None, words)])
    if house_rules := phrases.house_rules(rules, words):
        styled.show([house_rules])
    if analyse:
        styled.show(["", *analysis_lines(digits, rules, words)])


def _join(file: str, text: str, name: str, as_json: bool, analyse: bool, words: Words) -> None:
    """Enter the typed digits in a kept game, and show that game's ranking."""
    book = command.home_book(words)
    name = clean_name(name)
    with book.read() as db:  # Look for the game first, so that 36 digits aren't typed in vain.
        game_id = find_game(db, text).id
    digits = typed_digits.parse_digits(_read(file, words))
    with new_step(book) as step:
        cells = [digit for row in digits for digit in row]
        known_players = players_in_use(step.db)
        replaced = apply(step, AddTypedSheet(game_id, name, cells))
        game = step.game(game_id)
        news = what_changed(step, known_players, words) + news_of_step(step, words)
    if as_json:
        document = _document(digits, game.rules, analyse)
        output.show_json(document | {"game": game_id, "sheet": game.sheets_of(name)[0].id})
    else:
        _show(digits, game.rules, analyse, words)
        styled.show(["", *game_ranking(game, words)])
    output.tell(words("book.replaced" if replaced else "book.joined", player=name, game=game.label))
    output.tell(*news)


def score(
    file: Annotated[str, typer.Argument()] = "-",
    join: Annotated[str | None, option("--join", "help.join", "GAME")] = None,
    name: Annotated[str | None, option("--name", "help.join-name", "NAME")] = None,
    analyse: command.Analyse = False,
    as_json: command.AsJson = False,
    rules_file: command.RulesFile = None,
    diagonals: command.Diagonals = None,
    language: command.Language = None,
    verbose: command.Verbose = False,
    version: command.Version = False,
) -> int:
    """Score the typed digits. Returns the exit status."""
    words = command.words_for(language)
    if join is not None or name is not None:
        if join is None or name is None:
            raise UsageError("book.join-needs-name")
        if rules_file is not None or diagonals is not None:
            raise UsageError("book.join-has-rules")
        _join(file, join, name, as_json, analyse, words)
        return 0
    rules = command.rules_for(rules_file, diagonals)
    digits = typed_digits.parse_digits(_read(file, words))
    if as_json:
        output.show_json(_document(digits, rules, analyse))
    else:
        _show(digits, rules, analyse, words)
    return 0


def main() -> int:
    """Run kq-score with the arguments that were typed."""
    return command.run("kq-score", score)
