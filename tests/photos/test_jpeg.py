import cv2
import numpy as np
import pytest
from PIL import Image

from kq_vision.photos import jpeg
from tests.helpers import SHEET, encode

with Image.open(SHEET) as sample:
    SIZE = sample.width // 2, sample.height // 2
    FORMS = {
        "baseline": encode(sample),
        "progressive": encode(sample, progressive=True),
        "restarts": encode(sample, restart_marker_rows=1),
    }
pytestmark = [
    pytest.mark.parametrize("decode", [jpeg.decode, jpeg.decode_leniently]),
    pytest.mark.parametrize("data", FORMS.values(), ids=FORMS),
]


def padded_header(data):
    return data.replace(b"\xff\xdb", bytes(300) + b"\xff\xdb", 1)


UNTIDY = {
    "no end": lambda data: data[:-2],
    "zeros for an end": lambda data: data[:-2] + bytes(5000),
    "zeros before the end": lambda data: data[:-2] + bytes(5000) + data[-2:],
    "fill before the end": lambda data: data[:-2] + b"\xff" * 5000 + data[-2:],
    "between segments": padded_header,
    "before each scan": lambda data: data.replace(b"\xff\xda", bytes(200) + b"\xff\xda"),
}
DAMAGED = {
    "cut": lambda data: data[:-3000],
    "cut, with an end": lambda data: data[:-3000] + data[-2:],
    "the last third zeroed": lambda data: data[: len(data) * 2 // 3] + bytes(len(data) // 3),
    "a hole behind padding": lambda data: padded_header(data[:-9000] + data[-4904:]),
}


@pytest.mark.parametrize("change", UNTIDY.values(), ids=UNTIDY)
def test_an_untidy_file_gives_the_same_picture(decode, data, change):
    assert np.array_equal(decode(change(data), SIZE), decode(data, SIZE))
    seen = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_REDUCED_COLOR_2)[..., ::-1]
    assert cv2.absdiff(decode(data, SIZE), seen.copy()).mean() < 1


@pytest.mark.parametrize("change", DAMAGED.values(), ids=DAMAGED)
def test_damage_is_refused(decode, data, change):
    with pytest.raises(ValueError, match=r"(?i)premature|cut short|missing|corrupt"):
        decode(change(data), SIZE)
