"""kq-score: score 36 typed digits, and enter them in a kept game."""

import sys
from typing import Annotated

from kq_rules import Rules, score_sheet
from kq_vision.cli import command, output, typed_digits
from kq_vision.cli.flags import Flag
from kq_vision.errors import KqError, UsageError
from kq_vision.report import phrases
from kq_vision.report.document import typed_document
from kq_vision.words import Words


def _read(file: str, words: Words) -> bytes:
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


def _show(digits: list[list[int]], rules: Rules, words: Words, in_game: bool = False) -> None:
    from kq_vision.report.grid import grid_lines  # late: --json does without rich

    scored = score_sheet(digits, rules)
    output.show([*grid_lines(digits, scored, words), phrases.total(scored.total, None, words)])
    if not in_game and (house_rules := phrases.house_rules(rules, words)):
        output.show([house_rules])


def _join(file: str, game: str, name: str, as_json: bool, words: Words) -> None:
    from kq_vision.app.book import find_game
    from kq_vision.app.book_edits import Editor
    from kq_vision.app.parsing import clean_name
    from kq_vision.cli.book import home_stores
    from kq_vision.report.book_terminal import game_ranking

    stores, name = home_stores(words), clean_name(name)
    game = find_game(game, stores.scorebook.everything()).id  # before 36 digits are typed in vain
    digits = typed_digits.parse_digits(_read(file, words))
    editor = Editor(stores)
    kept, replaced = editor.join(find_game(game, editor.games), digits, name)
    if as_json:
        document = typed_document(digits, score_sheet(digits, kept.rules), kept.rules)
        output.show_json(document | {"game": game, "sheet": kept.sheets_of(name)[0].id})
    else:
        _show(digits, kept.rules, words, in_game=True)
        output.show(["", *game_ranking(kept, words)])
    output.tell(words("book.replaced" if replaced else "book.joined", player=name, game=game))


def score(
    file: Annotated[str, Flag()] = "-",
    join: Annotated[str | None, Flag("--join", value="GAME", help="help.join")] = None,
    name: Annotated[str | None, Flag("--name", value="NAME", help="help.join-name")] = None,
    as_json: command.AsJson = False,
    rules_file: command.RulesFile = None,
    diagonals: command.Diagonals = None,
    language: command.Language = None,
    _version: command.Version = False,
) -> int:
    words = command.words_for(language)
    if join is not None or name is not None:
        if join is None or name is None:
            raise UsageError("book.join-needs-name")
        if rules_file is not None or diagonals is not None:
            raise UsageError("book.join-has-rules")
        _join(file, join, name, as_json, words)
        return 0
    rules = command.rules_for(rules_file, diagonals)
    digits = typed_digits.parse_digits(_read(file, words))
    if as_json:
        output.show_json(typed_document(digits, score_sheet(digits, rules), rules))
    else:
        _show(digits, rules, words)
    return 0


def main() -> None:
    command.run("kq-score", score)
