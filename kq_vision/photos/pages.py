"""The pages of a PDF or a TIFF."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from PIL import Image

from kq_vision.errors import TooLargeError, UnreadableError
from kq_vision.photos import decoding, times

MAX_PAGES = 200  # a year of games; more is a book
_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101
_PDFIUM = threading.Lock()  # it must not be entered twice, not even for two documents


def _within_limit(count: int) -> int:
    if count > MAX_PAGES:
        raise TooLargeError("error.too-many-pages", limit=MAX_PAGES)
    return count


@contextmanager
def _pdf(file: IO[bytes] | bytes) -> Iterator[Any]:
    import pypdfium2  # late: it is heavy, and only a PDF needs it

    with _PDFIUM, decoding.as_scan_error("error.damaged-file"):
        try:
            document = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
                raise UnreadableError("error.encrypted") from error
            raise
        with closing(document):
            yield document


def count_pdf(file: IO[bytes]) -> int:
    with _pdf(file) as document:
        return _within_limit(len(document))


def pdf_time(file: IO[bytes] | bytes) -> times.PhotoTime | None:
    with _pdf(file) as document:
        try:
            return times.from_pdf(document.get_metadata_value("CreationDate"))
        except UnicodeError:
            return None


def render_pdf(data: bytes, number: int, longer_px: int) -> Image.Image:
    """As a viewer shows it: scanners crop, turn and layer their pictures."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE  # late, as above

    with _pdf(data) as document:
        page = document[number - 1]
        for picture in page.get_objects([FPDF_PAGEOBJ_IMAGE]):
            decoding.check_size(picture.get_px_size())
        with closing(page.render((longer_px - 0.5) / max(page.get_size()))) as bitmap:
            image: Image.Image = bitmap.to_pil().copy()
    return image


def _tiff_pages(image: Image.Image) -> Iterator[None]:
    """Moves `image` from page to page."""
    yield
    for frame in itertools.count(1):
        _within_limit(frame // 3)  # a page may come with a thumbnail and a mask
        try:
            image.seek(frame)
        except EOFError:
            return
        if not image.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
            yield


def count_tiff(file: IO[bytes]) -> int:
    """A damaged page counts, and is the last: opening it gives its error."""
    count = 0
    try:
        with decoding.as_scan_error():
            for _ in _tiff_pages(decoding.open_picture(file)):
                count += 1
    except UnreadableError:
        count += 1
    return _within_limit(count)


def turn_to(image: Image.Image, number: int) -> None:
    with decoding.as_scan_error():
        next(itertools.islice(_tiff_pages(image), number - 1, None))
