"""Parse a command's flags with typer, and give its help and its errors in the person's language.

A command declares its flags with `option`, which takes keys of `kq_vision.words` where typer
takes texts. `parse` looks the keys up once the language is known.
"""

import glob
import itertools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

from kq_vision.cli import output
from kq_vision.errors import UsageError
from kq_vision.words import Words, catalogue

HELP_FLAGS = ["-h", "--help"]


def option(flags: str, text: str, value: str | None = None, group: str = "") -> Any:
    """Declare a flag.

    `text` is the key of its explanation. `value` stands for its value in the help, and is
    translated if there is a text `value.<value>`. `group` chooses the panel `help.group.<group>`.
    """
    return typer.Option(flags, help=text, metavar=value, rich_help_panel=group)


def expand_wildcards(arguments: Sequence[str]) -> Iterator[str]:
    """Expand `*`, `?` and `~` in arguments, which the shells of Windows leave to each program.

    Brackets are not a pattern there, but part of a name such as "Foto [1].jpg".
    """
    for argument in arguments:
        if argument.endswith('"') and os.path.isdir(argument[:-1]):
            argument = argument[:-1]  # PowerShell 5.1 turns a folder's closing \" into a quote.
        path = argument if os.path.lexists(argument) else os.path.expanduser(argument)
        yield from sorted(glob.glob(path.replace("[", "[[]"), recursive=True)) or [path]


def _options(command: TyperCommand) -> list[TyperOption]:
    """List a command's flags, without its arguments."""
    return [parameter for parameter in command.params if isinstance(parameter, TyperOption)]


def _translate_options(command: TyperCommand, words: Words) -> None:
    """Replace the keys that `option` was given with their texts."""
    texts = catalogue(words.language)
    has_groups = any(flag.rich_help_panel for flag in _options(command))
    ungrouped = words("help.other-options" if has_groups else "help.options")
    for flag in _options(command):
        group = flag.rich_help_panel
        flag.rich_help_panel = words(f"help.group.{group}") if group else ungrouped
        flag.help = words(flag.help or "")
        flag.metavar = texts.get(f"value.{flag.metavar}", flag.metavar)
        flag.show_default = False  # The explanation names the default.
    for parameter in command.params:
        if isinstance(parameter, TyperArgument):
            parameter.hidden = True  # The usage line and the description explain the arguments.


def _examples(name: str, words: Words) -> list[str]:
    """List the example calls that end a command's help."""
    return words(f"examples.{name}").splitlines()


def _show_help(context: Any, _flag: object, is_wanted: bool) -> None:
    """Print the help and end the command, if --help was given."""
    if is_wanted:
        with output.writing_to(sys.stdout):
            context.get_help()  # With rich, typer prints the help itself.
        raise typer.Exit


def _make_command(name: str, function: Callable[..., int], words: Words) -> TyperCommand:
    """Make typer's command of a function, with all its help in the person's language."""

    class Command(TyperCommand):
        def get_usage(self, ctx: object) -> str:
            return words(f"usage.{name}")

    app = typer.Typer(add_completion=False, rich_markup_mode="rich")
    app.command(
        name,
        cls=Command,
        help=words(f"help.{name}"),
        epilog="\n".join([f"\b\n{words('help.examples')}:", *_examples(name, words)]),
        add_help_option=False,  # typer's own has an English explanation.
        context_settings={"allow_extra_args": True},  # `parse` refuses them, by name.
    )(function)
    command = typer.main.get_command(app)
    assert isinstance(command, Command)
    help_flag = TyperOption(
        param_decls=HELP_FLAGS,
        help="help.help",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_show_help,
    )
    command.params.append(help_flag)
    _translate_options(command, words)
    return command


def _refuse_flags_as_values(command: TyperCommand, arguments: Sequence[str]) -> None:
    """Refuse `--name --json`, from which typer would make a player called "--json"."""
    with_value = {name for flag in _options(command) if not flag.is_flag for name in flag.opts}
    before_end = itertools.takewhile(lambda argument: argument != "--", arguments)
    for flag, value in itertools.pairwise(before_end):
        if flag in with_value and (value.startswith("--") or value in HELP_FLAGS):
            raise UsageError("error.flag-needs-value", flag=flag)


def _first_example(name: str, words: Words) -> str:
    """Return a command's first example, without the explanation that may stand beside it."""
    return _examples(name, words)[0].split("  ")[0]


def _usage_error(error: typer.TyperException, command: TyperCommand, words: Words) -> UsageError:
    """Turn one of typer's errors into one that can be worded in either language."""
    name = getattr(error, "option_name", None)
    if name is None:  # All values are plain text, so only an argument can be missing.
        example = _first_example(command.name or "", words)
        return UsageError(f"error.argument-missing.{command.name}", example=example)
    for flag in _options(command):
        if name in flag.opts + flag.secondary_opts:
            key = "error.flag-takes-no-value" if flag.is_flag else "error.flag-needs-value"
            return UsageError(key, flag=name)
    if similar := getattr(error, "possibilities", None):
        return UsageError("error.flag-misspelt", flag=name, close=similar[0])
    return UsageError("error.flag-unknown", flag=name)


def parse(name: str, function: Callable[..., int], words: Words) -> Callable[[], int]:
    """Parse the command line, and return a call of `function` with the flags that were typed.

    Raises `UsageError` for a slip, and `typer.Exit` once the help or the version is printed.
    """
    command = _make_command(name, function, words)
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        arguments = list(expand_wildcards(arguments))
    _refuse_flags_as_values(command, arguments)
    try:
        context = command.make_context(name, arguments)
    except typer.TyperException as error:
        raise _usage_error(error, command, words) from error
    if context.args:
        example = _first_example(name, words)
        raise UsageError("error.argument-extra", value=context.args[0], example=example)
    return lambda: int(command.invoke(context))
