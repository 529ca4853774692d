"""Score photos of Kreuz & Quer sheets. Only the names in `__all__` are public."""

from collections.abc import Iterable
from os import PathLike
from typing import IO, TYPE_CHECKING

from kq_rules import Rules
from kq_vision.errors import (
    CutOffError,
    EngineError,
    KqError,
    NoSheetError,
    NotFoundError,
    ScanError,
    TooLargeError,
    UnreadableError,
)
from kq_vision.sheets import Game, ScanResult, Sheet

if TYPE_CHECKING:
    import numpy as np
    from PIL.Image import Image

__version__ = "1.3.0"
__all__ = [
    "CutOffError",
    "EngineError",
    "Game",
    "KqError",
    "NoSheetError",
    "NotFoundError",
    "ScanError",
    "ScanResult",
    "Sheet",
    "TooLargeError",
    "UnreadableError",
    "scan",
    "scan_games",
]


def scan(
    path_or_bytes: "str | PathLike[str] | bytes | IO[bytes] | Image | np.ndarray",
    *,
    rules: Rules | None = None,
    engine: str = "network",
) -> list[Sheet]:
    """Score the sheets in one photo, and return them in reading order.

    The photo is a path, a file's bytes, an open binary file, a Pillow image, or a BGR array as
    OpenCV gives it. Nothing is taken from or left in the home folder.

    Raises a `ScanError` if the photo can't be scored, `EngineError` if the engine ("network" or
    "tesseract") can't run, and `TypeError` for any other kind of argument.
    """
    # This loads OpenCV, which can fail. At the top of the module, it would fail before
    # `__main__.start` could catch the error and explain it.
    from kq_vision import library

    return library.scan(path_or_bytes, rules or Rules(), engine)


def scan_games(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]],
    rules: Rules | None = None,
    engine: str = "network",
) -> ScanResult:
    """Score the sheets in photos and folders, and rank each game. The home folder is not used.

    A photo that can't be scored is listed in `errors`. Raises `EngineError` as `scan` does.
    """
    from kq_vision import library  # Imported late for the same reason as in `scan`.

    return library.scan_games(paths, rules or Rules(), engine)
