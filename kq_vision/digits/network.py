"""The default reader: a small convolutional network that `tools.training` makes."""

import numpy as np

from kq_vision.arrays import Chances, Floats, Patches
from kq_vision.digits.framing import find_ink, frame
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.digits.reversal import REVERSIBLE, weigh_reversals
from kq_vision.networks.models import SHIPPED, Models
from kq_vision.networks.run import softmax

# The network's first twelve outputs are a reading's classes, and these follow. From REVERSED on,
# there is one output for each of the `REVERSIBLE` digits written back to front.
TEN, ELEVEN, TWELVE, OTHER_NUMBER, SIGN, REVERSED = range(12, 18)
# For each output, the class of a reading that it counts as.
COUNTS_AS = np.array([*range(TEN), 0, 1, UNREADABLE, UNREADABLE, UNREADABLE, *REVERSIBLE])
# A cell is *spoiled* if it is unreadable. A sheet's *untidiness* is the log odds of being spoiled
# that the worst quarter of its cells reach. It is clipped to this range, because above the range
# those cells may really be spoiled.
UNTIDY = (-8, -3)
SECOND_LOOK_BELOW = 0.97  # On held-out writers, a surer cell gains nothing from a second look.
MAX_SECOND_LOOKS = 5  # Cells on one sheet. This bounds the time that a poor photo takes.
SECOND_LOOKS = ((0.9, 4), (1.08, -4))  # Each is a zoom and a turn in degrees. More add little.


def shapes_of(features: Floats, models: Models = SHIPPED) -> Floats:
    """Turn the network's features for one sheet into the cells' shapes, [n, m].

    The sheet's mean is taken off first. It holds what all cells share: pen, paper and light.
    """
    shapes = (features - features.mean(axis=0)) @ models.likeness
    return np.asarray(shapes / (np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-6), np.float16)


def look(patches: Patches, models: Models = SHIPPED) -> tuple[Floats, Floats]:
    """Run the network on large patches. Return its uncalibrated logits and its features.

    The least certain cells are read again in slightly different frames, and their logits averaged.
    """
    inks = find_ink(patches, models)
    logits, features = models.reader(np.array(list(map(frame, patches, inks))))
    sureness = softmax(logits).max(axis=1)
    again = [
        cell
        for cell in np.argsort(sureness)[:MAX_SECOND_LOOKS]
        if sureness[cell] < SECOND_LOOK_BELOW
    ]
    if again:
        varied = np.array(
            [
                frame(patches[cell], inks[cell], *variation)
                for cell in again
                for variation in SECOND_LOOKS
            ]
        )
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
    """Turn a sheet's logits into chances, both [..., n, outputs].

    All arguments after `logits` are fitted by calibration. The biases are needed because training
    shows far more spoiled cells, numbers and signs than a game does. On a badly wiped or blurred
    sheet all cells look a little overwritten, so there `untidy_weight` makes such a look count for
    less.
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
    """Make a reading from the calibrated chances of the network's outputs.

    A cell with a number or a sign loses its shape, since a "10" is no sample of the writer's 0.
    """
    single = chances[:, TEN:REVERSED].sum(axis=1, keepdims=True) < 0.5
    return Reading(
        chances=chances @ np.eye(TEN)[COUNTS_AS],
        shapes=shapes * single,
        numbers=chances[:, TEN:SIGN],
        signs=chances[:, SIGN],
        back_to_front=chances[:, REVERSED:].sum(axis=1),
    )


def read(patches: Patches, models: Models = SHIPPED) -> Reading:
    """Read one sheet's large patches with the network."""
    logits, features = look(patches, models)
    chances = calibrated(logits, **models.calibration["reader"])
    return reading_of(chances, shapes_of(features, models))
