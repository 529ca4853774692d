"""From a file that a phone sent, now or before the server started, to evidence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from kq_vision.app.places import lies_at
from kq_vision.app.reading import Outcome
from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.errors import KqError, TooLargeError
from kq_vision.games.evidence import Evidence
from kq_vision.imaging.photo import Photo
from kq_vision.imaging.sources import Source, Unread, photos_in
from kq_vision.store.database import Warn
from kq_vision.store.uploads import Uploads

MAX_SHEETS = 20  # in a game: ten players, each photographed twice
LABEL = "photo"  # in place of a file's name, which on a phone tells nothing


@dataclass(frozen=True)
class StoredFile:
    """A source's `load`, so that no evidence keeps a photo in memory."""

    load: Callable[[str], bytes]
    digest: str

    def __call__(self) -> bytes:
        return self.load(self.digest)


def file_of(evidence: Evidence) -> str:
    """Its digest, which a later page of a PDF doesn't share."""
    assert isinstance(evidence.source.load, StoredFile)
    return evidence.source.load.digest


def as_outcomes(evidence: Sequence[Evidence]) -> list[Outcome]:
    return [Outcome(each.source, each.digest, each.time, [each]) for each in evidence]


def _photos(data: bytes) -> tuple[list[Source], list[Unread]]:
    found = photos_in(Source(LABEL, lambda: data))
    if len(found) > MAX_SHEETS:
        raise TooLargeError("error.too-many-pages", limit=MAX_SHEETS)
    sources = [each for each in found if isinstance(each, Source)]
    unread = [each for each in found if isinstance(each, Unread)]
    if not sources:
        raise unread[0].error
    return sources, unread


def first_photo(data: bytes) -> Photo:
    """The one that corners refer to."""
    return _photos(data)[0][0].open()


def read_file(
    keeper: Scorekeeper, data: bytes, file: StoredFile, corners: Sequence[float] | None = None
) -> tuple[list[Evidence], list[KqError]]:
    """Its sheets, and what is wrong with pages that may hold more. Without any, it raises."""
    sources, unread = _photos(data)
    outcomes = list(keeper.read(sources[:1] if corners else sources, corners))
    errors = [each.error for each in outcomes if each.error] + [each.error for each in unread]
    found = [
        replace(each, source=replace(each.source, load=file))
        for outcome in outcomes
        for each in outcome.evidence
    ]
    if not found:
        raise max(errors, key=lambda error: error.may_hold_sheet)
    return found, [error for error in errors if error.may_hold_sheet]


def read_stored(
    keeper: Scorekeeper, uploads: Uploads, load: Callable[[str], bytes], warn: Warn
) -> Iterator[Evidence]:
    """The sightings that were on hand. Whatever is wrong with one file, the others come back."""
    record = uploads.record()
    for digest in uploads.digests():
        try:
            found, _ = read_file(keeper, load(digest), StoredFile(load, digest))
        except Exception as error:
            warn(KqError("serve.photo-lost", reason=error))
            continue
        removed = uploads.removed(digest)
        for each in found:
            if record and each.id not in record.on_hand:
                continue
            if not any(lies_at(each.sighting.crossings, *place) for place in removed):
                yield each
