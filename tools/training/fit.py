"""The training loop, and what each network is to learn from a batch of cells."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kq_vision.arrays import Floats, Grey, Integers, Patches
from kq_vision.digits.framing import frame
from kq_vision.digits.network import REVERSED
from kq_vision.digits.reader import EMPTY
from kq_vision.locate import survey
from kq_vision.networks import run
from kq_vision.photos.patches import PATCH_PX, halve, network_input
from tools.training import networks
from tools.training.cells import DROPPED, Cells
from tools.training.muon import BFLOAT16, Muon
from tools.training.networks import Network

BATCH = 256
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.08
WARM_UP = 0.03  # share of the steps
LABEL_NOISE = 0.002  # some of the public sets' labels are wrong
SHEET_LOSS_SLACK = 0.03  # so that a sheet with nothing hard on it comes less often
WARP_PX = 2  # of a large patch, for ink as large as the cell
# For a reader that learns from another. Softened chances teach the unlikely digits' order too.
TEMPERATURE, FEATURE_WEIGHT = 2.0, 0.5
_PLACES = np.dstack(np.meshgrid(*[np.arange(2 * PATCH_PX, dtype=np.float32)] * 2))

Loss = Callable[[Network, Cells, np.random.Generator], Tensor]  # of each cell


def _input(patches: Patches) -> Tensor:
    return torch.from_numpy(network_input(patches)).contiguous(memory_format=torch.channels_last)


def _outputs(network: Network, patches: Patches) -> tuple[Tensor, Tensor]:
    with torch.autocast("cpu", enabled=BFLOAT16):
        logits, features = network(_input(patches))
    return logits.float(), features.float()


def _logits(network: Network, patches: Patches) -> Tensor:
    return _outputs(network, patches)[0]


def _framed(patch: Grey, ink: Floats, rng: np.random.Generator) -> Grey:
    """A little differently each time, so that a hard cell can't be learnt by heart."""
    side = len(patch)
    warp = rng.standard_normal((4, 4, 2), np.float32) * np.float32(WARP_PX * ink[2] * rng.random())
    places = _PLACES + cv2.resize(warp, (side, side), interpolation=cv2.INTER_CUBIC)
    warped = cv2.remap(patch, *cv2.split(places), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    ink = ink + rng.normal(0, 0.02, 3)
    return frame(warped, ink, np.exp(rng.normal(-0.03, 0.06)), rng.normal(0, 3.5))


def _all_framed(cells: Cells, rng: np.random.Generator) -> Patches:
    inks = zip(cells["patch"], cells["found"], strict=True)
    return np.array([_framed(patch, ink, rng) for patch, ink in inks])


def _label_loss(logits: Tensor, cells: Cells) -> Tensor:
    labels = torch.tensor(cells["label"])
    return functional.cross_entropy(logits, labels, reduction="none", label_smoothing=LABEL_NOISE)


def _reader_loss(network: Network, cells: Cells, rng: np.random.Generator) -> Tensor:
    return _label_loss(_logits(network, _all_framed(cells, rng)), cells)


def _pupil_loss(
    teacher: run.Network, network: Network, cells: Cells, rng: np.random.Generator
) -> Tensor:
    """How far a reader is from its teacher's chances and features, and from the labels."""
    framed = _all_framed(cells, rng)
    logits, features = _outputs(network, framed)
    taught, seen = (torch.tensor(each).float() for each in teacher(framed))
    softened = [functional.log_softmax(each / TEMPERATURE, dim=1) for each in (logits, taught)]
    apart = functional.kl_div(softened[0], softened[1], reduction="none", log_target=True)
    unlike = (features - seen).square().mean(dim=1) / seen.var(dim=0).mean()
    loss = TEMPERATURE**2 * apart.sum(dim=1) + FEATURE_WEIGHT * unlike
    return loss + _label_loss(logits, cells)


def _adapting_loss(
    parent: run.Network, network: Network, cells: Cells, rng: np.random.Generator
) -> Tensor:
    """Learn the novel cells from their labels, and keep to the parent on all other cells."""
    framed = _all_framed(cells, rng)
    logits, features = _outputs(network, framed)
    familiar = ~cells["novel"]
    taught, seen = (torch.tensor(each).float() for each in parent(framed[familiar]))
    softened = [
        functional.log_softmax(each / TEMPERATURE, dim=1) for each in (logits[familiar], taught)
    ]
    apart = functional.kl_div(softened[0], softened[1], reduction="none", log_target=True)
    unlike = (features[familiar] - seen).square().mean(dim=1) / seen.var(dim=0).mean()
    drift = torch.zeros(len(cells))
    drift[familiar] = TEMPERATURE**2 * apart.sum(dim=1) + FEATURE_WEIGHT * unlike
    return drift + _label_loss(logits, cells)


def _survey_loss(network: Network, cells: Cells, rng: np.random.Generator) -> Tensor:
    ways = rng.integers(survey.WAYS, size=len(cells))
    turned = (np.rot90(patch, -way) for patch, way in zip(halve(cells["patch"]), ways, strict=True))
    patches = [patch.T if way >= 4 else patch for patch, way in zip(turned, ways, strict=True)]
    logits = _logits(network, np.array(patches))
    others = np.where(cells["label"] == EMPTY, survey.BLANK, survey.CLUTTER)
    kinds = torch.from_numpy(np.where(cells["label"] < EMPTY, ways, others))
    printed = torch.tensor(cells["printed"]).float()
    kind_loss = functional.cross_entropy(logits[:, : survey.PRINTED], kinds, reduction="none")
    print_loss = functional.binary_cross_entropy_with_logits(
        logits[:, survey.PRINTED], printed, reduction="none"
    )
    # A digit written back to front says nothing about how its sheet lies.
    return (kind_loss + print_loss) * torch.tensor(cells["label"] < REVERSED)


def _framer_loss(network: Network, cells: Cells, _: np.random.Generator) -> Tensor:
    found, inks = _logits(network, halve(cells["patch"])), torch.tensor(cells["ink"])
    return 5 * functional.smooth_l1_loss(found, inks, reduction="none", beta=0.03).mean(dim=1)


@dataclass(frozen=True)
class Plan:
    build: Callable[[], Network]
    loss: Loss
    warm_rate: float  # of the learning rate, when it starts from a trained network
    # Losses between which a cell's chance to come again grows. Most are soon easy.
    hardness: tuple[float, float] = (1, 1)
    frozen_norms: bool = False


PLANS = {
    "framer": Plan(networks.framer, _framer_loss, 0.5),
    "survey": Plan(networks.survey, _survey_loss, 0.15),
    "reader": Plan(networks.reader, _reader_loss, 0.12, (0.03, 0.35)),
}


def distilling(teacher: Path) -> Plan:
    """The plan for a slim reader that learns to read as the `teacher` does."""
    loss = partial(_pupil_loss, run.Network(teacher))
    return replace(PLANS["reader"], build=networks.slim_reader, loss=loss, warm_rate=0.2)


def adapting(parent: Path) -> Plan:
    """The plan for a slim reader that learns new kinds of cells, and otherwise stays as it is."""
    loss = partial(_adapting_loss, run.Network(parent))
    return Plan(networks.slim_reader, loss, 0.1, (0.03, 0.6), frozen_norms=True)


def _batches(losses: Floats, new: Integers, passes: float, rng: np.random.Generator) -> Integers:
    """[steps, BATCH]: each new cell once, among earlier ones that are drawn by their loss.

    That counts against the rest of its sheet: where all cells are hard, the photo is just poor.
    """
    sheets = losses.reshape(-1, 36)
    weights = (sheets / (sheets.mean(axis=1, keepdims=True) + SHEET_LOSS_SLACK)).ravel()
    again = rng.choice(len(losses), round(len(new) * (passes - 1)), p=weights / weights.sum())
    chosen = rng.permutation(np.concatenate([new, again]))
    return np.resize(chosen, (max(len(chosen) // BATCH, 1), BATCH))


def train(
    plan: Plan,
    cells: Cells,
    rounds: Iterable[range],
    passes: float,
    seed: int,
    parent: Path | None,
    saved: Path,
) -> Network:
    """`rounds` gives each stretch of the cells once it is drawn.

    Each round is `saved`, and a second call goes on from there to the same result.
    """
    torch.set_num_threads(1)  # the result then doesn't depend on the number of cores
    torch.manual_seed(seed)
    losses, done = np.zeros(len(cells)), 0
    network, rate = plan.build(), LEARNING_RATE * (plan.warm_rate if parent else 1)
    if parent:
        networks.load(network, parent, _input(halve(cells["patch"][: 4 * BATCH])))
    named = dict(network.named_parameters())
    matrices = [named.pop(key) for key in list(named) if key.endswith(("matrix", "head.0.weight"))]
    optimisers = [Muon(matrices, WEIGHT_DECAY), torch.optim.AdamW(named.values(), weight_decay=0)]
    parts = network, *optimisers
    if saved.exists():
        done, stored_losses, states = torch.load(saved)
        losses = stored_losses.numpy()
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for stretch in (each for each in rounds if each.start >= done):
        rng = np.random.default_rng([seed, stretch.start])
        torch.manual_seed(int(rng.integers(2**31)))
        new = stretch.start + np.flatnonzero(cells["label"][stretch] != DROPPED)
        losses[new] = plan.hardness[0]
        batches, first_losses = _batches(losses, new, passes, rng), []
        network.train(not plan.frozen_norms)
        for step, batch in enumerate(batches):
            progress = (stretch.start + len(stretch) * (step + 0.5) / len(batches)) / len(cells)
            loss = plan.loss(network, cells[batch], rng)
            losses[batch] = loss.detach().numpy().clip(*plan.hardness)
            first_losses += loss.detach().numpy()[batch >= stretch.start].tolist()
            network.zero_grad()
            torch.autograd.backward(loss.mean())
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min(progress / WARM_UP, 1 - progress)
                optimiser.step()
        state = stretch.stop, torch.from_numpy(losses), [part.state_dict() for part in parts]
        torch.save(state, unfinished := saved.with_suffix(".part"))
        unfinished.replace(saved)
        share = stretch.stop / len(cells)
        print(f"{share:.0%}: loss on new cells {np.mean(first_losses):.4f}", flush=True)
    return network
