"""Write down what each model file was made from. `kq_vision.networks.models` reads it."""

import json
from pathlib import Path
from typing import Any

from kq_vision.networks.models import MANIFEST, sha256_of

CALIBRATED = ("framer.onnx", "reader.onnx", "likeness.npy", "weighing.npy")


def read(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def record(folder: Path, key: str, **entry: object) -> None:
    """Under a file's name, its hash is added."""
    digest = {"sha256": sha256_of(folder / key)} if (folder / key).is_file() else {}
    text = json.dumps(read(folder) | {key: digest | entry}, indent=2)
    (folder / MANIFEST).write_text(text + "\n", newline="\n")


def record_calibration(folder: Path, **entry: object) -> None:
    fitted_for = {name: sha256_of(folder / name) for name in CALIBRATED}
    record(folder, "calibration", fitted_for=fitted_for, **entry)
