"""Load public sets of handwritten digits, and split their writers into trained-on and held-out.

A set is an .npz file with `labels` and `writers`, and with either `images` (bright ink on black) or
a pen's strokes. A set that the folder lacks is left out. With no folder at all, only invented
handwriting remains.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageFont

from kq_vision.arrays import Flags, Grey, Integers, Patches
from kq_vision.networks.models import sha256_of
from tools.synth.glyphs import (
    Font,
    GlyphSource,
    from_image,
    from_strokes,
    from_text,
    invented_handwriting,
)
from tools.synth.retrace import reproportioned, retraced
from tools.synth.strokes import smooth


@dataclass(frozen=True)
class Source:
    """One public set of digits: its file, who made it, and how training uses it."""

    file: str
    origin: str
    licence: str
    share: float  # of the handwritten training cells; European forms count for most
    thin_every: int = 0  # every nth sample is redrawn with a fine pen; 0 for none


SOURCES = {
    "swiss": Source("swiss.npz", '"numbers", Alex Schroeder and contributors', "CC0", 0.17),
    "krastovski": Source("krastovski.npz", '"Handwritten Digits 0-9", O. Krastovski', "CC0", 0.3),
    "pendigits": Source(
        "pendigits.strokes.npz", "E. Alpaydin, F. Alimoglu (UCI)", "CC BY 4.0", 0.12
    ),
    "mnist": Source(
        "mnist.npz",
        "Y. LeCun, C. Cortes, C. Burges; writer numbers from QMNIST (C. Yadav, L. Bottou)",
        "CC BY-SA 3.0; BSD",
        0.21,
        2,
    ),
    "bhmsds": Source("bhmsds.npz", "wblachowski/bhmsds", "MIT", 0.03, 3),
    "optdigits": Source("optdigits.npz", "E. Alpaydin, C. Kaynak (UCI)", "CC BY 4.0", 0.01, 1),
    "semeion": Source("semeion.npz", "Tactile Srl, Semeion (UCI)", "CC BY 4.0", 0, 1),
}
INVENTED_SHARE = 0.16  # of the handwritten training cells, which are by invented writers
RETRACED_SHARE = 0.25  # of the real samples; see `retrace.py`
REPROPORTIONED_SHARE = 0.55  # of all samples
FEWEST_SAMPLES = 6  # of each digit; a writer with fewer would repeat them all over a sheet
HELD_OUT_EVERY = 6  # every sixth writer of swiss and pendigits, and every sixth stretch of runs
# Krastovski names no writers, but neighbouring files tend to share one. So a run of `RUN_FILES`
# files stands in for a writer. One writer may have filled several runs, so a whole stretch of
# `STRETCH_RUNS` neighbouring runs is held out together.
RUN_FILES = 20
STRETCH_RUNS = 5
_TYPEFACES = ("DejaVuS*", "STIXGeneral*", "cmr10*", "cmss10*", "cmb10*", "cmtt10*")


@dataclass(frozen=True)
class DigitSet:
    """Handwritten digits as glyphs, each with its label and the number of its writer."""

    glyphs: Patches  # [n, 64, 64], ink bright
    labels: Integers
    writers: Integers

    def only(self, chosen: Flags) -> "DigitSet":
        """Keep only the `chosen` samples."""
        return DigitSet(self.glyphs[chosen], self.labels[chosen], self.writers[chosen])

    def by_writer(self) -> list["DigitSet"]:
        """Split the set by writer. Leave out writers with too few samples of any digit."""
        writers = (self.only(self.writers == number) for number in np.unique(self.writers))
        return [
            writer
            for writer in writers
            if np.bincount(writer.labels, minlength=10).min() >= FEWEST_SAMPLES
        ]

    def handwriting(self, rng: np.random.Generator) -> GlyphSource:
        """Write with these samples. As with real ink, none comes twice, until all are used."""
        order = [rng.permutation(np.flatnonzero(self.labels == digit)) for digit in range(10)]
        used = [0] * 10

        def next_glyph(digit: int) -> Grey:
            used[digit] += 1
            return np.asarray(self.glyphs[order[digit][used[digit] % len(order[digit])]])

        return next_glyph


def _thinned(glyph: Grey) -> Grey:
    """Redraw a glyph as if with a fine pen."""
    from skimage.morphology import skeletonize  # only installed for training and tests

    line = skeletonize(cv2.GaussianBlur(glyph, (0, 0), 1.0) > 120).astype(np.uint8) * 255
    return from_image(cv2.convertScaleAbs(cv2.GaussianBlur(line, (0, 0), 0.9), alpha=2.5))


def _from_stroke_file(data: dict[str, np.ndarray]) -> list[Grey]:
    """Draw the glyphs of a set that holds a pen's strokes."""
    strokes = np.split(data["points"].astype(float), data["stroke_starts"][1:-1])
    strokes = [smooth(stroke) if 2 < len(stroke) < 12 else stroke for stroke in strokes]
    starts = data["digit_starts"]
    return [from_strokes(strokes[starts[i] : starts[i + 1]]) for i in range(len(starts) - 1)]


