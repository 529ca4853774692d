"""What the commands share: their common flags, and how they start and end."""

import errno
import itertools
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

import kq_vision
from kq_rules import Rules
from kq_rules.house_rules import DIAGONAL_CHOICES
from kq_vision.actions.opening import open_scorebook
from kq_vision.book.scorebook import Scorebook
from kq_vision.cli import output, usage
from kq_vision.cli.usage import option
from kq_vision.days import parse_day
from kq_vision.errors import KqError, UsageError
from kq_vision.home import home_folder, home_rules, read_rules, unused_rules_files
from kq_vision.photos.times import game_day
from kq_vision.report.spreadsheet import SEPARATORS
from kq_vision.verbose import start_logging
from kq_vision.words import LANGUAGES, Words, system_language


def _show_version(wanted: bool) -> None:
    """Print the version and end the command, if --version was given."""
    if wanted:
        print(f"kreuz-und-quer-scanner {kq_vision.__version__}")
        raise typer.Exit


def _start_logging(wanted: bool) -> None:
    if wanted:
        start_logging()


Language = Annotated[str | None, option("--lang", "help.lang", "de|en")]
RulesFile = Annotated[str | None, option("--rules", "help.rules", "FILE")]
Diagonals = Annotated[str | None, option("--diagonals", "help.diagonals", "both|main|anti|none")]
Analyse = Annotated[bool, option("--analyse", "help.analyse")]
AsJson = Annotated[bool, option("--json", "help.json")]
Verbose = Annotated[bool, typer.Option("--verbose", help="help.verbose", callback=_start_logging)]
Version = Annotated[
    bool, typer.Option("--version", help="help.version", is_eager=True, callback=_show_version)
]


def choice(flag: str, value: str, choices: Sequence[str]) -> str:
    """Check that a flag's value is one of the choices, whatever its case."""
    if value.lower() not in choices:
        raise UsageError("error.choice", flag=flag, choices=", ".join(choices), value=value)
    return value.lower()


def words_for(language: str | None) -> Words:
    """Return the texts in the language of --lang, or else in the system's."""
    return Words(system_language() if language is None else choice("--lang", language, LANGUAGES))


def separator_for(given: str | None) -> str | None:
    """Read --separator, which takes a name or the character itself."""
    if given is None or given in SEPARATORS.values():
        return given
    return SEPARATORS[choice("--separator", given, list(SEPARATORS))]


def first_day(since: str | None, today: bool) -> date | None:
    """Read --since and --today."""
    if today and since is not None:
        raise UsageError("error.either", flag="--today", other="--since")
    if today:
        return game_day(datetime.now())
    return None if since is None else parse_day(since, "--since")


def rules_for(file: str | None, diagonals: str | None) -> Rules:
    """Load the given rules file, or else the home folder's, and apply --diagonals to it."""
    if file is None:
        for path in unused_rules_files(home_folder()):
            output.tell(_early_words()("rules.not-used", path=path))
    rules = home_rules(home_folder()) if file is None else read_rules(Path(file))
    if diagonals is None:
        return rules
    return replace(rules, diagonals=choice("--diagonals", diagonals, DIAGONAL_CHOICES))


def home_book(words: Words) -> Scorebook:
    """Open the family's scorebook, with its warnings going to the terminal."""
    return open_scorebook(
        home_folder(), lambda warning: output.tell(warning.message(words.language))
    )


def _early_words() -> Words:
    """Find the language before the flags are parsed, for help and usage errors."""
    given = [part.lower() for argument in sys.argv[1:] for part in argument.split("=", 1)]
    chosen = [value for flag, value in itertools.pairwise(given) if flag == "--lang"]
    return Words(chosen[-1] if chosen and chosen[-1] in LANGUAGES else system_language())


def run(name: str, function: Callable[..., int]) -> int:
    """Run a command with the flags that were typed, and return its exit status."""
    output.prepare_streams()
    words = _early_words()
    advice = f" {words('error.see-help', command=name)}"
    try:
        call = usage.parse(name, function, words)
        advice = ""
        status = call()
    except typer.Exit:
        status = 0
    except KqError as error:
        output.tell(f"{name}: {error.message(words.language)}{advice}")
        status = error.exit_status
    if failure := output.failure():
        # A closed pipe, as with `| head`, needs no message. Windows reports it as EINVAL.
        if failure.errno not in (errno.EPIPE, errno.EINVAL):
            output.tell(f"{name}: {words('error.cannot-show', reason=failure)}")
        status = status or 1
    return status
