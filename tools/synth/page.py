"""Draw one sheet, flat and evenly lit, and fill it in."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from PIL import ImageFont

from kq_rules.lines import SIZE, score_line
from kq_vision.arrays import Colour, Floats, Grey, Points
from tools.synth import habits, spoil
from tools.synth.designs import DASHES, WHITE, Design, Line
from tools.synth.glyphs import Hand, Pen, from_text, sign_glyph, write
from tools.synth.layouts import FIELD, LAYOUTS, Box
from tools.synth.strokes import smooth

ORIGIN = np.array([1.6, 2.0])  # cells from the paper's corner to the field's
PAPER_CELLS = np.array([10.2, 10.6])
BAR_POINTS = (0, 1, 1, 1, 1, 2, 2, 3, 3, 5, 5, 6, 7, 10, 10, 20)
_CAPTIONS = ("Pkt.", "Pkt", "Punkte", "P.", "Summe", "Sum", "Zeile", "Spalte", "Diag.", "=", "pts")
_SHADES = [(250, 235, 130), (190, 225, 170), (190, 215, 240), (200, 200, 200), (250, 200, 170)]


def plain_type(text: str) -> Grey:
    return from_text(text, ImageFont.load_default(64))


@dataclass(frozen=True)
class Caption:
    """A word in type in a corner of each bar, and of some cells."""

    text: str
    length: float  # of its longer side, in cells
    corner: tuple[int, int] = (-1, -1)  # -1 for left or top, 1 for right or bottom, 0 for between
    cells: frozenset[int] = frozenset()

    @staticmethod
    def random(rng: np.random.Generator, cells: frozenset[int] = frozenset()) -> "Caption":
        text = str(rng.choice(_CAPTIONS))
        length = min(rng.uniform(0.12, 0.26) * max(0.65 * len(text), 1), 0.85)
        corner = int(rng.choice([-1, -1, 0, 1])), int(rng.choice([-1, -1, 1]))
        return Caption(text, length, corner, cells)


@dataclass(frozen=True)
class Filling:
    """What is on a sheet. Cells are counted 0..35 in reading order."""

    digits: Sequence[int | None]
    hand: Hand
    pen: Pen = field(default_factory=Pen)
    bars_filled: bool = False
    true_points: bool = False  # in the filled bars of rows and columns, in place of random ones
    ghosts: float = 0.0  # opacity of the last game's wiped digits
    spoiled: Mapping[int, str] = field(default_factory=dict)
    printed: Mapping[int, str] = field(default_factory=dict)
    typeface: Callable[[str], Grey] = plain_type
    caption: Caption | None = None
    marks: Mapping[int, str] = field(default_factory=dict)  # each one of `habits.MARKS`
    numbers: Mapping[int, int] = field(default_factory=dict)  # two digits, in place of the digit
    signs: Mapping[int, str] = field(default_factory=dict)  # for a joker, in place of the digit
    back_to_front: frozenset[int] = frozenset()  # cells whose digit is written in mirror image
    lines: Sequence[Line] = ()  # drawn through the cells while adding up
    second_pen: Pen | None = None  # for those lines, the ghosts, and `second_pen_cells`
    second_pen_cells: frozenset[int] = frozenset()
    specks: int = 0  # crumbs of ink that the wiping left
    turned: Mapping[int, float] = field(default_factory=dict)  # degrees anticlockwise, by cell
    ink_shift: tuple[float, float] = (0, 0)  # in cells; the paper has slipped in its sleeve

    def pen_of(self, cell: int) -> Pen:
        return self.second_pen if self.second_pen and cell in self.second_pen_cells else self.pen


@dataclass(frozen=True)
class Page:
    image: Colour  # uint8 [h, w, 3] RGB
    crossings: Points  # [7, 7, 2] as x, y
    ink_centres: Points  # [36, 2] as x, y
    ink_sizes: Floats  # [36], in cells: the longer side of the ink, or NaN where there is none
    covered: Floats  # [36], the share of each cell's ink under a thumb or a die

    def dark(self) -> "Page":
        """As light ink on dark card."""
        return replace(self, image=cv2.convertScaleAbs(~self.image, alpha=0.85, beta=30))


def tint(image: Colour, mask: Grey, colour: Sequence[float], opacity: float = 1.0) -> None:
    """Lay translucent colour on the image, as ink does."""
    x, y, width, height = cv2.boundingRect(mask)
    if not width:
        return
    image, mask = image[y : y + height, x : x + width], mask[y : y + height, x : x + width]
    absorbed = np.linspace(0, opacity, 256)[:, None] * (255 - np.array(colour))
    lookup = np.clip(255 - absorbed, 0, 255).astype(np.uint8)[None]
    passed = cv2.merge([cv2.LUT(mask, lookup[..., channel].copy()) for channel in range(3)])
    image[:] = cv2.multiply(image, passed, scale=1 / 255)


def stamp(mask: Grey, ink: Grey, centre: Points) -> None:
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
        # A ruler-less hand spaces its gridlines unevenly, and none is quite straight.
        unsteady = rng.uniform(0.01, 0.05) if layout == "hand-drawn" else 0.0
        self.gridline_contrast = 1.0
        self.type_height = rng.uniform(0.35, 0.68)
        self.line_shift = rng.normal(0, unsteady, (2, 12))
        self.line_lean = rng.normal(0, unsteady / 4, (2, 12))

    def blank(self) -> Grey:
        return np.zeros(self.image.shape[:2], np.uint8)

    def at(self, x: float, y: float) -> Points:
        column, row = round(x) + 2, round(y) + 2
        dx = self.line_shift[0, column] + self.line_lean[0, column] * (y - 3)
        dy = self.line_shift[1, row] + self.line_lean[1, row] * (x - 3)
        return np.asarray((ORIGIN + np.array([x + dx, y + dy])) * self.unit)

    def outline(self, box: Box) -> Points:
        right, bottom = box.x + box.width, box.y + box.height
        corners = [(box.x, box.y), (right, box.y), (right, bottom), (box.x, bottom)]
        return np.array([self.at(x, y) for x, y in corners])

    def _dashed(self, lines: list[Points], on: float, off: float) -> list[Points]:
        sides = {
            tuple(sorted([tuple(start), tuple(end)]))
            for line in lines
            for start, end in zip(line, np.roll(line, 1, axis=0), strict=True)
        }
        dashes = []
        for start, end in np.array(sorted(sides)):
            length = np.linalg.norm(end - start) / self.cell_px
            shares = ((np.arange(0, length, on + off)[:, None] + [0, on]) / length).clip(0, 1)
            dashes += list(start + shares[..., None] * (end - start))
        return dashes

    def draw_gridlines(
        self, lines: list[Points], width: float, colour: Sequence[float], style: str = "solid"
    ) -> None:
        mask, pixels = self.blank(), width * self.cell_px
        if style in DASHES:
            lines, pixels = self._dashed(lines, *DASHES[style]), min(pixels, 0.03 * self.cell_px)
        elif style == "double":
            apart = 0.025 * self.cell_px
            lines, pixels = [line + way * apart for line in lines for way in (-1, 1)], 1
        fixed = [(line * 16).astype(np.int32) for line in lines]
        cv2.polylines(mask, fixed, True, 255, max(1, round(pixels)), cv2.LINE_AA, 4)
        if tuple(colour) == WHITE:  # left unprinted between tinted cells
            np.maximum(self.image, mask[..., None], out=self.image)
        tint(self.image, mask, colour, min(1.0, pixels) * self.gridline_contrast)

    def draw_squared_paper(self) -> None:
        step = self.unit / self.rng.choice([2, 2, 3, 3, 4, self.rng.uniform(2, 4)])
        start = ORIGIN * self.unit % step if self.rng.random() < 0.6 else self.rng.random(2) * step
        height, width = self.image.shape[:2]
        lines = [np.array([[x, 0], [x, height]]) for x in np.arange(start[0], width, step[0])]
        lines += [np.array([[0, y], [width, y]]) for y in np.arange(start[1], height, step[1])]
        self.draw_gridlines(lines, 0.012, np.array([185, 195, 210]) + self.rng.uniform(-15, 30))

    def draw_partial_grid(self, gridlines: str) -> None:
        """Draw only the "inner" lines of the grid, or only those between its "rows"."""
        sides: Counter[Line] = Counter()
        for box in FIELD + LAYOUTS[self.layout]:
            right, bottom = box.x + box.width, box.y + box.height
            sides.update((box.x, y, right, y) for y in (box.y, bottom))
            sides.update((x, box.y, x, bottom) for x in (box.x, right))
        if gridlines == "inner":
            lines = [side for side, boxes in sides.items() if boxes > 1]
        else:
            framed = self.rng.random() < 0.6
            lines = [s for s in sides if s[1] == s[3] or (framed and not 0 < s[0] < SIZE)]
        grey = self.rng.uniform(0, 130)
        width = self.rng.uniform(0.012, 0.04)
        self.draw_gridlines([self.ends(line) for line in lines], width, (grey,) * 3)

    def draw_plain(self, pen: Pen) -> None:
        rng, around = self.rng, LAYOUTS[self.layout]
        outlines = [self.outline(box) for box in FIELD + around]
        if self.layout == "hand-drawn":
            if rng.random() < 0.5:
                self.draw_squared_paper()
            colour = pen.colour if rng.random() < 0.6 else (60, 60, 70)
            self.draw_gridlines(outlines, rng.uniform(0.018, 0.045), colour)
            return
        if self.layout != "plain" and rng.random() < 0.65:
            shade = _SHADES[rng.integers(len(_SHADES))]
            inside = [cell for cell in outlines[:36] if rng.random() < 0.03]
            for outline in outlines[36:] + inside:
                cv2.fillConvexPoly(self.image, outline.astype(np.int32), shade)
        grey = rng.uniform(110, 185) if rng.random() < 0.35 else rng.uniform(0, 70)
        self.draw_gridlines(outlines, rng.uniform(0.01, 0.04 if grey < 100 else 0.025), (grey,) * 3)
        if self.layout != "plain" and rng.random() < 0.6:
            size = 3 if rng.random() < 0.2 else 6
            places = range(0, 6, size)
            blocks = [self.outline(Box(x, y, "field", size, size)) for x in places for y in places]
            self.draw_gridlines(blocks, rng.uniform(0.03, 0.08), (20, 20, 20))

    def ends(self, line: Line) -> Points:
        return np.array([self.at(*line[:2]), self.at(*line[2:])])

    def draw_design(self, design: Design) -> None:
        around = LAYOUTS[self.layout]
        bars = [box for box in around if box.role == "bar"]
        taken = {(box.x + step, box.y) for box in around for step in range(int(box.width))}
        surround = [
            box
            for box in design.surround
            if not any((box.x + step, box.y) in taken for step in range(int(box.width)))
        ]
        cv2.rectangle(self.image, (0, 0), self.image.shape[1::-1], design.paper, -1)
        tinted = [(FIELD[cell], colour) for cell, colour in design.tints.items()]
        for box, colour in tinted + [(bar, design.bar_tint) for bar in bars if design.bar_tint]:
            cv2.fillConvexPoly(self.image, self.outline(box).round().astype(np.int32), colour)
        if design.gridded:
            page = [Box(x, y, "heading") for x in range(-2, 9) for y in range(-2, 9)]
            self.draw_gridlines(
                [self.outline(box) for box in page], 0.012, (self.rng.uniform(60, 190),) * 3
            )
        outlines = [self.outline(box) for box in FIELD + around + surround]
        self.draw_gridlines(
            outlines, design.gridline_width, design.gridline_colour, design.gridline_style
        )
        if design.border:
            self.draw_gridlines(
                [self.outline(Box(0, 0, "field", 6, 6))], design.border, design.gridline_colour
            )
        if design.lines:
            grey, style = self.rng.uniform(0, 170), self.rng.choice(["solid"] * 6 + [*DASHES])
            lines = [self.ends(line) for line in design.lines]
            self.draw_gridlines(lines, self.rng.uniform(0.01, 0.035), (grey,) * 3, style)
        self._print_labels(design, bars, surround)

    def _print_labels(self, design: Design, bars: list[Box], surround: list[Box]) -> None:
        mask, small = self.blank(), self.rng.uniform(0.1, 0.19)
        corner = np.array([0.06, self.rng.choice([0.07 + small, 0.93])])
        names = [f"{'ABCDEF'[int(box.x)]}{box.y + 1}" for box in FIELD]
        texts = names if design.cell_label == "name" else [design.cell_label] * 36
        labels = [(box, text, corner, small) for box, text in zip(FIELD, texts, strict=True)]
        labels += [(box, design.bar_label, corner, small * 1.3) for box in bars]
        labels += [(box, box.text, np.array([0.1, 0.65]), 0.3) for box in surround]
        for box, text, place, height in labels:
            if text:
                start = (self.outline(box)[0] + place * self.unit).astype(int).tolist()
                cv2.putText(mask, text, start, 0, height * self.cell_px / 22, 255, 1, cv2.LINE_AA)
        tint(self.image, mask, (self.rng.uniform(10, 110),) * 3)

    def set_type(self, filling: Filling) -> Grey:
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
        if filling.caption:
            self.set_caption(mask, filling.caption, filling.typeface(filling.caption.text))
        return mask

    def set_caption(self, mask: Grey, caption: Caption, glyph: Grey) -> None:
        pen = Pen(height=caption.length, width=0, scatter=0.003)
        ink = write(glyph, pen, self.cell_px, self.rng)
        room = 0.88 * self.unit - cv2.boundingRect(ink)[2:]
        bars = [box for box in LAYOUTS[self.layout] if box.role == "bar"]
        for box in bars + [FIELD[cell] for cell in sorted(caption.cells)]:
            stamp(mask, ink, self.outline(box).mean(axis=0) + room / 2 * caption.corner)

    def draw_ghosts(self, filling: Filling) -> None:
        mask, pen = self.blank(), filling.second_pen or filling.pen
        for box in FIELD:
            if self.rng.random() < 0.6:
                glyph = filling.hand(int(self.rng.integers(10)))
                ink = write(glyph, pen, self.cell_px, self.rng)
                stamp(mask, ink, self.outline(box).mean(axis=0))
        smeared = cv2.GaussianBlur(mask, (0, 0), self.cell_px * self.rng.uniform(0.005, 0.03))
        tint(self.image, smeared, pen.colour, filling.ghosts)

    def cell_ink(self, filling: Filling, index: int) -> Grey | None:
        digit, kind, rng = filling.digits[index], filling.spoiled.get(index), self.rng
        if digit is None:
            return None
        if index in filling.printed:
            pen = Pen(height=self.type_height, width=0, scatter=0.012)
            return write(filling.typeface(filling.printed[index]), pen, self.cell_px, rng)
        if kind is not None and kind in spoil.INKED:
            return spoil.spoiled_ink(kind, digit, filling.hand, filling.pen, self.cell_px, rng)
        pen = filling.pen_of(index)
        if index in filling.numbers:
            return habits.number(filling.numbers[index], filling.hand, pen, self.cell_px, rng)
        if index in filling.signs:
            return write(sign_glyph(filling.signs[index], rng), pen, self.cell_px, rng)
        if index in filling.back_to_front:
            return write(cv2.flip(filling.hand(digit), 1), pen, self.cell_px, rng)
        if filling.marks.get(index) == "rewritten":
            return habits.rewritten(digit, filling.hand, pen, self.cell_px, rng)
        if filling.marks.get(index) in ("ring", "box"):
            pen = replace(pen, height=min(pen.height, rng.uniform(0.45, 0.75)))
        ink = write(filling.hand(digit), pen, self.cell_px, rng)
        if index in filling.turned:
            turn = cv2.getRotationMatrix2D((self.cell_px,) * 2, filling.turned[index], 1)
            ink = cv2.warpAffine(ink, turn, ink.shape)
        if filling.pen.wobble and rng.random() < 0.02:  # gone over twice, yet the same digit
            again = np.roll(ink, rng.integers(-2, 3, 2) * self.cell_px // 50, axis=(0, 1))
            ink = np.maximum(ink, again)
        return ink

    def points_for(self, bar: Box, filling: Filling) -> int:
        cells = zip(FIELD, filling.digits, strict=True)
        line = [digit for cell, digit in cells if cell.x == bar.x or cell.y == bar.y]
        if filling.true_points and len(line) == SIZE:
            return score_line(line).points
        return int(self.rng.choice(BAR_POINTS))

    def write_points(self, mask: Grey, filling: Filling) -> None:
        pen = replace(filling.pen, scatter=0.03)
        for box in LAYOUTS[self.layout]:
            if box.role == "bar":
                tens, ones = divmod(self.points_for(box, filling), 10)
                ink = (
                    spoil.two_digits((tens, ones), filling.hand, pen, self.cell_px, self.rng)
                    if tens
                    else write(filling.hand(ones), pen, self.cell_px, self.rng)
                )
                stamp(mask, ink, self.outline(box).mean(axis=0) + self.unit * filling.ink_shift)

    def draw_lines(self, mask: Grey, lines: Sequence[Line], pen: Pen) -> None:
        """Freehand, so each strays and bows a little."""
        unsteady = self.cell_px * self.rng.uniform(0, 0.09)
        ways = [np.linspace(*self.ends(line), 4) for line in lines]
        strokes = [smooth(way + self.rng.normal(0, unsteady, way.shape)) for way in ways]
        habits.draw_strokes(mask, strokes, pen.width * self.cell_px * self.rng.uniform(0.5, 1.1))

    def strew_specks(self, mask: Grey, count: int, pen: Pen) -> None:
        starts = (ORIGIN + 6 * self.rng.random((count, 1, 2))) * self.unit
        crumbs = starts + self.rng.normal(0, 0.03 * self.cell_px, (count, 2, 2))
        habits.draw_strokes(mask, list(crumbs), 0.6 * pen.width * self.cell_px)

    def lay_ink(self, mask: Grey, pen: Pen) -> None:
        fine = self.cell_px / self.rng.uniform(15, 45)
        for size, strength in ((fine, pen.grain), (self.cell_px / 4, 0.3 * self.rng.random())):
            shape = (int(mask.shape[0] / size), int(mask.shape[1] / size))
            cover = 255 * (1 - strength * 2 * self.rng.random(shape, np.float32) ** 2)
            cover = cv2.resize(cover.clip(0).astype(np.uint8), mask.shape[::-1])
            mask = cv2.multiply(mask, cover, scale=1 / 255)
        tint(self.image, mask, pen.colour, pen.opacity)


def draw_page(  # noqa: C901
    layout: str,
    filling: Filling,
    rng: np.random.Generator,
    cell_px: int = 80,
    aspect: float = 1.0,
    gridline_contrast: float = 1.0,
    design: Design | None = None,
    gridlines: str = "all",
) -> Page:
    """`aspect` is a cell's width over its height. With no `design`, the sheet is a plain one."""
    draft = _Draft(layout, cell_px, aspect, rng)
    draft.gridline_contrast = gridline_contrast
    if gridlines != "all":
        draft.draw_partial_grid(gridlines)
    elif design:
        draft.draw_design(design)
    else:
        draft.draw_plain(filling.pen)
    type_mask = draft.set_type(filling)
    if filling.ghosts:
        draft.draw_ghosts(filling)
    mask, second_mask = draft.blank(), draft.blank()
    centres = np.array([draft.outline(box).mean(axis=0) for box in FIELD])
    centres += draft.unit * filling.ink_shift
    ink_points, inked = [], []
    for index, centre in enumerate(centres):
        ink = draft.cell_ink(filling, index)
        if ink is not None:
            pen, mark = filling.pen_of(index), filling.marks.get(index, "")
            if pen.roam and index not in filling.printed:
                room = (draft.unit - pen.height * cell_px * np.array([0.8, 1])).clip(0) / 2
                centre = centre + pen.roam * room * rng.uniform(-1, 1, 2)
            whole = habits.marked(mark, ink, pen, cell_px, rng) if mark in habits.AROUND else ink
            written = mask if pen is filling.pen else second_mask
            stamp(type_mask if index in filling.printed else written, whole, centre)
        found = None if ink is None else cv2.findNonZero((ink > 60).astype(np.uint8))
        spots = rng.normal(cell_px, cell_px / 7, (20, 2)) if found is None else found.reshape(-1, 2)
        inked.append(found is not None)
        ink_points.append((spots + centre - cell_px).astype(int))
    if filling.bars_filled:
        draft.write_points(mask, filling)
    tint(draft.image, type_mask, (20, 20, 20), rng.uniform(0.75, 1))
    last_pen, last_mask = (
        (filling.second_pen, second_mask) if filling.second_pen else (filling.pen, mask)
    )
    if filling.lines:
        draft.draw_lines(last_mask, filling.lines, last_pen)
    if filling.specks:
        draft.strew_specks(last_mask, filling.specks, last_pen)
    draft.lay_ink(mask, filling.pen)
    if filling.second_pen:
        draft.lay_ink(second_mask, filling.second_pen)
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
