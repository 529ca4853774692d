"""Average the weights of a reader and of the older reader from which its training started.

python -m tools.training.blend OLDER NEWER OUT

The average reads other writers a little better than either. OUT becomes a copy of the folder NEWER
with the averaged reader. To calibrate it, pass OUT to `tools.training` as --start-from, with --keep
for all three networks.
"""

import shutil
from pathlib import Path

import onnx
import typer
from onnx import numpy_helper

from tools.training import manifest

FILE = "reader.onnx"


def main(older: Path, newer: Path, out: Path, share: float = 0.6) -> None:
    """Blend two readers. --share is that of the newer one, whose extra outputs stay as they are."""
    shutil.copytree(newer, out, ignore=shutil.ignore_patterns("work"))
    old_model = onnx.load(older / FILE)
    model = onnx.load(newer / FILE)
    for old_part, part in zip(old_model.graph.initializer, model.graph.initializer, strict=True):
        old = numpy_helper.to_array(old_part)
        weights = numpy_helper.to_array(part).copy()
        if weights.dtype.kind == "f":
            weights[: len(old)] = (1 - share) * old + share * weights[: len(old)]
            part.CopyFrom(numpy_helper.from_array(weights, part.name))
    onnx.save(model, out / FILE)
    entry = manifest.read(newer)[FILE]
    blend = {"unblended": entry.pop("sha256"), "share": share}
    blend["with"] = manifest.read(older)[FILE]["sha256"]
    manifest.record(out, FILE, **entry, blend=blend)


if __name__ == "__main__":
    typer.run(main)
