"""What `kq_vision.scan` and `kq_vision.scan_games` do: a scan on an empty scorebook in memory."""

import os
from collections.abc import Iterable, Sequence
from datetime import datetime

from kq_rules import Rules
from kq_vision.book.scan import Scan
from kq_vision.book.scorebook import Scorebook
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.photos.folders import find_photos
from kq_vision.photos.sources import Source, UnreadFile, photos_in
from kq_vision.sheets import ScanResult, Sheet

Path = str | os.PathLike[str]


def _score(found: Sequence[Source | UnreadFile], rules: Rules, engine: str) -> ScanResult:
    scan = Scan(Scorebook(), Settings(rules, datetime.now()), engine)
    # No workers: starting processes is for a program to decide, not for its library.
    outcomes = scan.read([each for each in found if isinstance(each, Source)])
    scan.add(next(outcomes) if isinstance(each, Source) else each for each in found)
    return scan.result


def scan(file: Path | bytes, rules: Rules, engine: str) -> list[Sheet]:
    if isinstance(file, bytes | bytearray | memoryview):
        source = Source("photo", bytes(file).__bytes__)
    else:
        source = Source(os.fspath(file))
    result = _score(photos_in(source), rules, engine)
    if not result.sheets:
        raise (result.errors + result.skipped)[0].error
    return result.sheets


def scan_games(paths: Path | Iterable[Path], rules: Rules, engine: str) -> ScanResult:
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return _score(find_photos([os.fspath(path) for path in given]), rules, engine)
