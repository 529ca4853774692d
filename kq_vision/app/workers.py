"""Read many photos on every core. One bad photo never stops the others."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

import cv2

from kq_vision import pipeline
from kq_vision.app import scoring
from kq_vision.errors import KqError, ScanError, UnreadableError
from kq_vision.games.entry import Entry
from kq_vision.imaging.photo import Photo, read_file
from kq_vision.locate.search import Trace
from kq_vision.store.answers import Corrections

MAX_WORKERS = 4  # each takes about 80 MB
MIN_PHOTOS_FOR_WORKERS = 3  # fewer are read before a worker has started


@dataclass
class Outcome:
    path: str
    entries: list[Entry] = field(default_factory=list)
    error: ScanError | None = None
    warnings: list[KqError] = field(default_factory=list)


@dataclass(frozen=True)
class Job:
    home: Path
    engine: str
    corners: list[float] | None
    forget: bool
    debug: Path | None

    def _save_stages(self, folder: Path, outcome: Outcome, photo: Photo, trace: Trace) -> None:
        from kq_vision.report import files, picture, stages

        for stage, image in stages.stage_pictures(
            photo, trace, [e.sighting for e in outcome.entries if e.sighting]
        ):
            tag = f"{photo.digest[:6]}-{stage}"
            files.write_picture(folder, PurePath(outcome.path).stem, tag, picture.as_jpeg(image))

    def _read(self, outcome: Outcome) -> None:
        store = Corrections(self.home, outcome.warnings.append)
        photo, trace = Photo(read_file(outcome.path)), Trace()
        if self.forget:
            store.forget(photo.digest)
        corners = self.corners or store.corners(photo.digest)
        try:
            entries = scoring.read_entries(photo, pipeline.reader_for(self.engine), corners, trace)
            for entry in entries:
                name = PurePath(outcome.path).stem + (
                    f" {entry.index + 1}" if len(entries) > 1 else ""
                )
                outcome.entries.append(
                    store.recall(replace(entry, photo=outcome.path, fallback_name=name))
                )
        finally:
            if self.debug:
                self._save_stages(self.debug, outcome, photo, trace)
        if self.corners:
            store.set_corners(photo.digest, self.corners)

    def __call__(self, path: str) -> Outcome:
        outcome = Outcome(path)
        try:
            self._read(outcome)
        except ScanError as error:
            # Without its traceback, which would keep the decoded photo in memory.
            error.__cause__ = error.__context__ = None
            outcome.error = error.with_traceback(None)
        except KqError:
            raise
        except Exception as error:
            outcome.error = UnreadableError("error.internal", reason=repr(error))
        return outcome


def _start_worker() -> None:
    from multiprocessing import parent_process

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    cv2.setNumThreads(0)
    threading.Thread(target=leave_with_parent, daemon=True).start()


def _in_workers(job: Job, paths: Sequence[str], workers: int) -> Iterator[Outcome]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    # Forking saves each worker the imports, but only Linux does it safely.
    context = get_context("fork" if sys.platform == "linux" else "spawn")
    done = 0
    while done < len(paths):
        pool = ProcessPoolExecutor(workers, context, _start_worker)
        try:
            for outcome in pool.map(job, paths[done:]):
                done += 1
                yield outcome
        except BrokenProcessPool:
            # A decoder crashed or ran out of memory. With one worker it is clear on which photo.
            if workers == 1:
                yield Outcome(paths[done], error=UnreadableError("error.crashed"))
                done += 1
            workers = 1
        finally:
            pool.shutdown(cancel_futures=True)


def read_photos(job: Job, paths: Sequence[str]) -> Iterator[Outcome]:
    """In the order given."""
    cores = os.cpu_count() or 1
    if sys.platform == "linux":  # a container may be held to fewer
        cores = len(os.sched_getaffinity(0))
    if len(paths) < MIN_PHOTOS_FOR_WORKERS:
        return map(job, paths)
    return _in_workers(job, paths, min(cores, MAX_WORKERS, len(paths)))
