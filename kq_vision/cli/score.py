"""kq-score: score 36 typed digits."""

import sys
from typing import Annotated

import typer

from kq_rules import score_sheet
from kq_vision.cli import command, output, typed_digits
from kq_vision.errors import KqError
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


def score(
    file: Annotated[str, typer.Argument()] = "-",
    as_json: command.AsJson = False,
    rules_file: command.RulesFile = None,
    diagonals: command.Diagonals = None,
    language: command.Language = None,
    _version: command.Version = False,
) -> int:
    words, rules = command.words_for(language), command.rules_for(rules_file, diagonals)
    digits = typed_digits.parse_digits(_read(file, words))
    scored = score_sheet(digits, rules)
    if as_json:
        output.show_json(typed_document(digits, scored, rules))
        return 0
    from kq_vision.report.grid import grid_lines  # late: --json does without rich

    remarks = phrases.total(scored.total, None, words), phrases.house_rules(rules, words)
    output.show([*grid_lines(digits, scored, words), *filter(None, remarks)])
    return 0


def main() -> None:
    command.run("kq-score", score)
