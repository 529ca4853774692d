"""The digit sets of `digits/train`, split into what is learnt from and what is held out.

A set is an .npz with `images` (ink bright), `labels` and `writers`.
A set that the folder lacks is left out, so with no folder only generated hands remain.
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
    file: str
    origin: str
    licence: str
    share: float  # of the handwritten training cells; European forms count for most
    thin_every: int = 0  # so often, a sample is redrawn with a fine pen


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
GENERATED_SHARE = 0.16
RETRACED_SHARE, REPROPORTIONED_SHARE = 0.25, 0.55
HELD_OUT_EVERY = 6  # every sixth writer of swiss and pendigits, and every sixth stretch of runs
# Krastovski names no writers, but neighbouring files share a hand. A run of them stands in for one.
RUN_FILES, STRETCH_RUNS = 20, 5
_TYPEFACES = ("DejaVuS*", "STIXGeneral*", "cmr10*", "cmss10*", "cmb10*", "cmtt10*")


@dataclass(frozen=True)
class DigitSet:
    glyphs: Patches  # [n, 64, 64], ink bright
    labels: Integers
    writers: Integers

    def only(self, chosen: Flags) -> "DigitSet":
        return DigitSet(self.glyphs[chosen], self.labels[chosen], self.writers[chosen])

    def by_writer(self) -> list["DigitSet"]:
        """Those who wrote each digit a few times."""
        each = (self.only(self.writers == writer) for writer in np.unique(self.writers))
        return [one for one in each if np.bincount(one.labels, minlength=10).min() >= 6]

    def handwriting(self, rng: np.random.Generator) -> GlyphSource:
        """Gives no sample twice until it has run out, as real ink never repeats itself."""
        order = [rng.permutation(np.flatnonzero(self.labels == digit)) for digit in range(10)]
        used = [0] * 10

        def next_glyph(digit: int) -> Grey:
            used[digit] += 1
            return np.asarray(self.glyphs[order[digit][used[digit] % len(order[digit])]])

        return next_glyph


def _thinned(glyph: Grey) -> Grey:
    from skimage.morphology import skeletonize  # late: only training has it

    line = skeletonize(cv2.GaussianBlur(glyph, (0, 0), 1.0) > 120).astype(np.uint8) * 255
    return from_image(cv2.convertScaleAbs(cv2.GaussianBlur(line, (0, 0), 0.9), alpha=2.5))


def _from_stroke_file(data: dict[str, np.ndarray]) -> list[Grey]:
    strokes = np.split(data["points"].astype(float), data["stroke_starts"][1:-1])
    strokes = [smooth(stroke) if 2 < len(stroke) < 12 else stroke for stroke in strokes]
    starts = data["digit_starts"]
    return [from_strokes(strokes[starts[i] : starts[i + 1]]) for i in range(len(starts) - 1)]


@cache
def load(folder: Path, name: str) -> DigitSet:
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
    return {n: load(folder, n) for n in names if folder and (folder / SOURCES[n].file).exists()}


def _is_held_out(name: str, digits: DigitSet) -> Flags:
    """Never MNIST: its forms aren't a German family's, and the first models saw all its writers."""
    if name == "krastovski":
        return digits.writers // STRETCH_RUNS % HELD_OUT_EVERY == 2
    if name in ("swiss", "pendigits"):
        return np.isin(digits.writers, np.unique(digits.writers)[2::HELD_OUT_EVERY])
    return np.full(len(digits.labels), not SOURCES[name].share)


def training_hand(folder: Path | None, rng: np.random.Generator) -> GlyphSource:
    """Every digit from another writer, over all sources."""
    sets = _present(folder, *(name for name, source in SOURCES.items() if source.share))
    hands = [
        digits.only(~_is_held_out(name, digits)).handwriting(rng) for name, digits in sets.items()
    ]
    hands.append(lambda digit: invented_handwriting(rng, rng.uniform(0.6, 1.5), rare=True)(digit))
    limits = np.cumsum([*(SOURCES[name].share for name in sets), GENERATED_SHARE])

    def varied(digit: int) -> Grey:
        source = int(np.searchsorted(limits, rng.random() * limits[-1]))
        glyph = hands[source](digit)
        if source < len(sets) and rng.random() < RETRACED_SHARE:
            glyph = retraced(glyph, rng.uniform(0.4, 1.6), rng)
        return reproportioned(glyph, rng) if rng.random() < REPROPORTIONED_SHARE else glyph

    return varied


def held_out(folder: Path | None) -> dict[str, list[DigitSet]]:
    """For each source, its writers that no training has seen; one entry where it names none."""
    sets = _present(folder, "semeion", "swiss", "pendigits", "krastovski")
    return {
        name: digits.only(_is_held_out(name, digits)).by_writer() for name, digits in sets.items()
    }


def training_writers(folder: Path | None) -> dict[str, list[DigitSet]]:
    """For each source that tells its writers apart, those that training has seen."""
    sets = _present(folder, "swiss", "pendigits", "krastovski", "mnist")
    return {
        name: digits.only(~_is_held_out(name, digits)).by_writer() for name, digits in sets.items()
    }


def described(folder: Path | None) -> dict[str, dict[str, str]]:
    """For the manifest."""
    return {
        name: {"origin": source.origin, "licence": source.licence, "sha256": sha256_of(path)}
        for name, source in SOURCES.items()
        if folder and (path := folder / source.file).exists()
    }


def typefaces() -> list[Callable[[str], Grey]]:
    """The fonts that Pillow and Matplotlib bring, so that training needs none from the system."""
    import matplotlib  # late: only training has it

    folder = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
    paths = sorted(p for pattern in _TYPEFACES for p in folder.glob(pattern))
    fonts: list[Font] = [ImageFont.load_default(64)] * 5
    fonts += [ImageFont.truetype(path, 64) for path in paths if "Display" not in path.name]
    return [cache(lambda text, font=font: from_text(text, font)) for font in fonts]
