"""Progress bars for reading and for grouping, and a line for each photo with a sheet."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    TimeRemainingColumn,
)

from kq_rules import Rules
from kq_vision.cli.output import console
from kq_vision.games.scoring.single_sheet import score_alone
from kq_vision.reading.job import Outcome
from kq_vision.report.terminal import total_line
from kq_vision.words import Words, printable


def _bar(title: str, *columns: ProgressColumn) -> Progress:
    screen = console(stderr=True)
    # No refresh thread, as the workers are forked while the bar is up.
    return Progress(
        title,
        BarColumn(),
        *columns,
        console=screen,
        transient=True,
        auto_refresh=False,
        disable=not screen.is_terminal,
    )


def with_progress(
    outcomes: Iterator[Outcome], count: int, rules: Rules, words: Words, lines: bool
) -> Iterator[Outcome]:
    with _bar(words("reading"), MofNCompleteColumn(), TimeRemainingColumn()) as bar:
        task = bar.add_task("", total=count)
        for outcome in outcomes:
            if lines and outcome.evidence:
                totals = (total_line(score_alone(each, rules), words) for each in outcome.evidence)
                line = f"{printable(outcome.source.label)}  {'; '.join(totals)}"
                bar.console.print(line, style="dim", soft_wrap=True)
            bar.update(task, advance=1, refresh=True)
            yield outcome
    if lines:
        bar.console.print()


@contextmanager
def grouping(words: Words) -> Iterator[Callable[[float], None]]:
    """Show a bar, and give the function to call with the share that is done."""
    with _bar(words("grouping")) as bar:
        task = bar.add_task("", total=100)

        def tell(share: float) -> None:
            if (percent := round(100 * share)) != bar.tasks[0].completed:
                bar.update(task, completed=percent, refresh=bar.live.is_started)

        yield tell
