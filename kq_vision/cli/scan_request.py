"""What the flags of kq-scan ask for, once they have been checked."""

from dataclasses import dataclass
from pathlib import Path

from kq_vision.actions.scan import ScanOptions
from kq_vision.cli.corrections import Corrections
from kq_vision.words import Words


@dataclass(frozen=True)
class Request:
    """One call of kq-scan. Most fields are named after their flags."""

    paths: list[str]
    words: Words
    options: ScanOptions
    corrections: Corrections
    keep: bool
    review: bool | None  # None opens a review if there is something to ask.
    as_json: bool
    summary: bool
    analyse: bool
    csv: Path | None
    separator: str | None
    out: Path | None
    debug: Path | None
