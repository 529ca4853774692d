"""Print colours and tables, with rich.

rich is slow to import, so this is separate from `output`, which is all that `--json` needs.
"""

import errno
import os
import sys
from collections.abc import Iterable

from rich.console import Console, RenderableType

from kq_vision.cli.output import give_up, writing_to


class _Console(Console):
    """A rich console that survives a closed pipe."""

    def on_broken_pipe(self) -> None:
        """Carry on, where rich would end the program."""
        give_up(self.file, BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)))


def console(stderr: bool = False) -> Console:
    """Make a rich console that prints text as it is, so that a name is never taken for markup."""
    return _Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def show(parts: Iterable[RenderableType]) -> None:
    """Print texts and tables on standard output, wrapped to the terminal's width."""
    screen = console()
    for part in parts:
        with writing_to(sys.stdout):
            screen.print(part)
