"""Write results to disk, whole or not at all, and never over a person's own file."""

import io
import itertools
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PIL import Image

from kq_rules.sheet import CELL_NAMES
from kq_vision.book.backup_format import is_backup
from kq_vision.errors import KqError, UsageError
from kq_vision.photos import kinds

MAX_STEM_LENGTH = 60  # Characters. Each takes up to four bytes, and a file's name may have 255.
MAX_BLANK_BYTES = 200_000  # A blank sheet's PDF holds only lines and letters, and is far smaller.


def _start_of(path: Path, count: int = kinds.HEAD_BYTES) -> bytes:
    """Read the first bytes of a regular file. A missing file, a pipe or a device gives none."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(count)
    return b""


def _is_blank_sheet(start: bytes) -> bool:
    """Tell whether a file is a PDF that `kq-sheet` wrote, and that nobody has changed since."""
    is_ours = b"ReportLab" in start and b"Kreuz & Quer" in start
    # A scan of a filled-in sheet holds an image. An app with which a person writes on a PDF appends
    # a second end mark.
    return is_ours and b"/Subtype /Image" not in start and start.count(b"%%EOF") == 1


def _is_own_table(start: bytes) -> bool:
    """Tell whether a file is a CSV that the scanner wrote, whose header names all 36 cells.

    Any other CSV may be the family's own list of results.
    """
    header = start.partition(b"\n")[0].decode("latin-1")
    return set(CELL_NAMES) <= set(re.findall(r"\w+", header))


def refuse_overwriting(path: Path, kind: str) -> None:
    """Raise a `UsageError` if writing to `path` would destroy anything but an earlier output.

    `kind` is what will be written: "csv", "pdf" or "backup". This guards against a slip such as
    `kq-scan --csv *.jpg`, where the first photo would be taken for the table's name.
    """
    start = _start_of(path, MAX_BLANK_BYTES)
    is_of_kind = {
        "csv": _is_own_table(start),
        "pdf": _is_blank_sheet(start),
        "backup": is_backup(start),
    }
    if start and not is_of_kind[kind]:
        raise UsageError("error.would-overwrite", path=path)


def _is_special(path: Path) -> bool:
    """Tell whether the path is a device, a pipe or a folder."""
    return os.path.exists(path) and not os.path.isfile(path)


def write_whole(path: Path, write: Callable[[Path], object]) -> None:
    """Write a file so that a crash or a full disk never leaves half of it.

    `write` is called with a temporary path to fill, and that file is then renamed to `path`.
    """
    try:
        if _is_special(path):  # Write into a device or a pipe; it must not be replaced.
            write(path)
            return
        target = Path(os.path.realpath(path))  # Replace the file that a link points to.
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".kq-{os.getpid()}.partial")
        try:
            write(partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise KqError("error.cannot-write", path=path, reason=error) from error


def write_file(path: Path, data: bytes) -> None:
    """Write bytes to a file, whole or not at all."""
    write_whole(path, lambda target: target.write_bytes(data))


def file_stem(*parts: object) -> str:
    """Join words and users' text into a name that any file system takes."""
    return re.sub(r"[\W_]+", "-", " ".join(map(str, parts))).strip("-")[:MAX_STEM_LENGTH] or "sheet"


def as_jpeg(image: Image.Image, subject: str = "") -> bytes:
    """Encode a picture as a JPEG without any EXIF data.

    Its comment marks it as the scanner's own, so that a later scan of the folder skips it. The
    `subject` in the comment says what it shows; see `write_picture`.
    """
    mark = kinds.OWN_PICTURE_MARK + subject.encode()
    file = io.BytesIO()
    image.save(file, "JPEG", quality=88, subsampling=0, comment=mark)
    return file.getvalue()


def write_picture(folder: Path, stem: str, subject: str, image: Image.Image) -> Path:
    """Write a picture as `stem`.jpg, or as `stem`-2.jpg and so on if that name is taken.

    Returns the path that was written. `subject` says what the picture shows, such as a sheet's id,
    and is stored in the file. Only an earlier picture of the same subject is replaced.
    """
    mark = kinds.OWN_PICTURE_MARK + subject.encode()
    numbered = (folder / f"{stem}-{number}.jpg" for number in itertools.count(2))
    paths = itertools.chain([folder / f"{stem}.jpg"], numbered)
    path = next(path for path in paths if not os.path.lexists(path) or mark in _start_of(path))
    write_file(path, as_jpeg(image, subject))
    return path