@cache
def load(folder: Path, name: str) -> DigitSet:
    """Load one of the `SOURCES` from a folder."""
    source = SOURCES[name]
    data = dict(np.load(folder / source.file))
    if "points" in data:
        return DigitSet(np.array(_from_stroke_file(data)), data["labels"], data["writers"])
    # Semeion stretched each digit to a square. Its ones were far narrower than the rest.
    glyphs = [
        from_image(np.pad(image, 2), (0.4 if label == 1 else 0.68) if name == "semeion" else 1.0)
        for image, label in zip(data["images"], data["labels"], strict=True)
    ]
    if every := source.thin_every:
        glyphs[::every] = [_thinned(glyph) for glyph in glyphs[::every]]
    writers = data["numbers"] // RUN_FILES if name == "krastovski" else data["writers"]
    return DigitSet(np.array(glyphs), data["labels"], writers)


def _present(folder: Path | None, *names: str) -> dict[str, DigitSet]:
    """Load those of the named sets that the folder has."""
    return {n: load(folder, n) for n in names if folder and (folder / SOURCES[n].file).exists()}


def _is_held_out(name: str, digits: DigitSet) -> Flags:
    """Tell for each sample whether it is kept out of training.

    MNIST is never held out: its forms aren't a German family's, and the first models saw all its
    writers. A source with no share in training is held out whole.
    """
    if name == "krastovski":
        return digits.writers // STRETCH_RUNS % HELD_OUT_EVERY == 2
    if name in ("swiss", "pendigits"):
        return np.isin(digits.writers, np.unique(digits.writers)[2::HELD_OUT_EVERY])
    return np.full(len(digits.labels), not SOURCES[name].share)


def training_handwriting(folder: Path | None, rng: np.random.Generator) -> GlyphSource:
    """Mix all writers that may be trained on, so that every digit comes from another one.

    Some samples are retraced or given other proportions, so that they can't be learnt by heart.
    """
    sets = _present(folder, *(name for name, source in SOURCES.items() if source.share))
    handwritings = [
        digits.only(~_is_held_out(name, digits)).handwriting(rng) for name, digits in sets.items()
    ]
    handwritings.append(
        lambda digit: invented_handwriting(rng, rng.uniform(0.6, 1.5), rare=True)(digit)
    )
    limits = np.cumsum([*(SOURCES[name].share for name in sets), INVENTED_SHARE])

    def varied(digit: int) -> Grey:
        source = int(np.searchsorted(limits, rng.random() * limits[-1]))
        glyph = handwritings[source](digit)
        if source < len(sets) and rng.random() < RETRACED_SHARE:
            glyph = retraced(glyph, rng.uniform(0.4, 1.6), rng)
        return reproportioned(glyph, rng) if rng.random() < REPROPORTIONED_SHARE else glyph

    return varied


def held_out(folder: Path | None) -> dict[str, list[DigitSet]]:
    """List, for each source, the writers that no training has seen.

    A source that names no writers counts as one writer.
    """
    sets = _present(folder, "semeion", "swiss", "pendigits", "krastovski")
    return {
        name: digits.only(_is_held_out(name, digits)).by_writer() for name, digits in sets.items()
    }


def held_out_by_turns(folder: Path | None, rounds: int) -> list[DigitSet]:
    """List held-out writers so that the sources take turns, for so many `rounds`."""
    sources = held_out(folder).values()
    return [writers[turn % len(writers)] for turn in range(rounds) for writers in sources]


def training_writers(folder: Path | None) -> dict[str, list[DigitSet]]:
    """List, for each source that tells its writers apart, the writers that training has seen."""
    sets = _present(folder, "swiss", "pendigits", "krastovski", "mnist")
    return {
        name: digits.only(~_is_held_out(name, digits)).by_writer() for name, digits in sets.items()
    }


def described(folder: Path | None) -> dict[str, dict[str, str]]:
    """Give the origin, licence and hash of each set in the folder, for the manifest."""
    return {
        name: {"origin": source.origin, "licence": source.licence, "sha256": sha256_of(path)}
        for name, source in SOURCES.items()
        if folder and (path := folder / source.file).exists()
    }


def typefaces() -> list[Callable[[str], Grey]]:
    """Give functions that set a text as a glyph, one for each font.

    The fonts come with Pillow and Matplotlib, so that training needs none from the system.
    """
    import matplotlib  # only installed for training and the benchmark

    folder = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
    paths = sorted(p for pattern in _TYPEFACES for p in folder.glob(pattern))
    fonts: list[Font] = [ImageFont.load_default(64)] * 5
    fonts += [ImageFont.truetype(path, 64) for path in paths if "Display" not in path.name]
    return [cache(lambda text, font=font: from_text(text, font)) for font in fonts]
