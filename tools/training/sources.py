"""The digit sets of `digits/train`, split into what is learnt from and what is held out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import ImageFont
from skimage.morphology import skeletonize

from kq_vision.imaging.patches import Array
from tools.synth.glyphs import Hand, from_image, from_strokes, from_text, stroke_hand
from tools.synth.strokes import smooth

# Shares of the handwritten training cells. European forms count for more than their number.
SHARES = {
    "swiss": 0.27,
    "strokes": 0.22,
    "pendigits": 0.16,
    "mnist": 0.25,
    "bhmsds": 0.08,
    "optdigits": 0.02,
}
HELD_OUT_SOURCE = "semeion"
HELD_OUT_EVERY = 6  # every sixth writer of the sets that name their writers
_TYPEFACES = ("DejaVuS*", "STIXGeneral*", "cmr10*", "cmss10*", "cmb10*", "cmtt10*")


@dataclass(frozen=True)
class DigitSet:
    glyphs: Array  # uint8 [n, 64, 64]
    labels: Array
    writers: Array

    def only(self, chosen: Array) -> "DigitSet":
        return DigitSet(self.glyphs[chosen], self.labels[chosen], self.writers[chosen])

    def hand(self, rng: np.random.Generator) -> Hand:
        """Gives no sample twice until it has run out, as real ink never repeats itself."""
        order = [rng.permutation(np.flatnonzero(self.labels == digit)) for digit in range(10)]
        used = [0] * 10

        def next_glyph(digit: int) -> Array:
            used[digit] += 1
            return np.asarray(self.glyphs[order[digit][used[digit] % len(order[digit])]])

        return next_glyph


def _thinned(glyph: Array) -> Array:
    """The glyph as a fine pen would have written it."""
    line = skeletonize(cv2.GaussianBlur(glyph, (0, 0), 1.0) > 120).astype(np.uint8) * 255
    return from_image(cv2.convertScaleAbs(cv2.GaussianBlur(line, (0, 0), 0.9), alpha=2.5))


def _load_strokes(path: Path) -> DigitSet:
    data = dict(np.load(path))
    strokes = np.split(data["points"].astype(float), data["stroke_starts"][1:-1])
    strokes = [smooth(stroke) if 2 < len(stroke) < 12 else stroke for stroke in strokes]
    starts = data["digit_starts"]
    glyphs = [from_strokes(strokes[starts[i] : starts[i + 1]]) for i in range(len(starts) - 1)]
    return DigitSet(np.array(glyphs), data["labels"], data["writers"])


@cache
def load(folder: Path, name: str) -> DigitSet:
    if name == "pendigits":
        return _load_strokes(folder / "pendigits.strokes.npz")
    data = dict(np.load(folder / f"{name}.npz"))
    # Semeion stretched each digit to a square. Its ones were far narrower than the rest.
    stretched = name == "semeion"
    glyphs = [
        from_image(np.pad(image, 2), (0.4 if label == 1 else 0.68) if stretched else 1.0)
        for image, label in zip(data["images"], data["labels"], strict=True)
    ]
    thin_every = {"swiss": 0, "mnist": 2, "bhmsds": 3}.get(name, 1)
    if thin_every:
        glyphs[::thin_every] = [_thinned(glyph) for glyph in glyphs[::thin_every]]
    return DigitSet(np.array(glyphs), data["labels"], data["writers"])


def _held_out_writers(digits: DigitSet) -> Array:
    named = np.unique(digits.writers[digits.writers >= 0])
    return np.asarray(named[2::HELD_OUT_EVERY])


def training_hand(folder: Path, rng: np.random.Generator, strokes: bool = True) -> Hand:
    """Every digit from another writer, over all sources."""
    hands: dict[str, Hand] = {}
    for name in SHARES:
        if name != "strokes":
            digits = load(folder, name)
            hands[name] = digits.only(~np.isin(digits.writers, _held_out_writers(digits))).hand(rng)
        elif strokes:
            hands[name] = lambda digit: stroke_hand(rng, rng.uniform(0.6, 1.5))(digit)
    limits = np.cumsum([SHARES[name] for name in hands])
    choices = list(hands.values())
    return lambda digit: choices[int(np.searchsorted(limits, rng.random() * limits[-1]))](digit)


def held_out(folder: Path) -> dict[str, list[DigitSet]]:
    """For each source, its writers that no training has seen; one entry where it names none."""
    sets = {HELD_OUT_SOURCE: [load(folder, HELD_OUT_SOURCE)]}
    for name in ("swiss", "pendigits"):
        digits = load(folder, name)
        sets[name] = [digits.only(digits.writers == writer) for writer in _held_out_writers(digits)]
    return sets


def training_writers(folder: Path) -> list[DigitSet]:
    """One entry for each named writer that training has seen."""
    return [
        digits.only(digits.writers == writer)
        for digits in (load(folder, "swiss"), load(folder, "pendigits"))
        for writer in np.setdiff1d(digits.writers, _held_out_writers(digits))
    ]


def typefaces() -> list[Callable[[str], Array]]:
    """The fonts that Pillow and Matplotlib bring, so that training needs none from the system."""
    folder = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
    paths = sorted(p for pattern in _TYPEFACES for p in folder.glob(pattern))
    fonts = [ImageFont.load_default(64)] * 5
    fonts += [ImageFont.truetype(path, 64) for path in paths if "Display" not in path.name]
    return [cache(lambda text, font=font: from_text(text, font)) for font in fonts]
