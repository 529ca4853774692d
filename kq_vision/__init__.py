"""Score photos of Kreuz & Quer sheets. Only the names in `__all__` are public."""

from collections.abc import Iterable
from os import PathLike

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

__version__ = "1.2.0"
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
    path_or_bytes: str | PathLike[str] | bytes,
    *,
    rules: Rules | None = None,
    engine: str = "network",
) -> list[Sheet]:
    """The sheets in one photo, in reading order. Nothing is taken from or left in the home folder.

    Raises a `ScanError` where the photo can't be scored, and `EngineError` where the engine
    ("network" or "tesseract") can't run.
    """
    from kq_vision import library  # late: the commands explain an OpenCV that fails to load

    return library.scan(path_or_bytes, rules or Rules(), engine)


def scan_games(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]],
    rules: Rules | None = None,
    engine: str = "network",
) -> ScanResult:
    """The sheets in photos and folders, ranked in their games. The home folder is not used.

    A photo that can't be scored is listed in `errors`. Raises `EngineError` as `scan` does.
    """
    from kq_vision import library  # late: the commands explain an OpenCV that fails to load

    return library.scan_games(paths, rules or Rules(), engine)
