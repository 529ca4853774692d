"""What `kq_vision.scan` and `kq_vision.scan_games` do: scan with an empty scorebook in memory."""

import os
from collections.abc import Iterable, Sequence
from datetime import datetime

from kq_rules import Rules
from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.scan import ScanOptions, scan_photos
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.photos.folders import find_photos
from kq_vision.photos.sources import Source, UnreadFile, photos_in
from kq_vision.sheets import ScanResult, Sheet

Path = str | os.PathLike[str]


def _scan(files: Sequence[Source | UnreadFile], rules: Rules, engine: str) -> ScanResult:
    # Whether to start processes is for a program to decide, so a library doesn't.
    options = ScanOptions(Settings(rules, datetime.now()), engine=engine, parallel=False)
    return scan_photos(open_scorebook(None), files, options).result


def scan(file: Path | bytes, rules: Rules, engine: str) -> list[Sheet]:
    """Score the sheets in one file. If it has none, raise the `ScanError` that says why."""
    if isinstance(file, bytes | bytearray | memoryview):
        source = Source("photo", bytes(file).__bytes__)
    else:
        source = Source(os.fspath(file))
    result = _scan(photos_in(source), rules, engine)
    if not result.sheets:
        raise (result.errors + result.skipped)[0].error
    return result.sheets


def scan_games(paths: Path | Iterable[Path], rules: Rules, engine: str) -> ScanResult:
    """Score the sheets in files and folders, and sort them into games."""
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return _scan(find_photos([os.fspath(path) for path in given]), rules, engine)
