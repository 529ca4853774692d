"""Use the time in which Python imports the scanner: decoding and network set-up need no GIL."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from kq_vision.imaging import kinds
from kq_vision.networks.models import SHIPPED


def _is_one_picture(path: str) -> bool:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                kind = kinds.by_content(file.read(kinds.HEAD_BYTES))
            return kind in kinds.PICTURES and kind != "Tiff"  # which may have pages
    return False


def begin(path: str) -> None:
    """For a run on just this path. What fails here is met again where it is needed."""
    if not _is_one_picture(path):  # more are read by workers, which can't be forked beside threads
        return
    threads = ThreadPoolExecutor(2)
    threads.submit(SHIPPED.warm_up)
    from kq_vision.imaging.sources import Source  # late: the first thread works meanwhile

    Source(path).open_ahead(threads)
    threads.shutdown(wait=False)
