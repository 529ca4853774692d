"""Print results and messages, also on a console that lacks characters or has been closed.

A closed pipe or a full disk must not end a command, because it may still have games to keep and
files to save. So the functions here note such a failure and drop the rest of that stream.
`command.run` asks for the `failure` at the end.

This module prints plain text. Colours and tables are in `styled`.
"""

import codecs
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TextIO

# What to print where the encoding lacks a character, as it does when Windows redirects the output
# to a file. Python's own errors="replace" would print "?", which here marks a doubtful digit.
_STAND_INS = dict(zip("─│┌┐└┘↗↘↑↓–…·×„“”", '-|++++/\\^v-.-x"""', strict=True))
_STAND_INS |= {"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"}
_YES = ("", "y", "yes", "j", "ja")

_failures: list[OSError] = []


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    """Replace the characters that can't be encoded. This is an error handler for `codecs`."""
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    return "".join(_STAND_INS.get(character, "?") for character in missing), error.end


def prepare_streams() -> None:
    """Set up standard output and standard error so that any text can be printed."""
    codecs.register_error("stand-in", _stand_in)
    # A stream is None if the shell has closed it.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="stand-in")


def give_up(stream: IO[str], error: OSError) -> None:
    """Note why a stream can't be written, and send the rest of it nowhere."""
    _failures.append(error)
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def writing_to(stream: TextIO) -> Iterator[None]:
    """Flush the stream after the block. If it can't be written, note why and silence it."""
    try:
        yield
        stream.flush()
    except OSError as error:
        give_up(stream, error)


def failure() -> OSError | None:
    """Return the first error that kept something from being printed, if there was one."""
    with writing_to(sys.stdout):
        pass  # A plain print() may still be in the buffer.
    return _failures[0] if _failures else None


def show_line(line: str) -> None:
    """Print one line on standard output, unwrapped, for a program to read."""
    with writing_to(sys.stdout):
        print(line)


def show_json(document: object) -> None:
    """Print a document as one line of JSON, in ASCII."""
    # Bytes of a file name that aren't UTF-8 arrive as lone surrogates, which are not valid text.
    text = re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(document, ensure_ascii=False))
    show_line(json.dumps(json.loads(text)))


def tell(*messages: str) -> None:
    """Print messages on standard error, one on each line."""
    for message in messages:
        with writing_to(sys.stderr):
            print(message, file=sys.stderr)


def ask_yes_or_no(question: str) -> bool:
    """Ask a question on standard error, and read a line. Enter alone means yes."""
    with writing_to(sys.stderr):
        print(question, end=" ", file=sys.stderr)
    answer = sys.stdin.readline()
    if not answer:  # The input has ended, with no Enter to end the question's line.
        tell("")
        return False
    return answer.strip().lower() in _YES
