"""What each limit on a sheet's risk costs in questions, on whole photos of held-out writers."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from kq_vision import ScanError
from kq_vision.digits import network
from kq_vision.imaging.photo import Photo
from kq_vision.pipeline import read_photo
from kq_vision.weigh.clues import weigh
from tools.accuracy import Read
from tools.synth.photos import random_photo
from tools.training.sources import held_out

PHOTOS = {"everyday": 600, "hard": 200}
RISKS = (0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.08, 0.1, 0.15)


def print_trade_off(folder: Path, seed: int) -> None:
    """The table from which `questions.SHEET_RISK` is chosen."""
    rng = np.random.default_rng(seed)
    writers = [writer for source in held_out(folder).values() for writer in source]
    for kind, count in PHOTOS.items():
        chances, truths = [], []
        for index in range(count):
            shot, truth = random_photo(writers[index % len(writers)].hand(rng), kind == "hard", rng)
            with suppress(ScanError):
                entry = read_photo(Photo(shot.jpeg()), network.read)[0]
                if not entry.contested.any():
                    chances.append(weigh(entry.reading, {}))
                    truths.append(np.ravel(truth["digits"]))
        read = Read(np.array(chances), np.array(truths))
        print(f"{kind}: {len(truths)} of {count} sheets, cells {100 - 100 * read.wrong.mean():.2f}")
        for risk in RISKS:
            print(
                "  risk {:.2f} asked {:.2f} silent {:.2f}".format(
                    risk, *read.asked_and_silent(risk)
                ),
                flush=True,
            )
