"""Notice a sheet of paper on the table on which no field was found.

In a photo of the whole table, one sheet may be so blurred that it shows neither gridlines nor
digits. Its player would then be left out of the game without a word. But the paper itself still
shows: a bright quadrilateral, in about the colour and size of the sheets that were read. On a
table as white as the paper, what shows is the *smudge*: a faint square where the field is.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Flags, Floats, Grey, Points
from kq_vision.photos.patches import corners_of
from kq_vision.photos.photo import Photo, View, shrink

COPY_PX = 360  # The longer side of the copy that is used. Outlines need no more.
INK_PX = 5  # Dark marks up to this width are removed from that copy.

# Light and tables vary, so paper is told from the table by many thresholds, and one success is
# enough. The *known paper* is the paper inside the fields that were found.
# By brightness: as differences from the known paper's log brightness.
LEVELS = (-0.7, -0.5, -0.35, -0.25, -0.17, -0.1, -0.05, 0.0, 0.06, 0.15)
# By edges, which works on a white table too: as steps in log brightness within three pixels.
EDGES = (0.02, 0.035, 0.07)
# By hue, which a shadow doesn't change: as differences from the known paper's, like MAX_HUE.
HUES = (0.05, 0.1)
# A share of a field's side. Narrower patches of the paper's hue are the squares of a chequered
# cloth.
CHECKS = 0.4

# What a region must be like to count as a sheet of paper.
AREAS = (1.3, 8)  # The range of its area, in areas of a known field.
MAX_ELONGATION = 1.9  # Its longest side over its shortest. A4 seen at a tilt stays below this.
# Its area over that of the quadrilateral between its corners must be between this and its inverse.
# That rules out a plate.
FILLED = 0.88
MAX_ON_EDGE = 0.35  # The share of its outline that may lie on the photo's edge: one whole side.
MAX_HUE = 0.09  # How far its colour may be from the known paper's, in log brightness of a channel.
BRIGHTER = 0.015  # It is brighter than what is around it by this much, so it is no shadow.
RIM_PX = 9  # The width of the band along its outline in which that is measured.


# What a region must be like to count as a smudge. Darkness is in log brightness, against the paper
# around it.
SMUDGE_LEVELS = (0.025, 0.05, 0.1)  # The darknesses at which its outline is looked for.
RIPPLE_CELLS = 1.2  # A ripple is darkness in patches that are narrower than this.
RIPPLE_LEVELS = (0.005, 0.01, 0.02, 0.04)  # The mean ripples at which the outline is looked for.
SMUDGE_AREAS = (0.6, 3)  # In areas of a known field. With bars and headings, it is larger.
SMUDGE_ELONGATION = 1.5  # Its longest side over its shortest. An arm's shadow is longer.
DARKEST_SMUDGE = 0.7  # A fat marker's smudge stays below this. Anything darker is an object.
SAME_LIGHT = 0.5  # The paper around it differs from the known paper by no more than a shadow.


def _square(side: float) -> Grey:
    """Make a square kernel with an odd side of about this length."""
    return np.ones((int(side) | 1,) * 2, np.uint8)


def _mask_of(outlines: Sequence[Points], shape: tuple[int, ...]) -> Flags:
    """Flag the pixels inside any of these outlines."""
    mask = np.zeros(shape[:2], np.uint8)
    for outline in outlines:
        cv2.fillPoly(mask, [outline.round().astype(np.int32)], 1)
    return mask.view(bool)


def _outlines(masks: Sequence[Flags], smallest: float, largest: float) -> Iterator[Points]:
    """Yield the outline [n, 2] of every region in these masks whose area is in this range."""
    for mask in masks:
        # Opening cuts the thin bridges through which paper leaks into a patterned cloth.
        opened = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _square(3))
        for contour in cv2.findContours(opened, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            # An outer contour has a negative area, and the contour of a hole a positive one.
            if smallest < -cv2.contourArea(contour, oriented=True) < largest:
                yield np.asarray(contour[:, 0])


def _is_quadrilateral(outline: Points, shape: tuple[int, ...], elongation: float) -> bool:
    """Tell whether an outline has the shape of a sheet that lies mostly inside the picture."""
    on_near_edge = outline == 0
    on_far_edge = outline == np.array(shape[1::-1]) - 1
    # A band right across the picture is a runner on the table, or a keyboard in a screenshot.
    if (on_near_edge.any(axis=0) & on_far_edge.any(axis=0)).any():
        return False
    on_edge = (on_near_edge | on_far_edge).any(axis=1)
    hull = cv2.convexHull(outline)
    corners = cv2.approxPolyDP(hull, 0.04 * cv2.arcLength(hull, True), True)[:, 0]
    if len(corners) != 4 or on_edge.mean() > MAX_ON_EDGE:
        return False
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    filled = cv2.contourArea(outline) / cv2.contourArea(corners)
    return bool(FILLED < filled < 1 / FILLED and sides.max() < elongation * sides.min())


def _has_hue_of(colour: Floats, paper: Floats) -> bool:
    """Tell whether a colour [3] differs from the paper's only in brightness."""
    difference = colour - paper
    return bool(np.abs(difference - difference.mean()).max() < MAX_HUE)


