"""kq-sheet: a blank sheet to print and laminate."""

from pathlib import Path
from typing import Annotated

from kq_vision.cli import command, output
from kq_vision.cli.usage import option
from kq_vision.report import blank, files


def sheet(
    out: str,
    paper: Annotated[str, option("--paper", "help.paper", "a4|letter")] = "a4",
    per_page: Annotated[str, option("--per-page", "help.per-page", "1|2")] = "1",
    rules_file: command.RulesFile = None,
    diagonals: command.Diagonals = None,
    language: command.Language = None,
    verbose: command.Verbose = False,
    version: command.Version = False,
) -> int:
    """Write the blank sheet to the PDF file `out`."""
    words = command.words_for(language)
    rules = command.rules_for(rules_file, diagonals)
    paper = command.choice("--paper", paper, list(blank.PAPERS))
    count = int(command.choice("--per-page", per_page, ["1", "2"]))
    files.refuse_overwriting(Path(out), "pdf")
    files.write_file(Path(out), blank.blank_pdf(paper, count, rules, words))
    output.tell(words("blank.written", path=Path(out).absolute()))
    return 0


def main() -> int:
    """Run kq-sheet, and return its exit status."""
    return command.run("kq-sheet", sheet)
