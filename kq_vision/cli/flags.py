"""Parse a command line by a function's signature, and write its help.

The flags are declared with typer. Its parser is not used: that speaks English only, hides its
error classes, and from 0.29 on loads pydantic, which takes as long as the rest of `kq-score`.
"""

import inspect
import os
import shutil
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, get_args, get_origin

from kq_vision.errors import UsageError
from kq_vision.words import Words, catalogue

HELP_FLAGS = ("-h", "--help")
MAX_HELP_COLUMNS = 100
HELP_INDENT = 28  # columns; a longer flag gets a line of its own


class Parameter(NamedTuple):
    name: str
    flags: list[str]  # none for an argument; a switch's second one turns it off
    is_switch: bool
    repeats: bool
    is_required: bool
    declared: Any  # the typer.Option or typer.Argument


def parameters(function: Callable[..., int]) -> list[Parameter]:
    """Each is `Annotated` text, a list of texts or a bool, and may be None."""
    found = []
    for name, each in inspect.signature(function, eval_str=True).parameters.items():
        annotation, declared = get_args(each.annotation)
        kinds = {get_origin(kind) or kind for kind in (annotation, *get_args(annotation))}
        if not kinds & {str, list, bool}:
            raise TypeError(f"{name} is neither text nor a switch")
        # Inside `Annotated`, typer takes its first argument for the flag.
        flags = declared.default.split("/") if isinstance(declared.default, str) else []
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
    """A flag's `help` is the key of its text, and its `rich_help_panel` names its group."""
    width = min(max(shutil.get_terminal_size().columns, 2 * HELP_INDENT), MAX_HELP_COLUMNS) - 1
    groups: dict[str, list[tuple[str, str]]] = {}
    for each in (each for each in declared if each.flags):
        group = (each.declared.rich_help_panel or "").rpartition(".")[2]
        usage = f"{' / '.join(each.flags)} {each.declared.metavar or ''}".strip()
        groups.setdefault(group, []).append((usage, each.declared.help))
    groups[""] = [*groups.pop("", []), (" / ".join(HELP_FLAGS), "help.help")]
    lines = [words(f"usage.{command}"), "", textwrap.fill(words(f"help.{command}"), width)]
    for group, rows in groups.items():
        other = "help.other-options" if len(groups) > 1 else "help.options"
        lines += "", words(f"help.group.{group}" if group else other) + ":"
        for usage, key in rows:
            start, margin = f"  {usage}  ".ljust(HELP_INDENT), " " * HELP_INDENT
            if len(start) > HELP_INDENT:
                lines.append(start.rstrip())
                start = margin
            lines += textwrap.wrap(
                words(key), width, initial_indent=start, subsequent_indent=margin
            )
    if (key := f"examples.{command}") in catalogue(words.language):
        lines += "", words("help.examples") + ":", textwrap.indent(words(key), "  ")
    return "\n".join(lines)
