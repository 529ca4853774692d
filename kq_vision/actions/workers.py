"""Read many photos on every core. One bad photo never stops the others."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent import futures
from multiprocessing import get_context, parent_process

import cv2
import numpy as np

from kq_vision.actions.photo_job import Job, Outcome
from kq_vision.errors import UnreadableError
from kq_vision.verbose import is_logging, start_logging

MAX_WORKERS = 4  # Each takes about 80 MB.
REUSED_BYTES = 16_000_000  # More than the largest array that an ordinary photo needs.


def _start_worker(verbose: bool) -> None:
    """Prepare a worker process, and make sure that it doesn't outlive the command."""

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    if verbose:  # On Windows and macOS, a worker inherits none of the parent's settings.
        start_logging()
    cv2.setNumThreads(0)
    # Linux's allocator hands large arrays back to the system, and must fetch fresh memory for the
    # next photo. After one large block has been freed, the allocator keeps and reuses the memory of
    # any smaller array. So allocate `REUSED_BYTES` once, and free them straight away.
    np.empty(REUSED_BYTES, np.uint8)
    threading.Thread(target=leave_with_parent, daemon=True).start()


def _in_workers(jobs: Sequence[Job], workers: int) -> Iterator[Outcome]:
    # Forking saves each worker the imports, but only Linux does it safely.
    context = get_context("fork" if sys.platform == "linux" else "spawn")
    done = 0
    while done < len(jobs):
        pool = futures.ProcessPoolExecutor(workers, context, _start_worker, (is_logging(),))
        try:
            for outcome in pool.map(Job.run, jobs[done:]):
                done += 1
                yield outcome
        except futures.BrokenExecutor:
            # A decoder crashed or ran out of memory. Go on with one worker, because only then
            # is it clear which photo is to blame.
            if workers == 1:
                crashed = UnreadableError("error.crashed")
                yield Outcome(jobs[done].source, error=crashed)
                done += 1
            workers = 1
        finally:
            pool.shutdown(cancel_futures=True)


def run_in_parallel(jobs: Sequence[Job]) -> Iterator[Outcome]:
    """Run the jobs, and give their outcomes in the same order."""
    cores = os.cpu_count() or 1
    if sys.platform == "linux":  # A container may be limited to fewer cores than there are.
        cores = len(os.sched_getaffinity(0))
    return _in_workers(jobs, min(cores, MAX_WORKERS, len(jobs)))
