"""Ways of handling a sheet or its photo, such as curling, piling, cropping and joining."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from kq_vision.arrays import Points
from kq_vision.photos.patches import cell_size
from tools.synth import camera
from tools.synth.camera import Shot
from tools.synth.page import Page
from tools.synth.wear import washed_out

CROPPED_PX = 900
# The arrangements of a collage: for each of its photos the column, the row and the size, in tiles.
COLLAGES = (
    [(0, 0, 1), (1, 0, 1), (0, 1, 1), (1, 1, 1)],
    [(0, 0, 2), (2, 0, 2), (0, 2, 2), (2, 2, 2)],
    [(0, 0, 3), (3, 0, 1), (3, 1, 1), (3, 2, 1)],
)


def _field(shot: Shot) -> tuple[Points, float]:
    """Give the first field's centre, and half its side, in pixels."""
    corners = shot.corners[0]
    return corners.mean(axis=0), float(np.sqrt(cv2.contourArea(corners.astype("f"))) / 2)


def _warped(shot: Shot, shift: Callable[[Points], Points]) -> Shot:
    """Distort a photo. Each pixel is fetched from its own position plus `shift(position)`."""
    height, width = shot.pixels.shape[:2]
    positions = np.dstack(np.meshgrid(np.arange(width), np.arange(height)))
    x, y = cv2.split((positions + shift(positions)).astype(np.float32))
    pixels = cv2.remap(shot.pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    corners = shot.corners[0]
    moved = corners
    for _ in range(60):  # the shift has no exact inverse, so close in on where the corners went
        moved = (moved + corners - shift(moved)) / 2
    return Shot(pixels, [moved])


def curled(shot: Shot, rng: np.random.Generator) -> Shot:
    """Curl the sheet about a random axis, so that lines bow and cells narrow towards the edges."""
    centre, half = _field(shot)
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)]) + rng.normal(0, 0.1)
    across, along = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    crest = rng.normal(0, 0.4)
    narrowing = rng.uniform(0, 0.05)
    bow = rng.choice([-1, 1]) * rng.uniform(0.07, 0.22) * along + rng.normal(0, 0.03) * across

    def shift(positions: Points) -> Points:
        from_crest = ((positions - centre) @ across / half - crest).clip(-2.2, 2.2)[..., None]
        return np.asarray(half * (bow * (from_crest**2 - 0.5) + narrowing * across * from_crest**3))

    return _warped(shot, shift)


def through_wide_lens(shot: Shot, rng: np.random.Generator) -> Shot:
    """Bulge the photo, as a wide-angle lens does."""
    middle = np.array(shot.pixels.shape[1::-1]) / 2
    strength = rng.uniform(0.2, 0.7)

    def shift(positions: Points) -> Points:
        squared = ((positions - middle) ** 2).sum(axis=-1, keepdims=True) / (middle @ middle)
        return np.asarray(strength * squared * (positions - middle))

    return _warped(shot, shift)


def cropped(shot: Shot, rng: np.random.Generator) -> Shot:
    """Straighten the field and cut it out close to its border, as a scanner app does."""
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    corners = square * CROPPED_PX + rng.normal(0, 0.04 * CROPPED_PX / 6, (4, 2))
    corners = np.roll(corners, rng.choice([0, 0, 0, 1, 2]), axis=0)
    matrix = cv2.getPerspectiveTransform(shot.corners[0].astype("f"), corners.astype("f"))
    return Shot(cv2.warpPerspective(shot.pixels, matrix, (CROPPED_PX, CROPPED_PX)), [corners])


