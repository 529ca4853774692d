"""A cell's picture in characters."""

import cv2
import numpy as np
from rich.text import Text

from kq_vision.digits.framing import find_ink, frame
from kq_vision.imaging.patches import Array

SIDE = 30  # characters across, and half as many down: it fits beside the grid in 80×24
ZOOM = 0.85  # a little wider than the reader's own frame
MIN_CONTRAST = 60  # grey levels; an empty cell's noise isn't stretched into ink
_SHADES = "@#*+-. "


def cell_picture(patch: Array, colour: bool, unicode: bool) -> list[Text]:
    """From a large patch. Half blocks show two pixels each; without colour, shades stand in."""
    framed = frame(patch, find_ink(patch[None])[0], ZOOM)
    small = cv2.resize(framed, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype(float)
    paper = np.percentile(small, 80)
    light = (1 - (paper - small) / max(paper - small.min(), MIN_CONTRAST)).clip(0, 1)
    lines = []
    for upper, lower in zip(light[::2], light[1::2], strict=True):
        line = Text()
        for top, bottom in zip(upper, lower, strict=True):
            if not unicode:
                line.append(_SHADES[round((top + bottom) / 2 * (len(_SHADES) - 1))])
            elif colour:  # 232..255 are the greys of a 256-colour terminal
                line.append(
                    "▀", f"color({232 + round(23 * top)}) on color({232 + round(23 * bottom)})"
                )
            else:
                line.append(" ▄▀█"[2 * int(top < 0.6) + int(bottom < 0.6)])
        lines.append(line)
    return lines
