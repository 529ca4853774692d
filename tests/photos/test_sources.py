import hashlib
import io
import pickle
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

import kq_vision
from kq_vision.photos.archives import MAX_DIRECTORY_BYTES, MAX_MEMBERS
from kq_vision.photos.pages import MAX_PAGES
from kq_vision.photos.sources import Source, photos_among, photos_in
from tests.helpers import SHEET, TRUTH, encode

PHOTO = SHEET.read_bytes()
SHADES = [Image.new("RGB", (60, 40), (shade,) * 3) for shade in (0, 100, 200)]


def paged(kind, images=SHADES, **options):
    first, *more = (image.copy() for image in images)  # saving leaves its settings on a picture
    return encode(first, kind, save_all=True, append_images=more, **options)


def zipped(members, method=zipfile.ZIP_DEFLATED, **claims):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
            for field, value in claims.items():
                setattr(archive.infolist()[-1], field, value)
    return file.getvalue()


def locked_pdf():
    canvas = Canvas(io.BytesIO(), encrypt="secret")
    canvas.showPage()
    return canvas.getpdfdata()


def given(data, name="a"):
    return photos_in(Source(name, lambda: data))


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
def test_every_page_is_a_photo_with_a_digest_of_its_own(kind, tmp_path):
    (tmp_path / "scan").write_bytes(data := paged(kind))
    sources = pickle.loads(pickle.dumps(photos_in(Source(str(tmp_path / "scan")))))
    photos = [source.open() for source in sources]
    assert [source.page for source in sources] == [1, 2, 3]
    assert [round(photo.grey(0.1).pixels.mean(), -1) for photo in photos] == [0, 100, 200]
    assert photos[0].digest == hashlib.sha256(data).hexdigest()
    assert len({photo.digest for photo in photos}) == 3
    assert [source.digest() for source in sources] == [photo.digest for photo in photos]
    assert sources[2].data() == data
    assert [each.open().digest for each in given(zipped({"b": data}))] == [p.digest for p in photos]

    (tmp_path / "scan").write_bytes(paged(kind, SHADES * 2))
    assert sources[1].open().digest != photos[1].digest


def test_bytes_and_digest_need_no_decoding(tmp_path):
    (member,) = given(zipped({"1.jpg": PHOTO}))
    for source in (Source(str(SHEET)), member):
        assert (source.data(), source.digest()) == (PHOTO, source.open().digest)
    assert Source("a", lambda: b"no picture").digest() == hashlib.sha256(b"no picture").hexdigest()
    with pytest.raises(kq_vision.NotFoundError):
        Source(str(tmp_path / "missing.jpg")).digest()


def test_a_sheet_in_a_pdf_is_read_and_dated():
    (source,) = given(encode(Image.open(io.BytesIO(PHOTO)), "PDF", quality=90))
    (sheet,) = kq_vision.scan(encode(source.open().colour(1).pixels))
    assert sheet.digits == TRUTH["sheet.jpg"]["digits"]
    assert source.time() == source.open().time
    assert source.time().origin == "edit"


