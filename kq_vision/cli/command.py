"""What the commands share: their common flags, and how they start and end."""

import errno
import gc
import itertools
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NoReturn

import kq_vision
from kq_rules import Rules, RulesError, load_rules
from kq_rules.house_rules import DIAGONAL_CHOICES
from kq_vision.cli import flags, output
from kq_vision.cli.flags import Flag
from kq_vision.errors import KqError, UsageError
from kq_vision.store.home import home_folder
from kq_vision.words import LANGUAGES, Words, system_language

INTERRUPTED = 130
GARBAGE_THRESHOLD = 100_000  # new objects between two searches for cycles; Python's own is 700

Language = Annotated[str | None, Flag("--lang", value="de|en", help="help.lang")]
RulesFile = Annotated[str | None, Flag("--rules", value="FILE", help="help.rules")]
Diagonals = Annotated[
    str | None, Flag("--diagonals", value="both|main|anti|none", help="help.diagonals")
]
AsJson = Annotated[bool, Flag("--json", help="help.json")]
Version = Annotated[bool, Flag("--version", help="help.version")]


def choice(flag: str, value: str, choices: Sequence[str]) -> str:
    if value.lower() not in choices:
        raise UsageError("error.choice", flag=flag, choices=", ".join(choices), value=value)
    return value.lower()


def words_for(language: str | None) -> Words:
    return Words(system_language() if language is None else choice("--lang", language, LANGUAGES))


def _home_rules() -> Path:
    """Notepad adds ".txt" to a name, and Windows then hides it."""
    path = home_folder() / "rules.toml"
    from_notepad = path.with_suffix(".toml.txt")
    if not os.path.exists(path):
        return from_notepad
    if os.path.exists(from_notepad):
        output.tell(_early_words()("rules.two-files", path=from_notepad))
    return path


def rules_for(file: str | None, diagonals: str | None) -> Rules:
    """From the given file, else the home folder's, with --diagonals on top."""
    path = _home_rules() if file is None else Path(file)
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


def _call(name: str, function: Callable[..., int], words: Words) -> int:
    declared, arguments = flags.parameters(function), sys.argv[1:]
    if sys.platform == "win32":
        arguments = list(flags.expand_wildcards(arguments))
    try:
        given = flags.parse(declared, arguments)
    except UsageError as error:
        output.tell(
            f"{name}: {error.message(words.language)} {words('error.see-help', command=name)}"
        )
        return error.exit_status
    if isinstance(given, str):
        version = f"kreuz-und-quer-scanner {kq_vision.__version__}"
        print(version if given == "--version" else flags.help_text(name, declared, words))
        return 0
    try:
        return function(**given)
    except ImportError as error:
        # OpenCV's loader imports the binary, which on Windows needs the system's media libraries.
        if "cv2" not in f"{error.name} {error.path}":
            raise
        key = "error.opencv-windows" if sys.platform == "win32" else "error.opencv"
        raise KqError(key, reason=error) from error


def run(name: str, function: Callable[..., int]) -> NoReturn:
    output.prepare_streams()
    # The matrices are tiny: BLAS threads would only cost start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A run makes few cycles, but imports so many objects that looking for them would show.
    gc.set_threshold(GARBAGE_THRESHOLD)
    words = _early_words()
    try:
        status = _call(name, function, words)
    except KqError as error:
        output.tell(f"{name}: {error.message(words.language)}")
        status = error.exit_status
    except KeyboardInterrupt:
        status = INTERRUPTED
    if failure := output.failure():
        # Whoever closes a pipe has seen enough. Windows calls that an invalid argument.
        if failure.errno not in (errno.EPIPE, errno.EINVAL):
            output.tell(f"{name}: {words('error.cannot-show', reason=failure)}")
        status = status or 1
    gc.freeze()  # spares the last search at exit
    sys.exit(status)
