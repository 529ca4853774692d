"""Write the manifest, which says what each model file was made from.

`kq_vision.networks.models` reads it.
"""

import json
import shutil
from pathlib import Path
from typing import Any

from kq_vision.networks.models import MANIFEST, sha256_of

CALIBRATED = ("framer.onnx", "reader.onnx", "likeness.npy", "weighing.npy")


def read(folder: Path) -> dict[str, Any]:
    """Read a folder's manifest. It is empty if the folder has none yet."""
    path = folder / MANIFEST
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def record(folder: Path, key: str, **entry: object) -> None:
    """Add or replace an entry. If the key is a file's name, the entry also gets the file's hash."""
    digest = {"sha256": sha256_of(folder / key)} if (folder / key).is_file() else {}
    text = json.dumps(read(folder) | {key: digest | entry}, indent=2)
    (folder / MANIFEST).write_text(text + "\n", newline="\n")


def take_over(source: Path, folder: Path, file: str, **changes: object) -> None:
    """Copy a model file and its entry from another folder, with `changes` to the entry."""
    shutil.copy(source / file, folder)
    record(folder, file, **read(source)[file] | changes)


def take_over_fit(source: Path, folder: Path, file: str, **changes: object) -> None:
    """Take over a file that was fitted on the outputs of an earlier reader, and record which."""
    older = read(source)
    reader = older[file].get("fitted_on_reader", older["reader.onnx"]["sha256"])
    take_over(source, folder, file, fitted_on_reader=reader, **changes)


def record_calibration(folder: Path, **entry: object) -> None:
    """Record a calibration, with the hashes of the files that it was fitted for."""
    fitted_for = {name: sha256_of(folder / name) for name in CALIBRATED}
    record(folder, "calibration", fitted_for=fitted_for, **entry)
