"""What `kq_vision.scan` and `kq_vision.scan_games` do: scan with an empty scorebook in memory."""

import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import cast

from kq_rules import Rules
from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.scan import ScanOptions, scan_photos
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.photos.folders import find_photos
from kq_vision.photos.in_memory import source_of
from kq_vision.photos.sources import Source, UnreadFile, photos_in
from kq_vision.sheets import ScanResult, Sheet

Path = str | os.PathLike[str]


def _scan(files: Sequence[Source | UnreadFile], rules: Rules, engine: str) -> ScanResult:
    # Start no worker processes. Whether to use any is the calling program's decision.
    options = ScanOptions(Settings(rules, datetime.now()), engine=engine, parallel=False)
    return scan_photos(open_scorebook(None), files, options).result


def scan(photo: object, rules: Rules, engine: str) -> list[Sheet]:
    """Score the sheets in one photo. If it has none, raise the `ScanError` that says why."""
    result = _scan(photos_in(source_of(photo)), rules, engine)
    if not result.sheets:
        raise (result.errors + result.skipped)[0].error
    return result.sheets


def scan_games(paths: Path | Iterable[Path], rules: Rules, engine: str) -> ScanResult:
    """Score the sheets in files and folders, and sort them into games."""
    is_one = isinstance(paths, str | bytes | os.PathLike) or not isinstance(paths, Iterable)
    given = [paths] if is_one else list(cast(Iterable[object], paths))
    names = []
    for path in given:
        if not isinstance(path, str | os.PathLike):
            accepted = "the path of a photo or a folder, or a list of such paths"
            raise TypeError(f"scan_games() takes {accepted}, not {type(path).__name__}")
        names.append(os.fsdecode(path))
    return _scan(find_photos(names), rules, engine)
