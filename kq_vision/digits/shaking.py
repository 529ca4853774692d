"""Notice that the phone moved while the photo was taken.

Shaking draws every stroke twice, or smears it, always by the same offset. Such an echo shows as a
peak at that offset in the *cepstrum*, the Fourier transform of the log spectrum. Averaged over all
36 cells, the digits' own shapes cancel out, and the peak remains.
"""

import numpy as np

from kq_vision.arrays import Patches

# Lengths are in pixels of a large patch.
MIDDLE_PX = 64  # The side of the square that is used. It leaves the gridlines out.
ECHO_PX = (5, 22)  # The range of offsets: from more than a stroke's width, to a third of a cell.
LINE_PX = 9  # What is left of the gridlines makes peaks along the axes, up to this offset.
NOISE_FLOOR = 1e-3  # A share of the mean power, below which the spectrum is only noise.
# The height of the peak. About one simulated steady photo in twenty reaches it.
SHAKEN_PEAK = 0.037


def is_shaken(patches: Patches) -> bool:
    """Tell whether a field's large patches show the echo of a moving camera."""
    rim = (patches.shape[1] - MIDDLE_PX) // 2
    middles = patches[:, rim:-rim, rim:-rim].astype(np.float32)
    middles -= middles.mean(axis=(1, 2), keepdims=True)
    window = np.hanning(MIDDLE_PX)
    power = np.abs(np.fft.rfft2(middles * np.outer(window, window))) ** 2
    spectrum = np.log(power + NOISE_FLOOR * power.mean() + 1e-9).mean(axis=0)
    cepstrum = np.fft.fftshift(np.fft.irfft2(spectrum))

    offsets = np.abs(np.indices(cepstrum.shape) - MIDDLE_PX // 2)
    distance = np.hypot(*offsets)
    # The pen's width and the lens's blur are the same in every direction, so take off each ring.
    rings = np.rint(distance).astype(int).ravel()
    ring_means = np.bincount(rings, cepstrum.ravel()) / np.bincount(rings)
    peaks = np.abs(cepstrum - ring_means[rings].reshape(cepstrum.shape))
    shortest = np.where(offsets.min(axis=0) <= 1, LINE_PX, ECHO_PX[0])
    return bool(peaks[(shortest <= distance) & (distance <= ECHO_PX[1])].max() > SHAKEN_PEAK)
