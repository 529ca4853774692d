"""Tell what kind of file something is, from its first bytes and from its name.

A folder of photos also holds videos, texts, previews and much else. These functions sort them
without decoding anything. A "foreign" file is a picture in a format that the scanner doesn't read,
and an "archive" is any archive other than a ZIP.
"""

import re
from collections.abc import Iterable

HEAD_BYTES = 128  # So many bytes from a file's start are enough to tell its format.
# The scanner writes this comment into the JPEGs that it makes, so that it never takes one for a
# photo, even after the file was renamed.
OWN_PICTURE_MARK = b"Made by kq-scan; not a photo."
# How the files of each readable format start. The keys are Pillow's names for the formats.
PICTURES = {
    "Jpeg": rb"\xff\xd8\xff",
    "Png": rb"\x89PNG",
    "WebP": rb"RIFF....WEBP",
    "Tiff": rb"II[*+]\0|MM\0[*+]",
    "Bmp": rb"BM....\0\0\0\0",
    "Avif": rb"....ftyp(....){0,8}avi[fs]",
    "Heif": rb"....ftyp(he[iv].|m[is]f1)",
}
_CONTENTS = PICTURES | {
    "Pdf": rb"\W*%PDF-",
    "Zip": rb"PK(\x03\x04|\x05\x06)",
    "foreign": rb"GIF8[79]a|\xff\x0a|\0\0\0\x0c(JXL |jP  )|8BPS",
    "archive": rb"7z\xbc\xaf|Rar!\x1a",
}
_SUFFIXES = {
    "photo": "jpg jpeg jpe jfif heic heif hif png webp avif tif tiff bmp",
    "Pdf": "pdf",
    "Zip": "zip",
    "raw": "dng cr2 cr3 crw nef nrw arw sr2 orf pef srw raf rw2 rwl x3f 3fr iiq",
    "preview": "thm",
    "foreign": "gif jxl jp2 j2k jpf jxr wdp psd xcf pbm pgm ppm pnm pcx tga qoi djvu xps oxps",
    "archive": "7z rar tar tgz tbz2 txz tar.gz tar.bz2 tar.xz tar.zst",
}
_ENDINGS = {kind: tuple(f".{end}" for end in ends.split()) for kind, ends in _SUFFIXES.items()}
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")
# Folders that macOS shows as one file. It lets no other program into a photo library.
_PHOTO_LIBRARIES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary")
_MEDIA_LIBRARIES = (".imovielibrary", ".theater", ".fcpbundle", ".tvlibrary", ".musiclibrary")
_OTHER_PACKAGES = (".app", ".lrlibrary", ".lrdata", ".lrcat-data", ".cocatalog")
_PHOTO_BOOTH = ("photo booth library", "photo booth-mediathek")
_PACKAGES = _PHOTO_LIBRARIES + _MEDIA_LIBRARIES + _OTHER_PACKAGES + _PHOTO_BOOTH
# For a file that is only in iCloud, macOS leaves a placeholder such as ".IMG_1.jpg.icloud".
_PLACEHOLDER = re.compile(r"\.(.+)\.icloud")


def by_content(head: bytes) -> str:
    """Return the format that a file's first bytes show, such as "Jpeg", "Pdf" or "Zip", or ""."""
    return next((kind for kind, start in _CONTENTS.items() if re.match(start, head, re.DOTALL)), "")


def by_name(name: str) -> str:
    """Return the kind of file that a name's suffix shows, such as "photo" or "raw", or ""."""
    return next((kind for kind, ends in _ENDINGS.items() if name.lower().endswith(ends)), "")


def is_hidden(name: str) -> bool:
    """Tell whether a name is that of a hidden file or folder. iCloud's placeholders are not."""
    dotted = name.startswith(".") and name not in (".", "..")
    return name in _SYSTEM_FOLDERS or (dotted and not _PLACEHOLDER.fullmatch(name))


def is_photo_library(folder: str) -> bool:
    """Tell whether a folder is the library of Apple's Photos or one of its forerunners."""
    return folder.lower().rstrip("/").endswith(_PHOTO_LIBRARIES)


def is_package(folder: str) -> bool:
    """Tell whether a folder is some program's own store, full of previews and copies."""
    return folder.lower().endswith(_PACKAGES)


def _shot(name: str) -> str:
    """Return the part of a name that a raw file shares with the JPEG of the same shot.

    That is the name without its suffix, and without the ".RAW-01.COVER" that a Pixel phone adds.
    """
    return re.sub(r"(\.raw-\d.*)?\.\w+$", "", name.lower())


def shots(names: Iterable[str]) -> set[str]:
    """Return the names of the readable photos among these files, shortened as by `_shot`.

    A raw file whose shortened name is among them is only another version of one of those photos.
    """
    return {_shot(name) for name in names if by_name(name) == "photo"}


def in_folder(name: str, head: bytes, shots_beside: set[str]) -> str:
    """Decide what to do with a file that was met in a folder.

    `head` is the file's first bytes, and `shots_beside` is what `shots` gives for the folder.
    The result is one of these:

    - "photo", "Pdf" or "Zip": read the file.
    - "icloud", "raw", "foreign" or "archive": it may hold a sheet but can't be read, so say so.
    - "": pass it over without a word.
    """
    if placeholder := _PLACEHOLDER.fullmatch(name):
        return "icloud" if in_folder(placeholder[1], b"", shots_beside) else ""
    named = by_name(name)
    content = by_content(head)
    if OWN_PICTURE_MARK in head or named == "preview":
        return ""
    if named == "raw":  # It may look like a TIFF, but its first picture is only a thumbnail.
        return "" if _shot(name) in shots_beside else named
    if content in PICTURES:
        return "photo"
    return named or ("" if content == "Zip" else content)  # Office documents are ZIPs too.


def natural(name: str) -> tuple[list[int | str], str]:
    """Return a sort key that puts IMG_2 before IMG_10."""
    parts = re.split(r"([0-9]{1,30})", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
