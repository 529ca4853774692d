"""A simulated phone camera over a table: `draw_table`, then `lay_page`, then `expose`."""

from dataclasses import dataclass

import cv2
import numpy as np

from kq_vision.arrays import Colour, Floats, Points
from tools.synth import spoil

TABLES = ("wood", "white", "cloth")
COARSE = 8  # light and curl vary slowly, so they are worked out on every eighth pixel


@dataclass(frozen=True)
class Shot:
    """A simulated photo, with the true corners of each field in it."""

    pixels: Colour  # uint8 [h, w, 3] RGB
    corners: list[Points]  # of each page's field, [4, 2]

    def jpeg(self, quality: int = 85) -> bytes:
        """Encode the photo as a JPEG."""
        return as_jpeg(self.pixels, quality)

    def mirrored(self) -> "Shot":
        """Give the mirror image, as a front camera may store it."""
        flipped = [corners * (-1, 1) + (self.pixels.shape[1] - 1, 0) for corners in self.corners]
        return Shot(np.ascontiguousarray(self.pixels[:, ::-1]), flipped)


@dataclass(frozen=True)
class Pose:
    """Where a page lies in the photo."""

    centre: tuple[float, float]  # pixels
    scale: float  # photo pixels for each page pixel
    turn: float = 0.0  # degrees, clockwise
    tilt: float = 0.0  # degrees
    curl: float = 0.0  # how far the page's waves move its print, in page pixels
    # The camera's distance, in page lengths. The nearer it is, the stronger is the perspective.
    distance: float = 1.7


@dataclass(frozen=True)
class Glare:
    """An oval reflection of a lamp. Lengths are in pixels, and the angle is in radians."""

    centre: Points  # x, y
    radii: tuple[float, float]
    angle: float
    strength: float  # above 1, the middle is burnt out
    edge: float = 1.0  # at 1 it fades like a Gaussian; a higher value sharpens its edge

    def at(self, points: Points) -> Floats:
        """Give the share of contrast that the glare takes away at points [..., 2]."""
        cos = np.cos(self.angle)
        sin = np.sin(self.angle)
        local = (points - self.centre) @ np.array([[cos, -sin], [sin, cos]]) / self.radii
        return np.asarray(np.minimum(self.strength * np.exp(-((local**2).sum(-1) ** self.edge)), 1))


def _blotches(size: tuple[int, int], across: int, down: int, rng: np.random.Generator) -> Floats:
    """Make smooth noise of a `size`, with so many blotches `across` and `down`."""
    noise = rng.standard_normal((down, across), np.float32)
    return cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC)


