"""Score photos of Kreuz & Quer sheets. Only the names in `__all__` are public."""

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
from kq_vision.sheets import Sheet

__version__ = "1.0.0"
__all__ = [
    "CutOffError",
    "EngineError",
    "KqError",
    "NoSheetError",
    "NotFoundError",
    "ScanError",
    "Sheet",
    "TooLargeError",
    "UnreadableError",
    "scan",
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
    from kq_vision.app import scoring  # late: importing the package must not load OpenCV

    return scoring.scan(path_or_bytes, rules or Rules(), engine)