def test_a_tiffs_thumbnail_is_no_page_and_a_lost_page_is_an_error():
    assert [each.page for each in given(paged("TIFF", tiffinfo={254: 1}))] == [1]
    data = paged("TIFF")
    first, lost = given(data[: len(data) // 3])
    assert first.open().size == (60, 40)
    with pytest.raises(kq_vision.UnreadableError):
        lost.open()


def test_a_zip_is_read_like_a_folder(tmp_path):
    junk = {"_chat.txt": "hi", "__MACOSX/._2.jpg": PHOTO, "b.docx": zipped({"c.jpg": PHOTO})}
    members = {"März/1.jpg": PHOTO, "10.jpg": PHOTO, "2.jpg": PHOTO, "x.gif": b"GIF89a"}
    members |= {"in.zip": zipped({"../3.jpg": PHOTO})}
    (path := tmp_path / "a.zip").write_bytes(zipped(junk | members))
    found = pickle.loads(pickle.dumps(photos_in(Source(str(path)))))
    skipped = found.pop(3)
    assert (skipped.photo, skipped.skipped) == (f"{path}/x.gif", True)
    assert [(each.label.removeprefix(f"{path}/"), each.optional) for each in found] == [
        ("2.jpg", False),
        ("10.jpg", False),
        ("in.zip/../3.jpg", True),
        ("März/1.jpg", False),
    ]
    assert {each.open().digest for each in found} == {hashlib.sha256(PHOTO).hexdigest()}
    assert list(tmp_path.iterdir()) == [path]


def test_the_pages_of_an_upload_load_it_only_a_few_times():
    loads, data = [], paged("TIFF", SHADES * 10)
    sources = photos_in(Source("a", lambda: loads.append(1) or data))
    assert len({each.open().digest for each in sources}) == 30
    assert len(loads) <= 3


def test_a_bad_member_costs_only_itself():
    data = bytearray(zipped({"1.jpg": PHOTO, "2.jpg": PHOTO}, zipfile.ZIP_STORED))
    data[9000] ^= 1
    bad, good = given(bytes(data))
    assert good.open().size == (1200, 900)
    with pytest.raises(kq_vision.UnreadableError):
        bad.open()
    (huge,) = given(zipped({"1.jpg": PHOTO}, file_size=10**9))
    with pytest.raises(kq_vision.TooLargeError):
        huge.open()


MANY = {f"{number}.txt": "" for number in range(MAX_MEMBERS // 2 + 1)}
REFUSED = {
    "password. Open": ("a.pdf", locked_pdf),
    "by a password": ("a.zip", lambda: zipped({"1.jpg": PHOTO}, flag_bits=1)),
    "damaged or": ("a.pdf", lambda: paged("PDF")[:200]),
    "download it again": ("a.zip", lambda: zipped({"1.jpg": PHOTO})[:-50]),
    "200 pages": ("a.pdf", lambda: paged("PDF", SHADES[:1] * (MAX_PAGES + 1))),
    "files and pages": ("a.zip", lambda: zipped({"1.zip": zipped(MANY), "2.zip": zipped(MANY)})),
    "4 GB": ("a.zip", lambda: zipped({f"{n}.jpg": "" for n in range(21)}, file_size=2 * 10**8)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_refused_is_an_error_when_named_and_skipped_in_a_folder(message):
    name, make = REFUSED[message]
    data = make()
    (named,), (met,) = given(data, name), photos_among([Source(name, lambda: data)])
    assert (named.photo, named.skipped, met.photo, met.skipped) == (name, False, name, True)
    assert message in str(named.error) == str(met.error)


def test_a_zip_of_a_million_entries_is_refused_before_it_takes_the_memory(tmp_path):
    one = zipped({"1.jpg": ""})
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")
    directory = one[start:end] * 10**6
    closing = struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, len(directory), start, 0)
    (tmp_path / "a.zip").write_bytes(one[:start] + directory + closing)
    tracemalloc.start()
    (refused,) = photos_in(Source(str(tmp_path / "a.zip")))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "files and pages" in str(refused.error)
    assert peak < 10**6


def test_a_member_may_be_larger_than_a_directory():
    large = PHOTO + bytes(2 * MAX_DIRECTORY_BYTES)
    assert given(zipped({"1.jpg": large}, zipfile.ZIP_STORED))[0].data() == large


def test_archives_are_read_two_deep():
    (deep,) = given(zipped({"b.zip": zipped({"c.zip": zipped({"1.jpg": PHOTO})})}))
    assert (deep.photo, deep.skipped, deep.error.code) == ("a/b.zip/c.zip", True, "too-large")


def test_a_zip_without_photos_is_an_error_only_when_named():
    data = zipped({"_chat.txt": "hi"})
    assert given(data)[0].error.code == "not-found"
    assert photos_among([Source("a.zip", lambda: data)]) == []


def test_an_archive_does_not_take_its_first_photos_time():
    exif = Image.Exif()
    exif[0x8769] = {0x9003: "2020:01:01 12:00:00"}
    data = zipped({"1.jpg": encode(SHADES[0], exif=exif.tobytes())}, zipfile.ZIP_STORED)
    assert given(data)[0].time().clock.year == 2020
    assert given(data[:-50])[0].time is None


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ["PDF", "TIFF", "ZIP"])
def test_fuzzed_files_list_and_open_or_raise_our_own_error(kind):
    small = zipped({"ä/1.jpg": encode(SHADES[0]), "2.zip": zipped({"3.tif": paged("TIFF")})})
    data = np.frombuffer(
        small if kind == "ZIP" else paged(kind, [s.reduce(9) for s in SHADES]), np.uint8
    )
    rng, opened, tries = np.random.default_rng(0), 0, 10 if kind == "PDF" else 150
    for _ in range(tries):
        damaged = data.copy()
        damaged[rng.integers(len(data), size=4)] = rng.integers(256, size=4)
        for each in given(damaged.tobytes()):
            if isinstance(each, Source):
                each.time()
                with suppress(kq_vision.ScanError):
                    opened += bool(each.open().digest)
    assert opened
