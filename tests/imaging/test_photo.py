import io
import struct
import zlib
from datetime import datetime

import numpy as np
import pillow_heif
import pytest
from PIL import Image

import kq_vision
from kq_vision.imaging.photo import Photo
from tests.helpers import SHEET, TRUTH, encode, lies_on

PLAIN = Image.open(io.BytesIO(SHEET.read_bytes())).convert("RGB")
T = Image.Transpose
# How a picture is stored so that each EXIF orientation shows it upright.
STORED = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}


def turned(orientation, kind="JPEG"):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return encode(PLAIN.transpose(STORED[orientation]), kind, exif=exif)


def heic(image=PLAIN, **options):
    file = io.BytesIO()
    pillow_heif.from_pillow(image).save(
        file, quality=60, enc_params={"preset": "ultrafast"}, **options
    )
    return file.getvalue()


def turned_heic():
    stored = Image.open(io.BytesIO(turned(6)))
    return heic(Image.fromarray(np.asarray(stored)), exif=stored.info["exif"])


def ink_on_nothing():
    image = Image.new("RGBA", PLAIN.size, "black")
    image.putalpha(Image.fromarray(255 - np.asarray(PLAIN.convert("L"))))
    return encode(image, "PNG")


KINDS = {
    **{f"exif-{n}": lambda n=n: turned(n) for n in STORED},
    **{f"turned-{kind}": lambda kind=kind: turned(6, kind) for kind in ("PNG", "TIFF", "AVIF")},
    "webp": lambda: encode(PLAIN, "WEBP"),
    "heic": heic,
    "turned-heic": turned_heic,
    "bmp": lambda: encode(PLAIN, "BMP"),
    "cmyk": lambda: encode(PLAIN.convert("CMYK")),
    "grey": lambda: encode(PLAIN.convert("L")),
    "progressive": lambda: encode(PLAIN, progressive=True),
    "palette": lambda: encode(PLAIN.quantize(128), "PNG"),
    "alpha": ink_on_nothing,
    "16-bit": lambda: encode(np.asarray(PLAIN.convert("L")).astype(np.uint16) * 257, "PNG"),
    "gain-map": lambda: encode(PLAIN, "MPO", save_all=True, append_images=[PLAIN.reduce(4)]),
    "motion-photo": lambda: encode(PLAIN) + b"\0\0\0\x18ftypmp42" + bytes(5000),
    "broken-exif": lambda: encode(PLAIN, exif=b"Exif\0\0MM\0*\xff\xff\xff\xff"),
    "stray-bytes": lambda: encode(PLAIN)[:-2] + bytes(20) + b"\xff\xd9",
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_file_gives_the_same_sheet(kind):
    (sheet,) = kq_vision.scan(KINDS[kind]())
    assert sheet.digits == TRUTH["sheet.jpg"]["digits"]
    assert lies_on(sheet.corners, TRUTH["sheet.jpg"]["corners"])


def test_corners_are_in_pixels_of_the_full_size():
    (sheet,) = kq_vision.scan(encode(PLAIN.resize((4800, 3600))))
    assert lies_on(sheet.corners, 4 * np.array(TRUTH["sheet.jpg"]["corners"]))


@pytest.mark.parametrize(
    ("written", "taken"),
    [("2026:12:24 20:15:00", datetime(2026, 12, 24, 20, 15)), ("0000:00:00 00:00:00", None)],
)
def test_time_taken(written, taken):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = written
    assert Photo(encode(PLAIN, exif=exif)).taken == taken


def claiming_jpeg(width, height):
    data = encode(PLAIN)
    size = data.index(b"\xff\xc0") + 5
    return data[:size] + struct.pack(">HH", height, width) + data[size + 4 :]


def claiming_png(width, height):
    data = encode(PLAIN.reduce(50), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def test_the_header_alone_decides_what_is_too_large():
    assert Photo(claiming_jpeg(16320, 12240)).size == (16320, 12240)
    for data in (claiming_jpeg(30000, 30000), claiming_png(50000, 50000)):
        with pytest.raises(kq_vision.TooLargeError, match="megapixels"):
            kq_vision.scan(data)


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.jpg", "wb") as file:
        file.truncate(260_000_000)
    with pytest.raises(kq_vision.TooLargeError):
        kq_vision.scan(tmp_path / "huge.jpg")


@pytest.mark.parametrize(
    "kind",
    ["exif-2", "progressive", "palette", "heic", "webp", "turned-TIFF", "turned-AVIF"],
)
def test_half_a_file_is_unreadable(kind):
    data = KINDS[kind]()
    with pytest.raises(kq_vision.UnreadableError):
        kq_vision.scan(data[: len(data) // 2])


def test_a_jpeg_with_a_piece_missing_is_unreadable():
    data = SHEET.read_bytes()
    with pytest.raises(kq_vision.UnreadableError):
        kq_vision.scan(data[:20000] + data[24096:])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "BMP", "HEIC"])
def test_fuzzed_files_load_or_raise_our_own_error(kind):
    rng, small = np.random.default_rng(0), PLAIN.reduce(12)
    data = np.frombuffer(heic(small) if kind == "HEIC" else encode(small, kind), np.uint8)
    refused = 0
    for _ in range(60):
        damaged = data.copy()
        damaged[rng.integers(min(len(data), rng.choice([60, 700, 10**6])), size=3)] = rng.integers(
            256, size=3
        )
        try:
            assert Photo(damaged.tobytes()).grey(0.1).pixels.ndim == 2
        except kq_vision.ScanError:
            refused += 1
    assert refused
