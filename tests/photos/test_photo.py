import io
import shutil
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from playwright.sync_api import sync_playwright

import kq_vision
from kq_vision.photos.decoding import as_scan_error
from kq_vision.photos.photo import Photo
from tests.helpers import SHEET, TRUTH, encode, lies_on, need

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


XMP = '<x xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="6"/>'
SHOWN_SIZE = """async bytes => {
    const image = new Image();
    image.src = URL.createObjectURL(new Blob([Uint8Array.from(bytes)]));
    await image.decode();
    return [image.naturalWidth, image.naturalHeight];
}"""


def test_a_photo_is_turned_as_the_browser_turns_it():
    wide, exif, text = Image.new("RGB", (40, 20)), Image.Exif(), PngInfo()
    exif[0x0112] = 6
    text.add_itxt("XML:com.adobe.xmp", XMP)
    files = [
        encode(wide, kind, **options)
        for kind in ("JPEG", "PNG", "WEBP", "AVIF")
        for options in ({"exif": exif.tobytes()}, {"xmp": XMP.encode(), "pnginfo": text})
    ]
    chromium = need(shutil.which("chromium"), "needs Chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        shown = [tuple(page.evaluate(SHOWN_SIZE, list(data))) for data in files]
    assert [Photo(data).size for data in files] == shown
    assert set(shown) == {(40, 20), (20, 40)}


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


def test_pillows_own_limit_still_guards_the_program_that_uses_the_scanner():
    Photo(data := claiming_jpeg(16320, 12240))
    with pytest.raises(Image.DecompressionBombError):
        Image.open(io.BytesIO(data))


def test_a_jpeg_with_a_gain_map_is_turned_and_checked_like_any_other():
    exif = Image.Exif()
    exif[0x0112] = 6
    data = encode(PLAIN.copy(), "MPO", save_all=True, append_images=[PLAIN.reduce(4)], exif=exif)
    assert Photo(data).size == PLAIN.size[::-1]
    with pytest.raises(kq_vision.UnreadableError):
        Photo(data[:20000] + data[24096:]).grey(1)


def test_just_over_the_limit_the_two_figures_differ():
    with pytest.raises(kq_vision.TooLargeError, match="261 megapixels; the limit is 260"):
        Photo(claiming_jpeg(20000, 13001))


@pytest.mark.parametrize("error", [MemoryError(), OSError("out of memory when reading image file")])
def test_out_of_memory_is_not_called_damage(error):
    with pytest.raises(kq_vision.TooLargeError, match="memory"), as_scan_error():
        raise error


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


@pytest.mark.filterwarnings("ignore::UserWarning")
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
