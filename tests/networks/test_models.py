"""The shipped model files and their manifest."""

import shutil

import numpy as np
import pytest

from kq_vision.digits import network
from kq_vision.errors import EngineError
from kq_vision.networks.models import SHIPPED, Models, sha256_of

FILES = [SHIPPED.folder / name for name in SHIPPED.manifest if "." in name]


def test_the_models_fit_in_five_megabytes():
    assert len(FILES) >= 4
    assert sum(path.stat().st_size for path in FILES) <= 5_000_000


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_the_manifest_is_that_of_the_shipped_files(path):
    entry = SHIPPED.manifest[path.name]
    assert entry["sha256"] == sha256_of(path)
    assert isinstance(entry["seed"], int)


def test_the_manifest_credits_the_data_and_counts_the_held_out_writers():
    for source in SHIPPED.manifest["data"].values():
        assert source["origin"] and source["licence"] and len(source["sha256"]) == 64
    assert sum(SHIPPED.manifest["calibration"]["writers"].values()) > 10


@pytest.mark.parametrize("name", ["reader.onnx", "framer.onnx", "likeness.npy", "weighing.npy"])
def test_a_stale_calibration_is_refused(name, tmp_path):
    folder = shutil.copytree(SHIPPED.folder, tmp_path / "models")
    blank = np.full((36, 96, 96), 200, np.uint8)
    network.read(blank, Models(folder))
    data = bytearray((folder / name).read_bytes())
    data[len(data) // 2] ^= 1
    (folder / name).write_bytes(data)
    with pytest.raises(EngineError, match=name):
        network.read(blank, Models(folder))
