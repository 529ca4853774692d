"""Notice that the phone moved while the photo was taken, and undo the blur.

Shaking draws every stroke twice, or smears it, always by the same offset. Such an *echo* shows as a
peak at that offset in the *cepstrum*, the Fourier transform of the log spectrum. Averaged over all
36 cells, the digits' own shapes cancel out, and the peak remains. Once the echo is known,
Richardson-Lucy deconvolution gathers the ink back into single strokes.
"""

from typing import NamedTuple

import cv2
import numpy as np

from kq_vision.arrays import Floats, Patches, Points
from kq_vision.photos.patches import MARGIN_PX, PATCH_PX, halve, paper_level

# Lengths are in pixels of a large patch.
MIDDLE_PX = 64  # The side of the square that is used. It leaves the gridlines out.
ECHO_PX = (5, 22)  # The range of offsets: from more than a stroke's width, to a third of a cell.
LINE_PX = 9  # What is left of the gridlines makes peaks along the axes, up to this offset.
NOISE_FLOOR = 1e-3  # A share of the mean power, below which the spectrum is only noise.
# The height of the peak. About one simulated steady photo in twenty reaches it.
SHAKEN_PEAK = 0.037

PATH_STEPS = 21  # The camera's path is drawn as so many points, which lie less than a pixel apart.
RESTING_SHARE = 0.8  # For a double image, the camera rests this share of the time at the two ends.
ROUNDS = 12  # Each round of deconvolution sharpens the strokes, and the noise too.
PAPER_DARKNESS = 0.01  # Deconvolution divides by the darkness, so blank paper is given a little.


class Echo(NamedTuple):
    """The strongest repetition of the strokes in a field."""

    offset: Points  # x and y, in pixels of a large patch
    peak: float  # Its height in the cepstrum: positive for a double image, negative for a smear.


def _find_echo(patches: Patches) -> Echo:
    """Find the strongest echo in a field's large patches. In a steady photo, it is a weak one."""
    rim = (patches.shape[1] - MIDDLE_PX) // 2
    middles = patches[:, rim:-rim, rim:-rim].astype(np.float32)
    middles -= middles.mean(axis=(1, 2), keepdims=True)
    window = np.hanning(MIDDLE_PX).astype(np.float32)
    power = np.abs(np.fft.rfft2(middles * np.outer(window, window))) ** 2
    spectrum = np.log(power + NOISE_FLOOR * power.mean() + 1e-9).mean(axis=0)
    cepstrum = np.fft.fftshift(np.fft.irfft2(spectrum)).ravel()

    offsets = np.indices((MIDDLE_PX, MIDDLE_PX))[::-1].reshape(2, -1) - MIDDLE_PX // 2
    distance = np.hypot(*offsets)
    # The pen's width and the lens's blur are the same in every direction, so take off each ring.
    rings = np.rint(distance).astype(int)
    peaks = cepstrum - (np.bincount(rings, cepstrum) / np.bincount(rings))[rings]
    shortest = np.where(np.abs(offsets).min(axis=0) <= 1, LINE_PX, ECHO_PX[0])
    peaks[(distance < shortest) | (distance > ECHO_PX[1])] = 0
    strongest = np.abs(peaks).argmax()
    return Echo(offsets[:, strongest].astype(float), float(peaks[strongest]))


def is_shaken(patches: Patches) -> bool:
    """Tell whether a field's large patches show the echo of a moving camera."""
    return abs(_find_echo(patches).peak) > SHAKEN_PEAK


def _blur_kernel(echo: Echo) -> Floats:
    """Draw what this echo makes of a single dot, in the pixels of an ordinary patch."""
    path = np.outer(np.linspace(-0.5, 0.5, PATH_STEPS), echo.offset / 2)
    resting = RESTING_SHARE if echo.peak > 0 else 0
    times = np.full(PATH_STEPS, (1 - resting) / PATH_STEPS)
    times[[0, -1]] += resting / 2
    reach = int(np.abs(path).max()) + 1
    # Each point is shared among the four pixels around it. Both arrays are [points, pixels].
    across, down = (1 - np.abs(path.T[..., None] - np.arange(-reach, reach + 1))).clip(0)
    return np.asarray((down.T * times) @ across, np.float32)


def without_echo(patches: Patches) -> Patches:
    """Undo the blur of a moving camera in a field's large patches."""
    kernel = _blur_kernel(_find_echo(patches))
    small = halve(patches)  # This is a quarter of the work, and a blur has no finer detail.
    paper = paper_level(small[:, MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX])[:, None, None]
    seen = (1 - small / paper).clip(0).reshape(-1, PATCH_PX) + np.float32(PAPER_DARKNESS)
    ink = seen.copy()
    for _ in range(ROUNDS):
        # The method asks for the mirrored kernel in one of these steps, but ours is symmetric.
        ink *= cv2.filter2D(seen / cv2.filter2D(ink, -1, kernel), -1, kernel)
    large = cv2.resize(ink - PAPER_DARKNESS, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    return np.asarray((paper * (1 - large.reshape(patches.shape))).clip(0, 255), np.uint8)
