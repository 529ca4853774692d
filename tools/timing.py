"""Run the installed commands, and measure their time and their memory."""

import os
import statistics
import subprocess
import sysconfig
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SCRIPTS = Path(sysconfig.get_path("scripts"))
SAMPLE_SECONDS = 0.02  # Between two looks at the memory. Decoding a photo takes about as long.


class Call(NamedTuple):
    """A command line, and the home folder to run it with."""

    arguments: Sequence[str | Path]
    home: Path | None = None  # None leaves KQ_HOME as it is.

    @property
    def environment(self) -> dict[str, str]:
        """The variables that the command gets."""
        return {**os.environ, "KQ_HOME": str(self.home)} if self.home else dict(os.environ)


def command(name: str, *arguments: str | Path, home: Path | None = None) -> Call:
    """Make the call of one of the project's commands."""
    return Call([SCRIPTS / name, *arguments], home)


def seconds(call: Call) -> float:
    """Run a call, and return how long it took. Raises `RuntimeError` if it fails."""
    start = time.perf_counter()
    done = subprocess.run(call.arguments, capture_output=True, env=call.environment)
    elapsed = time.perf_counter() - start
    # A scan of a photo without a sheet exits with 1, but it still prints its JSON.
    if done.returncode and b'"version"' not in done.stdout:
        raise RuntimeError(done.stderr.decode())
    return elapsed


def median_seconds(calls: Sequence[Call], rounds: int) -> list[float]:
    """Time each call several times. They take turns, so that a busy moment hits all alike."""
    times = [[seconds(call) for call in calls] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


@contextmanager
def watched(call: Call) -> Iterator[tuple[subprocess.Popen[bytes], list[float]]]:
    """Start a call, and yield its process with a growing list of samples of its memory.

    Each sample is the resident memory of the process and all its workers, in MB.
    """
    samples = [0.0]
    with subprocess.Popen(
        call.arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=call.environment
    ) as process:

        def sample() -> None:
            parent = psutil.Process(process.pid)
            while process.poll() is None:
                with suppress(psutil.Error):
                    family = [parent, *parent.children(recursive=True)]
                    samples.append(sum(member.memory_info().rss for member in family) / 1e6)
                time.sleep(SAMPLE_SECONDS)

        threading.Thread(target=sample, daemon=True).start()
        try:
            yield process, samples
        finally:
            process.terminate()
