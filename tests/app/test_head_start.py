import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import kq_vision
from kq_vision.app import head_start
from kq_vision.errors import UnreadableError
from kq_vision.imaging.sources import Source
from kq_vision.networks.models import SHIPPED
from tests.helpers import SCRIBBLED, SHEET


def test_a_photo_opened_ahead_serves_once(tmp_path):
    (path := tmp_path / "photo.jpg").write_bytes(SHEET.read_bytes())
    expected = Source(str(path)).open().digest
    with ThreadPoolExecutor() as threads:
        Source(str(path)).open_ahead(threads)
    path.write_bytes(SCRIBBLED.read_bytes())
    first, second = (Source(str(path)).open().digest for _ in range(2))
    assert (first == expected, second == expected) == (True, False)


@pytest.mark.parametrize("length", [20, 30_000])
def test_damage_is_told_as_it_is_without_a_head_start(tmp_path, length):
    (path := tmp_path / "cut.jpg").write_bytes(SHEET.read_bytes()[:length])
    head_start.begin(str(path))
    with pytest.raises(UnreadableError) as early:
        Source(str(path)).open().grey_of_about(1000)
    with pytest.raises(UnreadableError) as late:
        kq_vision.scan(path)
    assert early.value.message() == late.value.message()


def test_no_thread_starts_where_workers_may_be_forked(tmp_path):
    with zipfile.ZipFile(tmp_path / "archive.jpg", "w") as archive:
        archive.write(SHEET, "sheet.jpg")
    for name in ("pages.tiff", "pages.pdf"):
        Image.new("L", (9, 9)).save(tmp_path / name)
    before = set(threading.enumerate())
    for path in (tmp_path, *tmp_path.iterdir(), tmp_path / "missing", "no\0name"):
        head_start.begin(str(path))
        assert set(threading.enumerate()) <= before


def test_threads_that_share_a_network_get_their_own_results():
    batches = np.random.default_rng(0).integers(256, size=(16, 4, 48, 48), dtype=np.uint8)
    with ThreadPoolExecutor(4) as threads:
        together = [logits for logits, _ in threads.map(SHIPPED.framer, batches)]
    assert np.allclose(together, [SHIPPED.framer(batch)[0] for batch in batches])
