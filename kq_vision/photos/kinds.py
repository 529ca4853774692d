"""Which file is what: by its first bytes, and among its neighbours by its name."""

import re
from collections.abc import Iterable

HEAD_BYTES = 128  # enough to tell the format
OWN_PICTURE_MARK = b"Made by kq-scan; not a photo."  # a JPEG comment, so it outlasts a rename
PICTURES = {  # named as their Pillow plugins are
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
_PLACEHOLDER = re.compile(r"\.(.+)\.icloud")


def by_content(head: bytes) -> str:
    """A key of `_CONTENTS`, or ""."""
    return next((kind for kind, start in _CONTENTS.items() if re.match(start, head, re.DOTALL)), "")


def by_name(name: str) -> str:
    """A key of `_SUFFIXES`, or ""."""
    return next((kind for kind, ends in _ENDINGS.items() if name.lower().endswith(ends)), "")


def is_hidden(name: str) -> bool:
    dotted = name.startswith(".") and name not in (".", "..")
    return name in _SYSTEM_FOLDERS or (dotted and not _PLACEHOLDER.fullmatch(name))


def is_photo_library(folder: str) -> bool:
    """Whether a folder is the library of Apple's Photos or one of its forerunners."""
    return folder.lower().rstrip("/").endswith(_PHOTO_LIBRARIES)


def is_package(folder: str) -> bool:
    """Whether a folder is some program's own store, full of previews and copies."""
    return folder.lower().endswith(_PACKAGES)


def _shot(name: str) -> str:
    """What the files of one shot have in common. A Pixel adds ".RAW-01.COVER" and the like."""
    return re.sub(r"(\.raw-\d.*)?\.\w+$", "", name.lower())


def shots(names: Iterable[str]) -> set[str]:
    return {_shot(name) for name in names if by_name(name) == "photo"}


def among(name: str, head: bytes, shots_beside: set[str]) -> str:
    """What a file in a folder is: "photo", "Pdf", "Zip", why it is skipped, or "" for junk."""
    if placeholder := _PLACEHOLDER.fullmatch(name):
        return "icloud" if among(placeholder[1], b"", shots_beside) else ""
    named, content = by_name(name), by_content(head)
    if OWN_PICTURE_MARK in head or named == "preview":
        return ""
    if named == "raw":  # a TIFF by content, whose first picture is a thumbnail
        return "" if _shot(name) in shots_beside else named
    if content in PICTURES:
        return "photo"
    return named or ("" if content == "Zip" else content)  # office documents are ZIPs too


def natural(name: str) -> tuple[list[int | str], str]:
    """A sort key that puts IMG_2 before IMG_10."""
    parts = re.split(r"([0-9]{1,30})", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
