"""Put ink on a page.

Ink is first collected in a mask: a grey picture in which 0 is no ink and 255 is full ink.
`tint` then gives the mask a colour and lays it on the page.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from kq_vision.arrays import Colour, Grey, Points

SUBPIXEL_BITS = 4  # OpenCV draws between pixels when it is given coordinates in sixteenths


def draw_polylines(
    mask: Grey, lines: Sequence[Points], thickness: int, closed: bool = False, level: int = 255
) -> None:
    """Draw smooth-edged lines into a mask. Each line is a row of points [n, 2] as x, y."""
    fixed = [(line * 2**SUBPIXEL_BITS).astype(np.int32) for line in lines]
    cv2.polylines(mask, fixed, closed, level, thickness, cv2.LINE_AA, SUBPIXEL_BITS)


def draw_strokes(mask: Grey, strokes: Sequence[Points], width_px: float) -> None:
    """Draw a pen's strokes into a mask."""
    # OpenCV's smoothed lines are about a pixel wider than asked for.
    draw_polylines(mask, strokes, max(1, round(width_px - 0.7)))


def stamp(mask: Grey, ink: Grey, centre: Points) -> None:
    """Add a small square mask, `ink`, to a large one. What sticks out of `mask` is left off."""
    x, y = (centre - len(ink) / 2).astype(int)
    ink = ink[max(-y, 0) :, max(-x, 0) :]
    target = mask[max(y, 0) :, max(x, 0) :][: ink.shape[0], : ink.shape[1]]
    np.maximum(target, ink[: target.shape[0], : target.shape[1]], out=target)


def tint(image: Colour, mask: Grey, colour: Sequence[float], opacity: float = 1.0) -> None:
    """Colour the image where the mask has ink. As with real ink, what lies below shows through."""
    x, y, width, height = cv2.boundingRect(mask)
    if not width:
        return
    inked = np.s_[y : y + height, x : x + width]
    absorbed = np.linspace(0, opacity, 256)[:, None] * (255 - np.array(colour))
    lookup = np.clip(255 - absorbed, 0, 255).astype(np.uint8)[None]
    passed = cv2.merge([cv2.LUT(mask[inked], lookup[..., channel].copy()) for channel in range(3)])
    image[inked] = cv2.multiply(image[inked], passed, scale=1 / 255)
