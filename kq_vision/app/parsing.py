"""What a person types, on the command line or the page."""

import math
import re

from kq_vision.errors import UsageError


def parse_corners(text: str) -> list[float]:
    try:
        numbers = [float(part) for part in re.findall(r"[^\s,;()\[\]]+", text)]
    except ValueError:
        numbers = []
    if len(numbers) != 8 or not all(map(math.isfinite, numbers)):
        raise UsageError("error.corners", value=text)
    return numbers
