"""Parse a command line by a function's signature, and write its help.

typer lays out the help, and is loaded for that alone: its parser speaks English only, and
importing it takes a tenth of a scan's time.
"""

import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, get_args, get_origin

from kq_vision.errors import UsageError
from kq_vision.words import Words, catalogue

HELP_FLAGS = ("-h", "--help")
MIN_HELP_COLUMNS, MAX_HELP_COLUMNS = 56, 100
USAGE_COLUMNS = 24  # a longer flag gets a line of its own


class Flag(NamedTuple):
    """What `Annotated` says of a command's parameter. With no names, it is an argument."""

    names: str = ""  # "--fix", or for a switch that can be turned off "--game/--no-game"
    value: str | None = None  # stands for the value in the help
    help: str = ""  # the key of its text
    group: str = ""


class Parameter(NamedTuple):
    name: str
    flags: list[str]  # none for an argument; a switch's second one turns it off
    is_switch: bool
    repeats: bool
    is_required: bool
    declared: Flag


def parameters(function: Callable[..., int]) -> list[Parameter]:
    """Each is `Annotated` text, a list of texts or a bool, and may be None."""
    found = []
    for name, each in inspect.signature(function, eval_str=True).parameters.items():
        annotation, declared = get_args(each.annotation)
        kinds = {get_origin(kind) or kind for kind in (annotation, *get_args(annotation))}
        if not kinds & {str, list, bool}:
            raise TypeError(f"{name} is neither text nor a switch")
        flags = declared.names.split("/") if declared.names else []
        required = each.default is each.empty
        found.append(Parameter(name, flags, bool in kinds, list in kinds, required, declared))
    return found


def expand_wildcards(arguments: Sequence[str]) -> Iterator[str]:
    """Windows leaves this to each program. Brackets are no pattern there: "Foto [1].jpg"."""
    import glob

    for argument in arguments:
        path = argument if os.path.lexists(argument) else os.path.expanduser(argument)
        pattern = path.replace("[", "[[]")
        yield from sorted(glob.glob(pattern, recursive=True)) or [path]


def _unknown(flag: str, known: Sequence[str]) -> UsageError:
    from difflib import get_close_matches

    if close := get_close_matches(flag, [*known, *HELP_FLAGS]):
        return UsageError("error.flag-misspelt", flag=flag, close=close[0])
    return UsageError("error.flag-unknown", flag=flag)


def _bind(wanted: Sequence[Parameter], loose: list[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for each in wanted:
        if loose:
            values[each.name], loose = (loose, []) if each.repeats else (loose[0], loose[1:])
        elif each.is_required:
            raise UsageError("error.arguments")
    if loose:
        raise UsageError("error.arguments")
    return values


def parse(declared: Sequence[Parameter], arguments: Sequence[str]) -> dict[str, Any] | str:
    """The function's arguments by name, or else "--help" or "--version" where that is asked for."""
    options = {flag: each for each in declared for flag in each.flags}
    values: dict[str, Any] = {}
    loose: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        flag, equals, attached = argument.partition("=")
        if argument in (*HELP_FLAGS, "--version"):
            return "--version" if argument == "--version" else "--help"
        if argument == "--":
            loose += rest
        elif argument == "-" or not argument.startswith("-"):
            loose.append(argument)
        elif (option := options.get(flag)) is None:
            raise _unknown(flag, list(options))
        elif option.is_switch and not equals:
            values[option.name] = flag == option.flags[0]
        elif option.is_switch or (value := attached if equals else next(rest, None)) is None:
            raise UsageError("error.flag-value", flag=flag)
        else:
            values[option.name] = [*values.get(option.name, []), value] if option.repeats else value
    return values | _bind([each for each in declared if not each.flags], loose)


def help_text(command: str, declared: Sequence[Parameter], words: Words) -> str:
    import shutil

    import typer

    width = min(max(shutil.get_terminal_size().columns, MIN_HELP_COLUMNS), MAX_HELP_COLUMNS) - 1
    page = typer.Context(typer.core.TyperCommand(command), terminal_width=width).make_formatter()
    groups: dict[str, list[tuple[str, str]]] = {}
    for flag in (each.declared for each in declared if each.flags):
        usage = f"{flag.names.replace('/', ' / ')} {flag.value or ''}".strip()
        groups.setdefault(flag.group, []).append((usage.ljust(USAGE_COLUMNS), words(flag.help)))
    groups[""] = [*groups.pop("", []), (" / ".join(HELP_FLAGS), words("help.help"))]
    page.write(words(f"usage.{command}") + "\n\n")
    page.write_text(words(f"help.{command}"))
    other = "help.other-options" if len(groups) > 1 else "help.options"
    for group, rows in groups.items():
        with page.section(words(f"help.group.{group}" if group else other)):
            page.write_dl(rows, USAGE_COLUMNS)
    if (key := f"examples.{command}") in catalogue(words.language):
        with page.section(words("help.examples")):
            page.write("\n".join(f"  {line}" for line in words(key).splitlines()))
    return page.getvalue().rstrip()