def _coarse_pixels(size: tuple[int, int]) -> Points:
    """Give the x and y of every `COARSE`th pixel in a picture, as [rows, columns, 2]."""
    x, y = ((np.arange(n // COARSE) + 0.5) * n / (n // COARSE) - 0.5 for n in size)
    return np.dstack(np.meshgrid(x, y))


def draw_table(kind: str, size: tuple[int, int], rng: np.random.Generator) -> Colour:
    """Draw one of the `TABLES`, with dice and a pen lying about. `size` is width and height."""
    side = int(1.5 * max(size))
    if kind == "cloth":
        stripes = (np.arange(side) // (side * rng.uniform(0.012, 0.04)) % 2).astype(np.float32)
        dye = (stripes[:, None] + stripes) / 2
        light = np.full(3, 235.0)
        dark = rng.permutation([170.0, 50, 50])
    elif kind == "wood":
        dye = 0.5 + 0.15 * _blotches((side, side), 8, 260, rng)
        light = np.array([200.0, 145, 85]) * rng.uniform(0.35, 1.1)
        dark = light * 0.55
    else:
        dye = 0.5 + 0.15 * _blotches((side, side), 9, 9, rng)
        light = np.full(3, 245.0)
        dark = np.full(3, 220.0)
    matrix = cv2.getRotationMatrix2D((side / 2, side / 2), rng.uniform(0, 180), 1)
    matrix[:, 2] -= (side - np.array(size)) / 2
    dye = cv2.warpAffine((dye.clip(0, 1) * 255).astype(np.uint8), matrix, size)
    table = np.asarray(np.linspace(light, dark, 256).astype(np.uint8)[dye])
    for _ in range(rng.integers(4)):
        spoil.lay_cover("die", table, rng.random(2) * size, max(size) / 20, rng)
    ends = (rng.random((2, 2)) * size).astype(int).tolist()
    cv2.line(table, ends[0], ends[1], rng.uniform(0, 200, 3).tolist(), max(size) // 60, cv2.LINE_AA)
    return table


def lay_page(
    photo: Colour, page: Colour, points: Points, pose: Pose, rng: np.random.Generator
) -> Points:
    """Paint a page into a photo, and give the photo's pixels for the page's `points` [n, 2]."""
    height, width = page.shape[:2]
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    axis = rng.uniform(0, 2 * np.pi)
    tilt = np.array([np.cos(axis), np.sin(axis), 0]) * np.radians(pose.tilt)
    rotation = cv2.Rodrigues(tilt)[0] @ cv2.Rodrigues(np.radians([0, 0, pose.turn]))[0]
    in_space = (corners - corners[2] / 2) @ rotation[:, :2].T
    distance = pose.distance * max(width, height)
    photo_corners = (
        in_space[:, :2] * distance / (distance + in_space[:, 2:]) * pose.scale + pose.centre
    )
    to_photo = cv2.getPerspectiveTransform(corners, photo_corners.astype(np.float32))
    waves = rng.normal(0, 4 / width, (2, 2))
    phases = rng.uniform(0, 2 * np.pi, 2)

    def curl(flat: Points) -> Points:
        return np.asarray(pose.curl * np.sin(flat @ waves + phases))

    size = photo.shape[1], photo.shape[0]
    flat = cv2.perspectiveTransform(_coarse_pixels(size), np.linalg.inv(to_photo))
    source = cv2.resize((flat + curl(flat)).astype(np.float32), size)
    if pose.scale < 0.9:
        page = cv2.GaussianBlur(page, (0, 0), 0.4 / pose.scale)
    x, y = cv2.split(source)
    cv2.remap(page, x, y, cv2.INTER_LINEAR, photo, cv2.BORDER_TRANSPARENT)
    flat = points
    for _ in range(4):  # the curl has no exact inverse, but a few steps come close enough
        flat = points - curl(flat)
    return np.asarray(cv2.perspectiveTransform(flat[None], to_photo)[0])


def _lit(scene: Colour, glares: list[Glare], rng: np.random.Generator) -> Colour:
    """Light a scene unevenly with a tinted lamp, and add shadows and the glare."""
    size = scene.shape[1], scene.shape[0]
    pixels = _coarse_pixels(size)
    coarse_size = pixels.shape[1], pixels.shape[0]
    light = rng.uniform(0.5, 1.02) * (1 + 0.06 * _blotches(coarse_size, 3, 3, rng))
    if rng.random() < 0.55:
        shadow = np.tanh(_blotches(coarse_size, 4, 4, rng) * rng.uniform(2, 14) - 2)
        light *= 1 - rng.uniform(0.15, 0.6) * (1 + shadow) / 2
    warmth = rng.uniform(-0.08, 0.4) * rng.random()
    gain = light[..., None] * [1, 1 - 0.45 * warmth, 1 - warmth]
    photo = cv2.multiply(scene, cv2.resize(cv2.convertScaleAbs(gain, alpha=200), size), scale=0.005)
    if glares:
        contrast = np.prod([1 - glare.at(pixels) for glare in glares], axis=0)
        contrast = cv2.merge([cv2.resize(cv2.convertScaleAbs(contrast, alpha=255), size)] * 3)
        photo = ~cv2.multiply(~photo, contrast, scale=1 / 255)
    return photo


def _blurred(photo: Colour, blur: float, rng: np.random.Generator) -> Colour:
    """Blur a photo by the lens and perhaps by a slight movement, and perhaps sharpen it again."""
    if rng.random() < 0.25:
        streak = np.zeros((15, 15), np.float32)
        reach = rng.normal(0, blur, 2).clip(-7, 7)
        cv2.line(streak, (7 - reach).round().astype(int), (7 + reach).round().astype(int), 1)
        x, y, width, height = cv2.boundingRect(streak.astype(np.uint8))
        photo = cv2.filter2D(photo, -1, streak[y : y + height, x : x + width] / streak.sum())
        blur *= 0.6
    photo = cv2.GaussianBlur(photo, (0, 0), max(blur, 0.3))
    if rng.random() < 0.3:  # phones sharpen, which leaves a bright seam beside each stroke
        amount = rng.uniform(0.3, 1.0)
        photo = cv2.addWeighted(photo, 1 + amount, cv2.GaussianBlur(photo, (0, 0), 1.5), -amount, 0)
    return photo


def expose(
    scene: Colour, glares: list[Glare], blur: float, noise: float, rng: np.random.Generator
) -> Colour:
    """Light a scene and take its picture. `blur` is in pixels, and `noise` in grey levels."""
    photo = _blurred(_lit(scene, glares, rng), blur, rng)
    # The sum of two random bytes is far quicker to draw than normal noise. Its deviation is 52.
    grain = rng.integers(0, 128, (2, *scene.shape[:2]), np.uint8).sum(axis=0, dtype=np.uint8)
    gain = noise / 52
    return cv2.addWeighted(photo, 1, cv2.merge([grain] * 3), gain, -127 * gain)


def as_jpeg(photo: Colour, quality: int) -> bytes:
    """Encode RGB pixels as a JPEG."""
    bgr = cv2.cvtColor(photo, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
