"""Draw one sheet, flat and evenly lit, and fill it in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from PIL import ImageFont

from kq_vision.imaging.patches import Array
from tools.synth import spoil
from tools.synth.glyphs import Hand, Pen, from_text, write
from tools.synth.layouts import FIELD, LAYOUTS, Box

ORIGIN = np.array([1.6, 2.0])  # cells from the paper's corner to the field's
PAPER_CELLS = np.array([10.2, 10.6])
BAR_POINTS = (0, 1, 1, 1, 1, 2, 2, 3, 3, 5, 5, 6, 7, 10, 10, 20)
_SHADES = [(250, 235, 130), (190, 225, 170), (190, 215, 240), (200, 200, 200), (250, 200, 170)]


def plain_type(text: str) -> Array:
    return from_text(text, ImageFont.load_default(64))


@dataclass(frozen=True)
class Filling:
    """What is on a sheet. Cells are counted 0..35 in reading order."""

    digits: Sequence[int | None]
    hand: Hand
    pen: Pen = field(default_factory=Pen)
    bars_filled: bool = False
    ghosts: float = 0.0  # opacity of the last game's wiped digits
    spoiled: Mapping[int, str] = field(default_factory=dict)
    printed: Mapping[int, str] = field(default_factory=dict)
    typeface: Callable[[str], Array] = plain_type


@dataclass(frozen=True)
class Page:
    image: Array  # uint8 [h, w, 3] RGB
    crossings: Array  # [7, 7, 2] as x, y
    ink_centres: Array  # [36, 2] as x, y
    ink_sizes: Array  # [36], in cells: the longer side of the ink, or NaN where there is none
    covered: Array  # [36], the share of each cell's ink under a thumb or a die


def tint(image: Array, mask: Array, colour: Sequence[float], opacity: float = 1.0) -> None:
    """Lay translucent colour on the image, as ink does."""
    absorbed = np.linspace(0, opacity, 256)[:, None] * (255 - np.array(colour))
    table = np.clip(255 - absorbed, 0, 255).astype(np.uint8)[None]
    cv2.multiply(image, cv2.LUT(cv2.merge([mask] * 3), table), image, 1 / 255)


def stamp(mask: Array, ink: Array, centre: Array) -> None:
    x, y = (centre - len(ink) / 2).astype(int)
    ink = ink[max(-y, 0) :, max(-x, 0) :]
    target = mask[max(y, 0) :, max(x, 0) :][: ink.shape[0], : ink.shape[1]]
    np.maximum(target, ink[: target.shape[0], : target.shape[1]], out=target)


class _Draft:
    def __init__(self, layout: str, cell_px: int, aspect: float, rng: np.random.Generator) -> None:
        self.rng, self.layout, self.cell_px = rng, layout, cell_px
        self.unit = np.array([cell_px * aspect, cell_px])
        width, height = (PAPER_CELLS * self.unit).astype(int)
        self.image = np.empty((height, width, 3), np.uint8)
        cv2.rectangle(self.image, (0, 0), (width, height), rng.uniform(240, 252, 3).tolist(), -1)
        # A ruler-less hand spaces its rules unevenly, and none is quite straight.
        unsteady = rng.uniform(0.01, 0.05) if layout == "hand-drawn" else 0.0
        self.rule_contrast = 1.0
        self.type_height = rng.uniform(0.35, 0.68)
        self.rule_shift = rng.normal(0, unsteady, (2, 12))
        self.rule_lean = rng.normal(0, unsteady / 4, (2, 12))

    def blank(self) -> Array:
        return np.zeros(self.image.shape[:2], np.uint8)

    def at(self, x: float, y: float) -> Array:
        column, row = round(x) + 2, round(y) + 2
        dx = self.rule_shift[0, column] + self.rule_lean[0, column] * (y - 3)
        dy = self.rule_shift[1, row] + self.rule_lean[1, row] * (x - 3)
        return np.asarray((ORIGIN + np.array([x + dx, y + dy])) * self.unit)

    def outline(self, box: Box) -> Array:
        right, bottom = box.x + box.width, box.y + box.height
        corners = [(box.x, box.y), (right, box.y), (right, bottom), (box.x, bottom)]
        return np.array([self.at(x, y) for x, y in corners])

    def rule(self, lines: list[Array], width: float, colour: Sequence[float]) -> None:
        mask, pixels = self.blank(), width * self.cell_px
        fixed = [(line * 16).astype(np.int32) for line in lines]
        cv2.polylines(mask, fixed, True, 255, max(1, round(pixels)), cv2.LINE_AA, 4)
        tint(self.image, mask, colour, min(1.0, pixels) * self.rule_contrast)

    def draw_squared_paper(self) -> None:
        step = self.unit / self.rng.choice([2, 2, 3, 3, 4, self.rng.uniform(2, 4)])
        start = ORIGIN * self.unit % step if self.rng.random() < 0.6 else self.rng.random(2) * step
        height, width = self.image.shape[:2]
        lines = [np.array([[x, 0], [x, height]]) for x in np.arange(start[0], width, step[0])]
        lines += [np.array([[0, y], [width, y]]) for y in np.arange(start[1], height, step[1])]
        self.rule(lines, 0.012, np.array([185, 195, 210]) + self.rng.uniform(-15, 30))

    def draw_table(self, pen: Pen) -> None:
        rng, around = self.rng, LAYOUTS[self.layout]
        outlines = [self.outline(box) for box in FIELD + around]
        if self.layout == "hand-drawn":
            if rng.random() < 0.5:
                self.draw_squared_paper()
            colour = pen.colour if rng.random() < 0.6 else (60, 60, 70)
            self.rule(outlines, rng.uniform(0.018, 0.045), colour)
            return
        if self.layout != "plain" and rng.random() < 0.65:
            shade = _SHADES[rng.integers(len(_SHADES))]
            inside = [cell for cell in outlines[:36] if rng.random() < 0.03]
            for outline in outlines[36:] + inside:
                cv2.fillConvexPoly(self.image, outline.astype(np.int32), shade)
        grey = rng.uniform(110, 185) if rng.random() < 0.35 else rng.uniform(0, 70)
        self.rule(outlines, rng.uniform(0.01, 0.04 if grey < 100 else 0.025), (grey,) * 3)
        if self.layout != "plain" and rng.random() < 0.6:
            size = 3 if rng.random() < 0.2 else 6
            places = range(0, 6, size)
            blocks = [self.outline(Box(x, y, "field", size, size)) for x in places for y in places]
            self.rule(blocks, rng.uniform(0.03, 0.08), (20, 20, 20))

    def set_type(self, filling: Filling) -> Array:
        mask = self.blank()
        texts = [(box, box.text) for box in LAYOUTS[self.layout] if box.text]
        for box, text in texts:
            pen = Pen(height=self.type_height * box.width, width=0, scatter=0.012)
            ink = write(filling.typeface(text), pen, self.cell_px, self.rng)
            stamp(mask, ink, self.outline(box).mean(axis=0))
        for text, x, y, size in [
            ("Kreuz & Quer", 0, -1.3, 70),
            ("Zwilling 1  Drilling 3", 0, 8.4, 130),
        ]:
            if self.rng.random() < 0.7:
                start = self.at(x, y).astype(int).tolist()
                cv2.putText(mask, text, start, 0, self.cell_px / size, 255, 1, cv2.LINE_AA)
        return mask

    def draw_ghosts(self, filling: Filling) -> None:
        mask = self.blank()
        for box in FIELD:
            if self.rng.random() < 0.6:
                glyph = filling.hand(int(self.rng.integers(10)))
                ink = write(glyph, filling.pen, self.cell_px, self.rng)
                stamp(mask, ink, self.outline(box).mean(axis=0))
        smeared = cv2.GaussianBlur(mask, (0, 0), self.cell_px * self.rng.uniform(0.005, 0.03))
        tint(self.image, smeared, filling.pen.colour, filling.ghosts)

    def cell_ink(self, filling: Filling, index: int) -> Array | None:
        digit, kind, rng = filling.digits[index], filling.spoiled.get(index), self.rng
        if digit is None:
            return None
        if index in filling.printed:
            pen = Pen(height=self.type_height, width=0, scatter=0.012)
            return write(filling.typeface(filling.printed[index]), pen, self.cell_px, rng)
        if kind is not None and kind in spoil.INKED:
            return spoil.spoiled_ink(kind, digit, filling.hand, filling.pen, self.cell_px, rng)
        ink = write(filling.hand(digit), filling.pen, self.cell_px, rng)
        if filling.pen.wobble and rng.random() < 0.02:  # gone over twice, yet the same digit
            again = np.roll(ink, rng.integers(-2, 3, 2) * self.cell_px // 50, axis=(0, 1))
            ink = np.maximum(ink, again)
        return ink

    def write_points(self, mask: Array, filling: Filling) -> None:
        pen = replace(filling.pen, scatter=0.03)
        for box in LAYOUTS[self.layout]:
            if box.role == "bar":
                tens, ones = divmod(int(self.rng.choice(BAR_POINTS)), 10)
                ink = (
                    spoil.two_digits((tens, ones), filling.hand, pen, self.cell_px, self.rng)
                    if tens
                    else write(filling.hand(ones), pen, self.cell_px, self.rng)
                )
                stamp(mask, ink, self.outline(box).mean(axis=0))

    def lay_ink(self, mask: Array, pen: Pen) -> None:
        fine = self.cell_px / self.rng.uniform(15, 45)
        for size, strength in ((fine, pen.grain), (self.cell_px / 4, 0.3 * self.rng.random())):
            shape = (int(mask.shape[0] / size), int(mask.shape[1] / size))
            cover = 255 * (1 - strength * 2 * self.rng.random(shape, np.float32) ** 2)
            cover = cv2.resize(cover.clip(0).astype(np.uint8), mask.shape[::-1])
            mask = cv2.multiply(mask, cover, scale=1 / 255)
        tint(self.image, mask, pen.colour, pen.opacity)


def draw_page(
    layout: str,
    filling: Filling,
    rng: np.random.Generator,
    cell_px: int = 80,
    aspect: float = 1.0,
    rule_contrast: float = 1.0,
) -> Page:
    """`aspect` is a cell's width over its height."""
    draft = _Draft(layout, cell_px, aspect, rng)
    draft.rule_contrast = rule_contrast
    draft.draw_table(filling.pen)
    type_mask = draft.set_type(filling)
    if filling.ghosts:
        draft.draw_ghosts(filling)
    mask = draft.blank()
    centres = np.array([draft.outline(box).mean(axis=0) for box in FIELD])
    ink_points, inked = [], []
    for index, centre in enumerate(centres):
        ink = draft.cell_ink(filling, index)
        if ink is not None:
            stamp(type_mask if index in filling.printed else mask, ink, centre)
        found = None if ink is None else cv2.findNonZero((ink > 60).astype(np.uint8))
        spots = rng.normal(cell_px, cell_px / 7, (20, 2)) if found is None else found.reshape(-1, 2)
        inked.append(found is not None)
        ink_points.append((spots + centre - cell_px).astype(int))
    if filling.bars_filled:
        draft.write_points(mask, filling)
    tint(draft.image, type_mask, (20, 20, 20), rng.uniform(0.75, 1))
    draft.lay_ink(mask, filling.pen)
    hidden = draft.blank()
    for index, kind in filling.spoiled.items():
        if kind in spoil.COVERS:
            hidden |= spoil.lay_cover(kind, draft.image, centres[index], cell_px, rng)
    return Page(
        image=draft.image,
        crossings=np.array([[draft.at(x, y) for x in range(7)] for y in range(7)]),
        ink_centres=np.array([(p.min(axis=0) + p.max(axis=0)) / 2 for p in ink_points]),
        ink_sizes=np.where(
            inked, [(np.ptp(p, axis=0) / draft.unit).max() for p in ink_points], np.nan
        ),
        covered=np.array([hidden[p[:, 1], p[:, 0]].mean() / 255 for p in ink_points]),
    )
