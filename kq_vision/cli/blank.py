"""kq-sheet: a blank sheet to print and laminate."""

from pathlib import Path
from typing import Annotated

from kq_vision.cli import command, output
from kq_vision.cli.flags import Flag


def sheet(
    out: Annotated[str, Flag()],
    paper: Annotated[str, Flag("--paper", value="a4|letter", help="help.paper")] = "a4",
    per_page: Annotated[str, Flag("--per-page", value="1|2", help="help.per-page")] = "1",
    rules_file: command.RulesFile = None,
    diagonals: command.Diagonals = None,
    language: command.Language = None,
    _version: command.Version = False,
) -> int:
    from kq_vision.report import blank, files  # late: --help does without

    words, rules = command.words_for(language), command.rules_for(rules_file, diagonals)
    paper = command.choice("--paper", paper, list(blank.PAPERS))
    count = int(command.choice("--per-page", per_page, ["1", "2"]))
    files.refuse_overwriting(Path(out), "pdf")
    files.write_file(Path(out), blank.blank_pdf(paper, count, rules, words))
    output.tell(words("blank.written", path=out))
    return 0


def main() -> None:
    command.run("kq-sheet", sheet)
