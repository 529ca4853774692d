"""Progress bars for reading photos, and for sorting their sheets into games."""

from collections.abc import Iterable, Iterator

from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    TimeRemainingColumn,
)

from kq_vision.actions.photo_job import Outcome
from kq_vision.cli.styled import console
from kq_vision.words import Words


def _bar(title: str, *columns: ProgressColumn) -> Progress:
    """Make a progress bar that shows only in a terminal, and vanishes when it ends."""
    screen = console(stderr=True)
    return Progress(
        title,
        BarColumn(),
        *columns,
        console=screen,
        transient=True,
        auto_refresh=False,  # That would start a thread, and the workers are forked meanwhile.
        disable=not screen.is_terminal,
    )


class ScanProgress:
    """Shows how far a scan of several photos has come. Close it before printing anything else.

    No total is shown meanwhile, because answers and the game's other sheets may still change it.
    """

    def __init__(self, photo_count: int, words: Words) -> None:
        self._photo_count = photo_count
        self._reading = _bar(words("reading"), MofNCompleteColumn(), TimeRemainingColumn())
        self._grouping = _bar(words("grouping"))
        self._grouping.add_task("", total=100)

    def reading(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """Pass each photo's outcome on, and count it."""
        with self._reading as bar:
            task = bar.add_task("", total=self._photo_count)
            for outcome in outcomes:
                bar.update(task, advance=1, refresh=True)
                yield outcome
        self._grouping.start()

    def grouping(self, share: float) -> None:
        """Show which share of the sorting is done."""
        (task,) = self._grouping.tasks
        if (percent := round(100 * share)) != task.completed:
            self._grouping.update(task.id, completed=percent, refresh=True)

    def close(self) -> None:
        """Take the bars off the screen."""
        if self._grouping.live.is_started:
            self._grouping.stop()
