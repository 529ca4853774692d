"""A progress bar, and a line for each photo as it is read."""

from collections.abc import Iterator

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from kq_rules import Rules
from kq_vision.app.reading import Outcome
from kq_vision.cli.output import console
from kq_vision.games.scoring import score_alone
from kq_vision.report.terminal import total_line
from kq_vision.words import Words, printable


def with_progress(
    outcomes: Iterator[Outcome], count: int, rules: Rules, words: Words
) -> Iterator[Outcome]:
    screen = console(stderr=True)
    columns = words("reading"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    # No refresh thread, as the workers are forked while the bar is up.
    with Progress(
        *columns, console=screen, transient=True, auto_refresh=False, disable=not screen.is_terminal
    ) as progress:
        task = progress.add_task("", total=count)
        for outcome in outcomes:
            sheets = [score_alone(each, rules) for each in outcome.evidence]
            summary = "; ".join(total_line(sheet, words) for sheet in sheets) or words("failed")
            screen.print(
                f"{printable(outcome.source.label)}  {summary}", style="dim", soft_wrap=True
            )
            progress.update(task, advance=1, refresh=True)
            yield outcome
    screen.print()
