"""What years of use do to a sheet and its photo: stains, a sleeve, a shaken phone, a scanner app.

Each effect is drawn at random from mild to strong. Sizes are given in cells, so that the same
function serves both whole photos and the close-ups that the reader is trained on.
"""

from dataclasses import replace

import cv2
import numpy as np

from kq_vision.arrays import Colour, Floats, Grey, Points
from kq_vision.photos.patches import cell_size
from tools.synth.ink import draw_polylines, draw_strokes, tint
from tools.synth.page import Page
from tools.synth.strokes import smooth

_DRINK_COLOURS = ((150, 100, 40), (190, 150, 70), (150, 40, 70), (170, 160, 120))
_MARKER_COLOURS = ((30, 30, 35), (30, 70, 170), (200, 40, 40), (30, 130, 70))


def _arc(centre: Points, radius: float, start: float, length: float) -> Points:
    """Give points [40, 2] along a circle. `start` and `length` are angles in radians."""
    angles = start + np.linspace(0, length, 40)
    return np.asarray(centre + radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def _draw_wiping_marks(mask: Grey, centre: Points, cell: float, rng: np.random.Generator) -> None:
    """Draw the parallel arcs that a dirty cloth leaves."""
    radius = cell * rng.uniform(0.4, 2.5)
    start = rng.uniform(0, 2 * np.pi)
    length = rng.uniform(0.5, 2.5)
    for _ in range(rng.integers(1, 6)):
        radius += cell * rng.uniform(0.03, 0.14)
        arc = _arc(centre, radius, start + rng.normal(0, 0.15), length * rng.uniform(0.6, 1))
        draw_strokes(mask, [arc], cell * rng.uniform(0.015, 0.12))


def _draw_spill(mask: Grey, centre: Points, cell: float, rng: np.random.Generator) -> None:
    """Draw the ring that a glass leaves, or a dried drop with its darker rim."""
    if rng.random() < 0.4:
        ring = _arc(centre, cell * rng.uniform(1.2, 2.4), rng.uniform(0, 7), rng.uniform(4, 6.4))
        draw_strokes(mask, [ring], cell * rng.uniform(0.04, 0.2))
        return
    corners = _arc(np.zeros(2), cell * rng.uniform(0.1, 1.1), 0, 2 * np.pi)[:-1:4]
    corners = centre + corners * rng.uniform(0.65, 1.3, (len(corners), 1))
    rim = smooth(np.vstack([corners, corners[0]]))
    cv2.fillPoly(mask, [rim.astype(np.int32)], int(rng.integers(100, 230)))
    draw_strokes(mask, [rim], cell * rng.uniform(0.01, 0.05))


def stained(page: Page, ink_darkness: float, rng: np.random.Generator) -> Page:
    """Add wiping marks, spilt drinks or both to a page.

    `ink_darkness` runs from 0 to 1. The stains stay paler than that, so the digits stay legible.
    """
    image = page.image.copy()
    cell = cell_size(page.crossings)
    spill_share = rng.choice([0, 0.3, 1])
    for _ in range(rng.integers(3, 9)):
        is_spill = rng.random() < spill_share
        mask = np.zeros(image.shape[:2], np.uint8)
        for _ in range(rng.integers(1, 3 if is_spill else 6)):
            centre = rng.uniform(page.crossings[0, 0] - cell, page.crossings[-1, -1] + cell)
            (_draw_spill if is_spill else _draw_wiping_marks)(mask, centre, cell, rng)
        mask = cv2.GaussianBlur(mask, (0, 0), cell * rng.uniform(0.005, 0.03))
        colours = _DRINK_COLOURS if is_spill else _MARKER_COLOURS
        opacity = ink_darkness * rng.uniform(0.12, 0.75 if is_spill else 0.48)
        tint(image, mask, colours[rng.integers(len(colours))], opacity)
    return replace(page, image=image)


def sleeve_glints(
    shape: tuple[int, ...], centres: Points, cell: float, rng: np.random.Generator
) -> Floats:
    """Draw the thin, bright reflections on the creases of a plastic sleeve.

    `shape` is the photo's height and width, and the glints pass near some of the `centres` [n, 2].
    The result [height, width] is the share of contrast that each pixel loses.
    """
    glints = np.zeros(shape, np.uint8)
    for _ in range(rng.integers(3, 14)):
        middle = centres[rng.integers(len(centres))] + rng.normal(0, 0.4 * cell, 2)
        reach = rng.normal(0, 1.1 * cell, 2)
        crease = np.linspace(middle - reach, middle + reach, 4) + rng.normal(0, 0.17 * cell, (4, 2))
        width = max(1, round(cell * rng.triangular(0.02, 0.06, 0.2)))
        brightness = min(int(rng.integers(140, 330)), 255)
        draw_polylines(glints, [smooth(crease)], width, level=brightness)
    softened = cv2.GaussianBlur(glints, (0, 0), cell * rng.uniform(0.008, 0.04))
    haze = rng.uniform(0, 0.25) * rng.random()  # the plastic itself is a little milky
    return np.asarray(np.maximum(softened / np.float32(255), np.float32(haze)))


def washed_out(pixels: Colour, lost: Floats) -> Colour:
    """Whiten each pixel by the share of contrast that it has `lost`, given as [height, width]."""
    return np.asarray(pixels + lost[..., None] * ~pixels, np.uint8)


def shaken(pixels: Colour, digit_px: float, rng: np.random.Generator) -> Colour:
    """Blur a photo along the path of a phone that moved while it was taken.

    The phone lingers here and there on its path, which shows each stroke twice or more.
    The path is up to a third as long as a digit is high, which is `digit_px`.
    """
    length = digit_px * rng.uniform(0.1, 0.36)
    angle = rng.uniform(0, 2 * np.pi)
    end = length / 2 * np.array([np.cos(angle), np.sin(angle)])
    path = smooth(np.linspace(-end, end, 5) + rng.normal(0, 0.1 * length * rng.random(), (5, 2)))
    times = np.full(len(path), 1 / len(path))
    if rng.random() < 0.65:
        stops = [0, -1, rng.integers(len(path))][: rng.choice([2, 2, 3])]
        times *= rng.uniform(0, 0.7)
        times[stops] += rng.uniform(0.25, 0.6, len(stops))
    path -= np.average(path, axis=0, weights=times)
    reach = int(abs(path).max()) + 1
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    x, y = (path + reach).round().astype(int).T
    np.add.at(kernel, (y, x), times / times.sum())
    return np.asarray(cv2.filter2D(pixels, -1, kernel))


def _hollowed(ink: Floats, rim_px: float) -> Floats:
    """Keep only the rim of each stroke. `ink` [height, width] runs from 0 to 1."""
    doubled = cv2.resize(ink, None, fx=2, fy=2)  # a rim may be thinner than a pixel
    depth = cv2.distanceTransform((doubled > 0.5).astype(np.uint8), cv2.DIST_L2, 3) / 2
    rim = doubled * (1 + 2 * (rim_px - depth)).clip(0, 1)
    return np.asarray(cv2.resize(rim, ink.shape[::-1], interpolation=cv2.INTER_AREA))


def through_scanner_app(
    pixels: Colour, stroke_px: float, ink_darkness: float, rng: np.random.Generator
) -> Colour:
    """Whiten the paper and blacken the ink, as the document filter of a scanner app does.

    Such a filter compares each pixel with its surroundings, so the middle of a broad stroke can
    pass for paper, and the stroke turns hollow. `stroke_px` is the width of the pen's strokes,
    and `ink_darkness` runs from 0 to 1.
    """
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    is_hollow = rng.random() < 0.45
    reach = max(stroke_px * np.exp(rng.uniform(0.5 if is_hollow else -0.7, 1.5)), 2)
    darkness = 1 - grey / (cv2.blur(grey, (2 * round(reach) + 1,) * 2) + 1)
    threshold = ink_darkness * rng.uniform(0.05, 0.22)
    softness = threshold * rng.choice([0.05, rng.uniform(0.3, 1.5)])
    ink = (0.5 + (darkness - threshold) / softness).clip(0, 1).astype(np.float32)
    if is_hollow:
        ink = _hollowed(ink, max(stroke_px * rng.uniform(0.12, 0.35), 0.9))
    if rng.random() < 0.2:  # the filter for colour documents
        return washed_out(pixels, 1 - ink)
    return np.asarray(cv2.cvtColor((255 * (1 - ink)).astype(np.uint8), cv2.COLOR_GRAY2RGB))
