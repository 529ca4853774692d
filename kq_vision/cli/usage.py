"""Let typer parse a command's flags, with its help and its errors in the person's language."""

import glob
import itertools
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from kq_vision.errors import UsageError
from kq_vision.words import Words, catalogue

HELP_FLAGS = ["-h", "--help"]
MIN_HELP_COLUMNS, MAX_HELP_COLUMNS = 56, 100
USAGE_COLUMNS = 24  # a longer flag gets a line of its own
# The texts for typer's errors, by the name of their class. Any other is about the arguments.
_ERRORS = {"NoSuchOption": "error.flag-unknown", "BadOptionUsage": "error.flag-value"}


def option(flags: str, text: str, value: str | None = None, group: str = "") -> Any:
    """Declare a flag. `text`, `value` and `group` are keys of the texts that the help shows."""
    return typer.Option(flags, help=text, metavar=value, rich_help_panel=group)


def expand_wildcards(arguments: Sequence[str]) -> Iterator[str]:
    """Do what Windows leaves to each program. Brackets are no pattern there: "Foto [1].jpg"."""
    for argument in arguments:
        if argument.endswith('"') and os.path.isdir(argument[:-1]):
            argument = argument[:-1]  # PowerShell 5.1 turns a folder's closing \" into a quote
        path = argument if os.path.lexists(argument) else os.path.expanduser(argument)
        yield from sorted(glob.glob(path.replace("[", "[[]"), recursive=True)) or [path]


def _options(command: TyperCommand) -> list[TyperOption]:
    return [each for each in command.params if isinstance(each, TyperOption)]


def _help(command: TyperCommand, words: Words) -> str:
    width = min(max(shutil.get_terminal_size().columns, MIN_HELP_COLUMNS), MAX_HELP_COLUMNS) - 1
    page = typer.Context(command, terminal_width=width).make_formatter()
    texts, groups = catalogue(words.language), dict[str, list[tuple[str, str]]]()
    for each in _options(command):
        value = texts.get(f"value.{each.metavar}", each.metavar or "")
        usage = f"{' / '.join(each.opts + each.secondary_opts)} {value}".ljust(USAGE_COLUMNS)
        groups.setdefault(each.rich_help_panel or "", []).append((usage, words(each.help or "")))
    groups[""] = [*groups.pop("", []), (" / ".join(HELP_FLAGS), words("help.help"))]
    page.write(words(f"usage.{command.name}") + "\n\n")
    page.write_text(words(f"help.{command.name}"))
    other = "help.other-options" if len(groups) > 1 else "help.options"
    for group, rows in groups.items():
        with page.section(words(f"help.group.{group}" if group else other)):
            page.write_dl(rows, USAGE_COLUMNS)
    with page.section(words("help.examples")):
        page.write(
            "\n".join(f"  {line}" for line in words(f"examples.{command.name}").splitlines())
        )
    return page.getvalue().rstrip()


def _refuse_flags_as_values(command: TyperCommand, arguments: Sequence[str]) -> None:
    """Stop `--name --json`, of which typer would make a player called "--json"."""
    with_value = {flag for each in _options(command) if not each.is_flag for flag in each.opts}
    before_end = itertools.takewhile(lambda argument: argument != "--", arguments)
    for flag, value in itertools.pairwise(before_end):
        if flag in with_value and (value.startswith("--") or value in HELP_FLAGS):
            raise UsageError("error.flag-value", flag=flag)


def parse(name: str, function: Callable[..., int], words: Words) -> Callable[[], int]:
    """Give the function with the command line's flags. Raises `UsageError`, or for help `Exit`."""

    class Command(TyperCommand):
        def get_help(self, ctx: object) -> str:
            return _help(self, words)

    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, cls=Command, context_settings={"help_option_names": HELP_FLAGS})(function)
    command, arguments = typer.main.get_command(app), sys.argv[1:]
    assert isinstance(command, Command)
    if sys.platform == "win32":
        arguments = list(expand_wildcards(arguments))
    _refuse_flags_as_values(command, arguments)
    try:
        context = command.make_context(name, arguments)
    except typer.TyperException as error:
        key = _ERRORS.get(type(error).__name__, "error.arguments")
        flag = getattr(error, "option_name", "")
        if close := getattr(error, "possibilities", None):
            raise UsageError("error.flag-misspelt", flag=flag, close=close[0]) from error
        raise UsageError(key, flag=flag) from error
    return lambda: int(command.invoke(context))
