"""Count and open the pages of a PDF or a TIFF. Pages are numbered from 1."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from PIL import Image

from kq_vision.errors import TooLargeError, UnreadableError
from kq_vision.photos import decoding, times

MAX_PAGES = 200  # That is a year of games. A file with more pages is some other document.
# A TIFF holds frames, and not every frame is a page. This tag says what a frame is, and two of its
# bits mark a thumbnail and a mask.
_SUBFILE_TYPE = 254
_THUMBNAIL_OR_MASK = 0b101
_MAX_FRAMES_PER_PAGE = 3  # The page itself, a thumbnail and a mask.
# PDFium must not run in two threads at once, not even for different documents.
_PDFIUM = threading.Lock()


def _within_limit(count: int) -> int:
    if count > MAX_PAGES:
        raise TooLargeError("error.too-many-pages", limit=MAX_PAGES)
    return count


@contextmanager
def _pdf(file: IO[bytes] | bytes) -> Iterator[Any]:
    """Open a PDF, and turn whatever goes wrong while it is open into a `ScanError`."""
    import pypdfium2  # It is slow to import, and only a PDF needs it.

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
    """Count the pages of a PDF. Raises `ScanError` if it is unreadable or has too many."""
    with _pdf(file) as document:
        return _within_limit(len(document))


def pdf_time(file: IO[bytes] | bytes) -> times.PhotoTime | None:
    """Return when a PDF was made, if it says so."""
    with _pdf(file) as document:
        try:
            return times.from_pdf(document.get_metadata_value("CreationDate"))
        except UnicodeError:
            return None


def render_pdf(data: bytes, number: int, longer_px: int) -> Image.Image:
    """Draw a page as a viewer shows it, with `longer_px` pixels on its longer side.

    Taking the picture out of the page would not do, as scanners crop, turn and layer pictures.
    """
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    with _pdf(data) as document:
        page = document[number - 1]
        for picture in page.get_objects([FPDF_PAGEOBJ_IMAGE]):
            decoding.check_size(picture.get_px_size())
        scale = (longer_px - 0.5) / max(page.get_size())  # PDFium rounds the size up.
        with closing(page.render(scale)) as bitmap:
            image: Image.Image = bitmap.to_pil().copy()
    return image


def _tiff_pages(image: Image.Image) -> Iterator[None]:
    """Move `image` from page to page, and yield once while it is on each."""
    yield
    for frame in itertools.count(1):
        _within_limit(frame // _MAX_FRAMES_PER_PAGE)
        try:
            image.seek(frame)
        except EOFError:
            return
        if not image.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
            yield


def count_tiff(file: IO[bytes]) -> int:
    """Count the pages of a TIFF, up to and including the first damaged one.

    The damaged page counts so that the user gets its error when it is opened.
    """
    count = 0
    try:
        with decoding.as_scan_error():
            for _ in _tiff_pages(decoding.open_picture(file)):
                count += 1
    except UnreadableError:
        count += 1
    return _within_limit(count)


def turn_to(image: Image.Image, number: int) -> None:
    """Move an opened TIFF to the page with this number."""
    with decoding.as_scan_error():
        next(itertools.islice(_tiff_pages(image), number - 1, None))