def _rims(region: Flags) -> tuple[Flags, Flags]:
    """Flag the bands just inside and just outside a region's outline."""
    pixels = region.view(np.uint8)
    inner = region & (cv2.erode(pixels, _square(RIM_PX)) == 0)
    return inner, ~region & (cv2.dilate(pixels, _square(RIM_PX)) > 0)


class _Table:
    """A small copy of a photo in log brightness, with what the known fields say about paper."""

    def __init__(self, photo: Photo, fields: Sequence[Points]) -> None:
        colour = photo.colour(COPY_PX / max(photo.size))
        pixels = shrink(colour.pixels, COPY_PX / max(colour.pixels.shape))
        view = View(pixels, max(pixels.shape) / max(photo.size))
        outlines = [view.from_photo(corners_of(crossings)) for crossings in fields]
        self._areas = [cv2.contourArea(outline.astype(np.float32)) for outline in outlines]
        self._known = _mask_of(outlines, pixels.shape)
        self._with_ink = np.log(pixels[..., 1] + np.float32(8))
        clean = cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, _square(INK_PX))
        self._light = np.log(clean + np.float32(8))
        self._paper = self._light[self._known].mean(axis=0)

    def _regions(
        self, masks: Sequence[Flags], areas: tuple[float, float], elongation: float
    ) -> Iterator[Flags]:
        """Yield the quadrilaterals in these masks that are apart from the known fields."""
        for outline in _outlines(masks, areas[0] * min(self._areas), areas[1] * max(self._areas)):
            if _is_quadrilateral(outline, self._known.shape, elongation):
                region = _mask_of([outline], self._known.shape)
                if not (region & self._known).any():
                    yield region

    def has_paper(self) -> bool:
        """Tell whether there is the outline of another sheet of paper."""
        brightness = (self._light[..., 0] + self._light[..., 1] + self._light[..., 2]) / 3
        edges = cv2.morphologyEx(brightness, cv2.MORPH_GRADIENT, _square(3))
        masks = [brightness > self._paper.mean() + level for level in LEVELS]
        masks += [edges < edge for edge in EDGES]
        difference = self._light - self._paper - (brightness - self._paper.mean())[..., None]
        red, green, blue = cv2.split(np.abs(difference))
        hue = cv2.blur(np.maximum(np.maximum(red, green), blue), (3, 3))
        checks = _square(CHECKS * np.sqrt(min(self._areas)))
        for limit in HUES:
            masks.append(cv2.morphologyEx((hue < limit).view(np.uint8), cv2.MORPH_OPEN, checks) > 0)
        for region in self._regions(masks, AREAS, MAX_ELONGATION):
            inner, outer = _rims(region)
            is_brighter = brightness[inner].mean() > brightness[outer].mean() + BRIGHTER
            if is_brighter and _has_hue_of(self._light[region].mean(axis=0), self._paper):
                return True
        return False

    def has_smudge(self) -> bool:
        """Tell whether there is the smudge of another field."""
        side = np.sqrt(max(self._areas))
        smooth = cv2.blur(self._with_ink, _square(side / SIZE).shape)
        darkness = cv2.morphologyEx(smooth, cv2.MORPH_BLACKHAT, _square(1.5 * side))
        masks = [darkness > level for level in SMUDGE_LEVELS]
        # A shadow across the field hides its darkness, but not the ripple of its rows and columns.
        cell = _square(RIPPLE_CELLS * side / SIZE)
        ripple = cv2.morphologyEx(cv2.blur(self._with_ink, (3, 3)), cv2.MORPH_BLACKHAT, cell)
        ripple = cv2.blur(ripple, cell.shape)
        masks += [ripple > level for level in RIPPLE_LEVELS]
        for region in self._regions(masks, SMUDGE_AREAS, SMUDGE_ELONGATION):
            around = self._light[_rims(region)[1]].mean(axis=0)
            is_bright = abs((around - self._paper).mean()) < SAME_LIGHT
            is_faint = darkness[region].mean() < DARKEST_SMUDGE
            if is_bright and is_faint and _has_hue_of(around, self._paper):
                return True
        return False


def has_other_paper(photo: Photo, fields: Sequence[Points]) -> bool:
    """Tell whether a photo shows a sheet of paper on which none of the `fields` lies.

    Each of the `fields` is given by its crossings in the photo.
    """
    table = _Table(photo, fields)
    return table.has_paper() or table.has_smudge()