def on_a_pile(page: Page, below: Page, rng: np.random.Generator) -> Page:
    """Lay a page on another, so that a row or column of the page `below` shows beside its field.

    The upper page is cut off just above or left of its field.
    """
    axis = int(rng.integers(2))
    cell = cell_size(page.crossings)
    edge = int(page.crossings[..., axis].min() - cell * rng.uniform(0.03, 0.4))
    shift = rng.normal(0, 0.15 * cell, 2)
    shift[axis] = edge - below.crossings[1, 1, axis] + cell * rng.uniform(-0.1, 0.1)
    matrix = cv2.getRotationMatrix2D(below.crossings[3, 3].tolist(), rng.normal(0, 1), 1)
    matrix[:, 2] += shift
    size = page.image.shape[1::-1]
    lower = cv2.warpAffine(below.image, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    image = page.image.copy()
    strip = np.s_[:edge] if axis else np.s_[:, :edge]
    image[strip] = lower[strip] * rng.uniform(0.85, 1)
    return replace(page, image=image)


def collage(shots: Sequence[Shot], rng: np.random.Generator) -> Shot:
    """Join four photos of one size, two by two or as a large one beside three small ones."""
    tiles = COLLAGES[rng.integers(len(COLLAGES))]
    unit = rng.uniform(0.3, 0.45)
    gap = int(rng.choice([0, 4, 12]))
    size = (unit * np.array(shots[0].pixels.shape[1::-1])).astype(int)
    width, height = np.max([size * (x + side, y + side) for x, y, side in tiles], axis=0)
    pixels = np.full((height, width, 3), 255, np.uint8)
    corners = []
    for shot, (column, row, side) in zip(shots, tiles, strict=True):
        x, y = size * (column, row)
        across, down = size * side - gap
        small = cv2.resize(shot.pixels, (across, down), interpolation=cv2.INTER_AREA)
        pixels[y : y + down, x : x + across] = small
        corners.append(shot.corners[0] * (across, down) / shot.pixels.shape[1::-1] + (x, y))
    return Shot(pixels, corners)


def from_a_screen(shot: Shot, rng: np.random.Generator) -> Shot:
    """Photograph the photo from a screen: paler, with a fine grid and coloured bands of moiré."""
    y, x = np.indices(shot.pixels.shape[:2], np.float32)
    pitch = rng.uniform(3, 6)
    waves = rng.normal(0, 0.12, 2)
    grid = (np.sin(2 * np.pi * x / pitch) + np.sin(2 * np.pi * y / pitch)) * rng.uniform(0.02, 0.07)
    phase = waves[0] * x + waves[1] * y + rng.normal(0, 4e-5) * x * y
    bands = np.sin(phase[..., None] + rng.uniform(0, 2) * np.arange(3)) * rng.uniform(0.03, 0.12)
    lit = (30 + 0.8 * shot.pixels) * (1 + grid[..., None] + bands)
    return replace(shot, pixels=lit.clip(0, 255).astype(np.uint8))


def screenshot(shot: Shot, rng: np.random.Generator) -> Shot:
    """Show the photo in a chat on an upright phone, below messages and above a keyboard."""
    background = int(rng.choice([20, 235]))
    screen = np.full((2340, 1080, 3), background, np.uint8)
    ink = (255 - background,) * 3
    for y in range(80, 500, 90):
        cv2.putText(screen, "19:42  Wer hat gewonnen? 87 zu 59", (40, y), 0, 1.4, ink, 2)
    for row, column in np.ndindex(4, 10):
        x = 10 + 107 * column
        y = 1700 + 150 * row
        cv2.rectangle(screen, (x, y), (x + 95, y + 130), (128,) * 3, -1)
        key = "1234567890qwertzuiopasdfghjkl'yxcvbnm,.-"[10 * row + column]
        cv2.putText(screen, key, (x + 30, y + 80), 0, 1.6, ink, 2)
    scale = rng.uniform(750, 1080) / max(shot.pixels.shape)
    small = cv2.resize(shot.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    screen[560 : 560 + small.shape[0], : small.shape[1]] = small
    return Shot(screen, [shot.corners[0] * scale + (0, 560)])


def with_caption(shot: Shot, rng: np.random.Generator) -> Shot:
    """Lay a translucent dark band with white text right across the field."""
    (_, middle), half = _field(shot)
    top = int(middle + half * rng.uniform(-1, 0.8))
    height = int(half * rng.uniform(0.12, 0.3))
    pixels = shot.pixels.copy()
    pixels[top : top + height] = pixels[top : top + height] * rng.uniform(0.35, 0.6)
    start = int(rng.uniform(0.1, 0.4) * pixels.shape[1]), top + int(0.75 * height)
    cv2.putText(pixels, "Runde 2, gewonnen!", start, 0, height / 45, (255,) * 3, 2, cv2.LINE_AA)
    return replace(shot, pixels=pixels)


def with_reflection(shot: Shot, rng: np.random.Generator) -> Shot:
    """Mirror a tube lamp in the laminate, as a streak across the whole field."""
    centre, half = _field(shot)
    radii = 3 * half, half * rng.uniform(0.04, 0.16)
    middle = centre + rng.normal(0, 0.4 * half, 2)
    angle = rng.uniform(0, np.pi)
    glare = camera.Glare(middle, radii, angle, rng.uniform(0.6, 1.1), 1.5)
    height, width = shot.pixels.shape[:2]
    lost = glare.at(np.dstack(np.meshgrid(np.arange(width), np.arange(height))))
    return replace(shot, pixels=washed_out(shot.pixels, lost))


# The kinds of photo that are made by changing an ordinary one.
AFTER_THE_SHOT = {
    "curled": curled,
    "wide-lens": through_wide_lens,
    "no-margin": cropped,
    "screen": from_a_screen,
    "screenshot": screenshot,
    "caption": with_caption,
    "reflection": with_reflection,
}
