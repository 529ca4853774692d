"""The default reader: a small convolutional network that `tools.training` makes."""

import numpy as np

from kq_vision.arrays import Chances, Floats, Patches
from kq_vision.digits.framing import find_ink, frame
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.digits.reversal import REVERSIBLE, weigh_reversals
from kq_vision.networks.models import SHIPPED, Models
from kq_vision.networks.run import softmax

# The network's outputs after a reading's. The last begins the `REVERSIBLE` digits, back to front.
TEN, ELEVEN, TWELVE, OTHER_NUMBER, SIGN, REVERSED = range(12, 18)
# What each output is in a reading.
COUNTS_AS = np.array([*range(TEN), 0, 1, UNREADABLE, UNREADABLE, UNREADABLE, *REVERSIBLE])
UNTIDY = (-8, -3)  # log odds of being spoiled; past the upper, a quarter of the cells may really be
SECOND_LOOK_BELOW = 0.99  # a cell this sure doesn't change on a second look
MAX_SECOND_LOOKS = 5  # cells a sheet; it bounds the time that a poor photo takes
SECOND_LOOKS = ((0.9, 4), (1.08, -4))  # zoom, and turn in degrees; more add next to nothing


def shapes_of(features: Floats, models: Models = SHIPPED) -> Floats:
    """Without the sheet's mean, which holds what all its cells share: pen, paper and light."""
    shapes = (features - features.mean(axis=0)) @ models.likeness
    return np.asarray(shapes / (np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-6), np.float16)


def look(patches: Patches, models: Models = SHIPPED) -> tuple[Floats, Floats]:
    """For large patches: the uncalibrated logits [n, outputs], and the features under them."""
    inks = find_ink(patches, models)
    logits, features = models.reader(np.array(list(map(frame, patches, inks))))
    sureness = softmax(logits).max(axis=1)
    again = [i for i in np.argsort(sureness)[:MAX_SECOND_LOOKS] if sureness[i] < SECOND_LOOK_BELOW]
    if again:
        varied = np.array([frame(patches[i], inks[i], *how) for i in again for how in SECOND_LOOKS])
        more = models.reader(varied)[0].reshape(len(again), len(SECOND_LOOKS), -1)
        logits[again] = (logits[again] + more.sum(axis=1)) / (1 + len(SECOND_LOOKS))
    return logits, features


def calibrated(
    logits: Floats,
    sharpness: float,
    unreadable_bias: float,
    number_bias: float,
    untidy_weight: float,
    sign_bias: float,
    reversed_bias: float,
    reversal_trust: float,
) -> Chances:
    """A sheet's chances [..., n, outputs], from its logits.

    Training shows far more spoiled cells, numbers and signs than a game does.
    On a badly wiped or blurred sheet all cells look a little overwritten, which then says less.
    """
    spoiled = np.sort(logits[..., UNREADABLE] - logits[..., :EMPTY].max(axis=-1))
    untidy = spoiled[..., 3 * spoiled.shape[-1] // 4, None, None].clip(*UNTIDY)
    outputs = np.arange(len(COUNTS_AS))
    biases = (unreadable_bias + untidy_weight * untidy) * (outputs == UNREADABLE)
    biases[..., TEN:SIGN] = number_bias
    biases[..., SIGN] = sign_bias
    biases[..., REVERSED:] = reversed_bias
    return weigh_reversals(softmax(sharpness * logits + biases), reversal_trust)


def reading_of(chances: Chances, shapes: Floats) -> Reading:
    """From the calibrated chances. A "10" is no sample of how this hand writes a 0."""
    single = chances[:, TEN:REVERSED].sum(axis=1, keepdims=True) < 0.5
    return Reading(
        chances=chances @ np.eye(TEN)[COUNTS_AS],
        shapes=shapes * single,
        numbers=chances[:, TEN:SIGN],
        signs=chances[:, SIGN],
        back_to_front=chances[:, REVERSED:].sum(axis=1),
    )


def read(patches: Patches, models: Models = SHIPPED) -> Reading:
    logits, features = look(patches, models)
    chances = calibrated(logits, **models.calibration["reader"])
    return reading_of(chances, shapes_of(features, models))
