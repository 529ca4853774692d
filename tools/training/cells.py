"""Labelled cells, cut from simulated close-ups by the code that cuts them from real photos."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from kq_vision.digits.framing import find_ink, frame
from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.imaging.patches import Array, cell_centres, cell_size, cut_patches, halve, ink_grey
from kq_vision.networks.run import Network
from tools.synth import camera, spoil
from tools.synth.glyphs import Hand, Pen
from tools.synth.layouts import LAYOUTS
from tools.synth.page import Filling, Page, draw_page
from tools.training import sources

DROPPED = -1
PAGE_CELL_PX = 64
WOBBLE_PX = 3.6
# Shares of a digit's ink or contrast. Between each pair a label is arguable, so none is given.
COVERED_READABLE, COVERED_UNREADABLE = 0.1, 0.3
GLARE_READABLE, GLARE_UNREADABLE = 0.8, 0.94
_SPOIL_SHARES = {
    "overwritten": 0.05,
    "scribbled": 0.012,
    "two-digits": 0.014,
    "thumb": 0.003,
    "die": 0.006,
}
# Ones and sevens, fours and nines are mistaken most, so they are drawn more often.
_DIGIT_SHARES = np.array([1, 1.25, 1, 1, 1.1, 1.05, 1, 1.15, 1, 1.25]) / 10.8


@dataclass(frozen=True)
class Cells:
    patches: Array  # uint8 [n, 48, 48]
    labels: Array  # 0..9, EMPTY or UNREADABLE
    printed: Array  # bool: set in type, not written
    inks: Array  # [n, 3], as `framing.find_ink` should give them

    def only(self, chosen: Array) -> "Cells":
        return Cells(*(values[chosen] for values in vars(self).values()))

    @staticmethod
    def joined(parts: Iterable["Cells"]) -> "Cells":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Cells(*map(np.concatenate, columns))


@dataclass(frozen=True)
class CloseUp:
    patches: Array  # uint8 [36, 96, 96]
    glare: Array  # the share of contrast that it took from each cell
    inks: Array


def _random_filling(
    hand: Hand, typeface: Callable[[str], Array], rng: np.random.Generator
) -> Filling:
    empty_share = rng.choice([0.02, 0.2, 0.9], p=[0.82, 0.15, 0.03])
    drawn = rng.choice(10, 36, p=_DIGIT_SHARES)
    digits = [None if rng.random() < empty_share else int(digit) for digit in drawn]
    filled = [index for index in range(36) if digits[index] is not None]
    print_share = 0.4 if rng.random() < 0.16 else 0
    printed = {
        index: str(digits[index]) if rng.random() < 0.8 else "ABCDEF"[index % 6]
        for index in filled
        if rng.random() < print_share
    }
    shares = list(_SPOIL_SHARES.values())
    kinds = rng.choice([*_SPOIL_SHARES, ""], 36, p=[*shares, 1 - sum(shares)])
    pen = Pen.random(rng, WOBBLE_PX)
    return Filling(
        digits=digits,
        hand=hand,
        pen=pen,
        bars_filled=rng.random() < 0.15,
        ghosts=rng.uniform(0.03, 0.2) * pen.opacity**2 if rng.random() < 0.3 else 0,
        spoiled={i: str(kinds[i]) for i in filled if kinds[i] and i not in printed},
        printed=printed,
        typeface=typeface,
    )


def _random_glare(centres: Array, cell: float, rng: np.random.Generator) -> camera.Glare:
    burnt = rng.random() < 0.45
    radius = cell * (rng.uniform(0.45, 0.9) if burnt else rng.uniform(0.5, 1.8))
    return camera.Glare(
        centre=centres[rng.integers(36)] + rng.normal(0, cell * (0.12 if burnt else 0.5), 2),
        radii=(radius, radius * rng.uniform(0.55, 1.2)),
        angle=rng.uniform(0, np.pi),
        strength=rng.uniform(1, 2.2) if burnt else rng.uniform(0.3, 1.1),
        edge=rng.uniform(1, 3) if burnt else 1,
    )


def close_up(page: Page, rng: np.random.Generator) -> CloseUp:
    cell = rng.uniform(20, 40) if rng.random() < 0.18 else rng.uniform(40, 72)
    side = int(cell * 8.4)
    pose = camera.Pose(
        centre=(side / 2 + cell / 2, side / 2 + cell / 3),
        scale=cell / cell_size(page.crossings),
        turn=rng.normal(0, 2),
        tilt=rng.uniform(0, 25),
        curl=rng.uniform(0, 5),
    )
    scene = np.full((side, side, 3), 230, np.uint8)
    points = np.vstack([page.crossings.reshape(-1, 2), page.ink_centres])
    crossings, centres = np.split(camera.lay_page(scene, page.image, points, pose, rng), [49])
    glares = [_random_glare(centres, cell, rng) for _ in range(rng.choice([0, 0, 0, 1, 1, 2]))]
    blur = cell * (0.005 + 0.035 * rng.random() ** 2.5)
    photo = camera.expose(scene, glares, blur, 0.5 + 5 * rng.random() ** 2, rng)
    data = np.frombuffer(camera.as_jpeg(photo, int(rng.integers(45, 96))), np.uint8)
    grey = ink_grey(np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))[..., ::-1])
    # The finder is rarely exact, and now and then it is off by a sixth of a cell.
    miss = cell * (0.07 if rng.random() < 0.12 else 0.018)
    crossings = crossings + rng.normal(0, miss, (49, 2)) + rng.normal(0, miss / 2, 2)
    kept = np.prod([np.ones(36), *(1 - glare.at(centres) for glare in glares)], axis=0)
    crossings = crossings.reshape(7, 7, 2)
    offsets = (centres - cell_centres(crossings).reshape(36, 2)) / cell
    inks = np.column_stack([offsets, page.ink_sizes])
    # Where there is no ink to see, the reader should get the whole cell.
    inks[
        np.isnan(page.ink_sizes) | (page.covered > COVERED_READABLE) | (1 - kept > GLARE_UNREADABLE)
    ] = 0, 0, 1
    return CloseUp(cut_patches(grey, crossings, large=True), 1 - kept, inks.astype(np.float32))


def label_cells(filling: Filling, page: Page, glare: Array) -> Array:
    labels = np.array([EMPTY if digit is None else digit for digit in filling.digits])
    labels[(page.covered > COVERED_READABLE) | (glare > GLARE_READABLE)] = DROPPED
    labels[(page.covered > COVERED_UNREADABLE) | (glare > GLARE_UNREADABLE)] = UNREADABLE
    labels[[i for i, kind in filling.spoiled.items() if kind in spoil.INKED]] = UNREADABLE
    labels[[i for i, text in filling.printed.items() if text.isalpha()]] = UNREADABLE
    return labels


def random_page(filling: Filling, rng: np.random.Generator) -> Page:
    layout = "hand-drawn" if rng.random() < 0.15 else str(rng.choice(list(LAYOUTS)))
    aspect = rng.uniform(0.8, 1.5) if rng.random() < 0.25 else 1.0
    return draw_page(layout, filling, rng, PAGE_CELL_PX, aspect)


def _framed(patches: Array, framer: Network, rng: np.random.Generator) -> Array:
    inks = find_ink(patches, framer) + rng.normal(0, 0.012, (36, 3))
    zooms, turns = np.exp(rng.normal(-0.03, 0.06, 36)), rng.normal(0, 3, 36)
    return np.array(list(map(frame, patches, inks, zooms, turns)))


def draw_cells(
    folder: Path, sheets: int, seed: int, framer: Path | None = None, strokes: bool = True
) -> Cells:
    """Whole cells, or with a `framer`, cells as the reader gets them from that network."""
    rng = np.random.default_rng(seed)
    hand, typefaces = sources.training_hand(folder, rng, strokes), sources.typefaces()
    network = Network(framer) if framer else None
    parts = []
    for _ in range(sheets):
        filling = _random_filling(hand, typefaces[rng.integers(len(typefaces))], rng)
        page = random_page(filling, rng)
        seen = close_up(page, rng)
        labels = label_cells(filling, page, seen.glare)
        patches = _framed(seen.patches, network, rng) if network else halve(seen.patches)
        printed = np.isin(np.arange(36), list(filling.printed))
        parts.append(Cells(patches, labels, printed, seen.inks).only(labels != DROPPED))
    return Cells.joined(parts)
