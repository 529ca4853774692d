"""What each network is to learn. A loss function tells how wrong a network is on each cell."""

from collections.abc import Callable

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kq_vision.arrays import Floats, Grey, Patches
from kq_vision.digits.framing import frame
from kq_vision.digits.network import REVERSED
from kq_vision.digits.reader import EMPTY
from kq_vision.locate import survey
from kq_vision.networks import run
from kq_vision.photos.patches import PATCH_PX, halve, network_input
from tools.training.cells import Cells
from tools.training.muon import BFLOAT16
from tools.training.networks import Network

# The share of the labels that are taken to be wrong, because some in the public sets are.
LABEL_NOISE = 0.002
WARP_PX = 2  # how far a large patch is bent at random, for ink that is as large as its cell
# These two are for a reader that learns from another, its teacher.
TEMPERATURE = 2.0  # softens the teacher's chances, so that the order of unlikely digits counts too
FEATURE_WEIGHT = 0.5  # what a difference in features costs, where one in chances costs 1
FRAMER_LOSS_SCALE = 5  # the framer's errors are small parts of a cell; this makes them easy to read
_PIXELS = np.dstack(np.meshgrid(*[np.arange(2 * PATCH_PX, dtype=np.float32)] * 2))

Loss = Callable[[Network, Cells, np.random.Generator], Tensor]


def as_input(patches: Patches) -> Tensor:
    """Prepare patches for a network, in the memory layout that trains quickest on a processor."""
    return torch.from_numpy(network_input(patches)).contiguous(memory_format=torch.channels_last)


def _outputs(network: Network, patches: Patches) -> tuple[Tensor, Tensor]:
    """Give a network's logits and features."""
    with torch.autocast("cpu", enabled=BFLOAT16):
        logits, features = network(as_input(patches))
    return logits.float(), features.float()


def _framed(patch: Grey, ink: Floats, rng: np.random.Generator) -> Grey:
    """Zoom in on a cell's ink a little differently each time, so it can't be learnt by heart."""
    side = len(patch)
    warp = rng.standard_normal((4, 4, 2), np.float32) * np.float32(WARP_PX * ink[2] * rng.random())
    sources = _PIXELS + cv2.resize(warp, (side, side), interpolation=cv2.INTER_CUBIC)
    warped = cv2.remap(patch, *cv2.split(sources), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    ink = ink + rng.normal(0, 0.02, 3)
    return frame(warped, ink, np.exp(rng.normal(-0.03, 0.06)), rng.normal(0, 3.5))


def _all_framed(cells: Cells, rng: np.random.Generator) -> Patches:
    return np.array([_framed(cell["patch"], cell["framed_ink"], rng) for cell in cells])


def _label_loss(logits: Tensor, cells: Cells) -> Tensor:
    labels = torch.tensor(cells["label"])
    return functional.cross_entropy(logits, labels, reduction="none", label_smoothing=LABEL_NOISE)


def _distance_from_teacher(
    teacher: run.Network, patches: Patches, logits: Tensor, features: Tensor
) -> Tensor:
    """Measure how far a reader's outputs for these patches are from those of its teacher."""
    teacher_logits, teacher_features = (torch.tensor(part).float() for part in teacher(patches))
    chances_apart = functional.kl_div(
        functional.log_softmax(logits / TEMPERATURE, dim=1),
        functional.log_softmax(teacher_logits / TEMPERATURE, dim=1),
        reduction="none",
        log_target=True,
    )
    variance = teacher_features.var(dim=0).mean()
    features_apart = (features - teacher_features).square().mean(dim=1) / variance
    return TEMPERATURE**2 * chances_apart.sum(dim=1) + FEATURE_WEIGHT * features_apart


def reader_loss(network: Network, cells: Cells, rng: np.random.Generator) -> Tensor:
    """Teach a reader the cells' labels."""
    logits, _ = _outputs(network, _all_framed(cells, rng))
    return _label_loss(logits, cells)


def distilling_loss(
    teacher: run.Network, network: Network, cells: Cells, rng: np.random.Generator
) -> Tensor:
    """Teach a reader the labels, and also its teacher's chances and features."""
    patches = _all_framed(cells, rng)
    logits, features = _outputs(network, patches)
    return _distance_from_teacher(teacher, patches, logits, features) + _label_loss(logits, cells)


def adapting_loss(
    parent: run.Network, network: Network, cells: Cells, rng: np.random.Generator
) -> Tensor:
    """Teach a reader the labels, and keep it close to its parent on the cells that aren't novel.

    The features count too, so that what was fitted on the parent's features stays valid.
    """
    patches = _all_framed(cells, rng)
    logits, features = _outputs(network, patches)
    familiar = ~cells["novel"]
    drift = torch.zeros(len(cells))
    drift[familiar] = _distance_from_teacher(
        parent, patches[familiar], logits[familiar], features[familiar]
    )
    return drift + _label_loss(logits, cells)


def survey_loss(network: Network, cells: Cells, rng: np.random.Generator) -> Tensor:
    """Turn and mirror cells at random, and teach the survey how they lie and what they hold."""
    ways = rng.integers(survey.WAYS, size=len(cells))
    patches = []
    for patch, way in zip(halve(cells["patch"]), ways, strict=True):
        turned = np.rot90(patch, -way)
        patches.append(turned.T if way >= 4 else turned)  # the last four ways are mirror images
    logits, _ = _outputs(network, np.array(patches))
    without_digit = np.where(cells["label"] == EMPTY, survey.BLANK, survey.CLUTTER)
    kinds = torch.from_numpy(np.where(cells["label"] < EMPTY, ways, without_digit))
    printed = torch.tensor(cells["printed"]).float()
    kind_loss = functional.cross_entropy(logits[:, : survey.PRINTED], kinds, reduction="none")
    print_loss = functional.binary_cross_entropy_with_logits(
        logits[:, survey.PRINTED], printed, reduction="none"
    )
    # A digit written back to front says nothing about how its sheet lies.
    return (kind_loss + print_loss) * torch.tensor(cells["label"] < REVERSED)


def framer_loss(network: Network, cells: Cells, _: np.random.Generator) -> Tensor:
    """Teach the framer where each cell's ink is, and how large."""
    guessed_inks = _outputs(network, halve(cells["patch"]))[0]
    inks = torch.tensor(cells["ink"])
    errors = functional.smooth_l1_loss(guessed_inks, inks, reduction="none", beta=0.03)
    return FRAMER_LOSS_SCALE * errors.mean(dim=1)
