"""From photos to games."""

import hashlib
from collections.abc import Sequence
from os import PathLike

from kq_rules import Rules
from kq_vision import pipeline
from kq_vision.digits.reader import Reader
from kq_vision.games.entry import Entry
from kq_vision.games.grouping import group_into_games
from kq_vision.games.scoring import Game, score_game
from kq_vision.imaging.photo import Photo, read_file
from kq_vision.locate.search import Trace
from kq_vision.pipeline import reader_for
from kq_vision.sheets import Sheet


def read_entries(
    photo: Photo, read: Reader, corners: Sequence[float] | None = None, trace: Trace | None = None
) -> list[Entry]:
    return [
        Entry(
            index=each.index,
            crossings=each.crossings,
            reading=each.reading,
            contested=each.contested,
            cut=each.cut,
            beside_cut_sheet=each.beside_cut_sheet,
            id=hashlib.sha256(f"{photo.digest}/{each.index}".encode()).hexdigest()[:8],
            digest=photo.digest,
            taken=photo.taken,
            sighting=each,
        )
        for each in pipeline.read_photo(photo, read, corners, trace)
    ]


def score_entries(entries: Sequence[Entry], rules: Rules, game: bool | None = None) -> list[Game]:
    """Group, weigh, score. `game` is True for one game, and False for no evidence across sheets."""
    by_id = {entry.id: entry for entry in entries}
    groups = group_into_games(entries, one_game=game is True)
    return [score_game(group, by_id, rules, together=game is not False) for group in groups]


def scan(source: str | PathLike[str] | bytes, rules: Rules, engine: str) -> list[Sheet]:
    read = reader_for(engine)
    data = (
        bytes(source) if isinstance(source, bytes | bytearray | memoryview) else read_file(source)
    )
    games = score_entries(read_entries(Photo(data), read), rules)
    return sorted((r.sheet for game in games for r in game.results), key=lambda sheet: sheet.index)
