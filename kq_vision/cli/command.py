"""What the four commands share: their flags, their help in two languages, and how they end."""

import gc
import itertools
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

import kq_vision
from kq_rules import Rules, RulesError, load_rules
from kq_rules.house_rules import DIAGONAL_CHOICES
from kq_vision.cli.output import tell, tolerate_any_encoding
from kq_vision.errors import KqError, UsageError
from kq_vision.store.home import home_folder
from kq_vision.words import LANGUAGES, Words, system_language

INTERRUPTED = 130
GARBAGE_THRESHOLD = 100_000  # new objects between two searches for cycles; Python's own is 700


def _show_version(asked: bool) -> None:
    if asked:
        print(f"kreuz-und-quer-scanner {kq_vision.__version__}")
        raise typer.Exit


# Each `help` is the key of its text.
Language = Annotated[str | None, typer.Option("--lang", metavar="de|en", help="help.lang")]
RulesFile = Annotated[str | None, typer.Option("--rules", metavar="FILE", help="help.rules")]
Diagonals = Annotated[
    str | None, typer.Option("--diagonals", metavar="both|main|anti|none", help="help.diagonals")
]
AsJson = Annotated[bool, typer.Option("--json", help="help.json")]
Version = Annotated[
    bool, typer.Option("--version", help="help.version", callback=_show_version, is_eager=True)
]


def choice(flag: str, value: str, choices: Sequence[str]) -> str:
    if value.lower() not in choices:
        raise UsageError("error.choice", flag=flag, choices=", ".join(choices), value=value)
    return value.lower()


def words_for(language: str | None) -> Words:
    return Words(system_language() if language is None else choice("--lang", language, LANGUAGES))


def rules_for(file: str | None, diagonals: str | None) -> Rules:
    """From the given file, else the home folder's, with --diagonals on top."""
    path = home_folder() / "rules.toml" if file is None else Path(file)
    try:
        rules = load_rules(path) if file is not None or os.path.exists(path) else Rules()
    except OSError as error:
        raise UsageError("rules.cannot-open", path=path, reason=error) from error
    except RulesError as error:
        problem, name, detail = error.args
        raise UsageError(f"rules.{problem}", path=path, name=name, detail=detail) from error
    if diagonals is None:
        return rules
    return replace(rules, diagonals=choice("--diagonals", diagonals, DIAGONAL_CHOICES))


def _early_words() -> Words:
    """Help and usage errors come before the flags are parsed."""
    given = [part.lower() for argument in sys.argv[1:] for part in argument.split("=", 1)]
    chosen = [value for flag, value in itertools.pairwise(given) if flag == "--lang"]
    return Words(chosen[-1] if chosen and chosen[-1] in LANGUAGES else system_language())


class _Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        words, rows = _early_words(), []
        for option in self.get_params(ctx):
            if option.param_type_name == "option":
                flags = " / ".join(option.opts + option.secondary_opts)
                key = "help.help" if "--help" in option.opts else getattr(option, "help", "")
                rows.append((f"{flags} {option.metavar or ''}".strip(), words(key)))
        formatter.write_text(words(f"usage.{self.name}"))
        formatter.write_paragraph()
        formatter.write_text(words(f"help.{self.name}"))
        with formatter.section(words("help.options")):
            formatter.write_dl(rows, col_max=26)


def _usage_message(error: typer.TyperException, words: Words) -> str:
    """Typer's own messages are English only, and it doesn't export its error classes."""
    flag = getattr(error, "option_name", None)
    if close := getattr(error, "possibilities", None):
        return words("error.flag-misspelt", flag=flag, close=close[0])
    if flag:
        return words(
            "error.flag-unknown" if hasattr(error, "possibilities") else "error.flag-value",
            flag=flag,
        )
    return words("error.arguments")


def run(name: str, function: Callable[..., int]) -> NoReturn:
    tolerate_any_encoding()
    # The matrices are tiny: BLAS threads would only cost start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A run makes few cycles, but imports so many objects that looking for them would show.
    gc.set_threshold(GARBAGE_THRESHOLD)
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, cls=_Command, context_settings={"help_option_names": ["-h", "--help"]})(
        function
    )
    words = _early_words()
    try:
        status = typer.main.get_command(app).main(prog_name=name, standalone_mode=False)
        sys.stdout.flush()
    except KqError as error:
        tell(f"{name}: {error.message(words.language)}")
        status = error.exit_status
    except typer.TyperException as error:
        tell(f"{name}: {_usage_message(error, words)} {words('error.see-help', command=name)}")
        status = UsageError.exit_status
    except (KeyboardInterrupt, typer.Abort):
        status = INTERRUPTED
    except BrokenPipeError:
        with suppress(OSError):
            sys.stdout.close()
        status = 1
    gc.freeze()  # spares the last search at exit
    sys.exit(status)
