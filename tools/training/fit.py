"""The training loop, and what each network is to learn from a batch of cells."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kq_vision.arrays import Floats, Patches
from kq_vision.digits.framing import frame
from kq_vision.digits.reader import EMPTY
from kq_vision.imaging.patches import halve, network_input
from kq_vision.locate import survey
from tools.training import networks
from tools.training.cells import Cells
from tools.training.muon import Muon
from tools.training.networks import Network

BATCH = 256
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.08
WARM_UP = 0.03  # share of the steps
LABEL_NOISE = 0.002  # some of the public sets' labels are wrong
# A pass takes this share of the cells: first those not yet seen, then by their last loss.
PASS_SHARE = 0.25
UNSEEN = 1e6
# Emulated, bfloat16 is far slower than float32.
_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()

Loss = Callable[[Network, Cells, np.random.Generator], Tensor]  # of each cell


def _input(patches: Patches) -> Tensor:
    return torch.from_numpy(network_input(patches)).contiguous(memory_format=torch.channels_last)


def _logits(network: Network, patches: Patches) -> Tensor:
    with torch.autocast("cpu", enabled=_BFLOAT16):
        logits: Tensor = network(_input(patches))[0]
    return logits.float()


def _framed(cells: Cells, rng: np.random.Generator) -> Patches:
    """A little differently each time, so that no pass repeats the last."""
    count = len(cells.labels)
    inks = cells.inks + rng.normal(0, 0.02, (count, 3))
    zooms, turns = np.exp(rng.normal(-0.03, 0.06, count)), rng.normal(0, 3.5, count)
    return np.array(list(map(frame, cells.patches, inks, zooms, turns)))


def _reader_loss(network: Network, cells: Cells, rng: np.random.Generator) -> Tensor:
    logits, labels = _logits(network, _framed(cells, rng)), torch.from_numpy(cells.labels)
    return functional.cross_entropy(logits, labels, reduction="none", label_smoothing=LABEL_NOISE)


def _survey_loss(network: Network, cells: Cells, rng: np.random.Generator) -> Tensor:
    ways = rng.integers(survey.WAYS, size=len(cells.labels))
    turned = (np.rot90(patch, -way) for patch, way in zip(halve(cells.patches), ways, strict=True))
    patches = [patch.T if way >= 4 else patch for patch, way in zip(turned, ways, strict=True)]
    logits = _logits(network, np.array(patches))
    others = np.where(cells.labels == EMPTY, survey.BLANK, survey.CLUTTER)
    kinds = torch.from_numpy(np.where(cells.labels < EMPTY, ways, others))
    printed = torch.from_numpy(cells.printed).float()
    kind_loss = functional.cross_entropy(logits[:, : survey.PRINTED], kinds, reduction="none")
    return kind_loss + functional.binary_cross_entropy_with_logits(
        logits[:, survey.PRINTED], printed, reduction="none"
    )


def _framer_loss(network: Network, cells: Cells, _: np.random.Generator) -> Tensor:
    found, inks = _logits(network, halve(cells.patches)), torch.from_numpy(cells.inks)
    return 5 * functional.smooth_l1_loss(found, inks, reduction="none", beta=0.03).mean(dim=1)


@dataclass(frozen=True)
class Plan:
    build: Callable[[], Network]
    loss: Loss
    passes: float  # against the reader's
    warm_rate: float  # of the learning rate, when it starts from a trained network
    # Losses between which a cell's chance of another pass grows. Most are soon easy.
    hardness: tuple[float, float] = (1, 1)


PLANS = {
    "framer": Plan(networks.framer, _framer_loss, 0.5, 0.7),
    "survey": Plan(networks.survey, _survey_loss, 1.25, 1),
    "reader": Plan(networks.reader, _reader_loss, 1, 0.45, (0.06, 0.4)),
}


def _chosen(losses: Floats, plan: Plan, rng: np.random.Generator) -> np.ndarray:
    """[steps, BATCH]: a weighted draw of the cells, none twice."""
    weights = np.where(losses == UNSEEN, UNSEEN, losses.clip(*plan.hardness))
    steps = max(1, int(PASS_SHARE * len(losses)) // BATCH)
    first = np.argsort(rng.exponential(size=len(losses)) / weights)[: steps * BATCH]
    return rng.permutation(first).reshape(steps, -1)


def train(
    name: str, cells: Cells, passes: int, seed: int, parent: Path | None, saved: Path, out: Path
) -> None:
    """Each pass is `saved`, and a second call goes on from there to the same result."""
    torch.set_num_threads(1)  # the result then doesn't depend on the number of cores
    torch.manual_seed(seed)
    plan, losses, done = PLANS[name], np.full(len(cells.labels), UNSEEN), 0
    network, rate = plan.build(), LEARNING_RATE * (plan.warm_rate if parent else 1)
    if parent:
        some = cells.only(np.random.default_rng(seed).integers(len(losses), size=4 * BATCH))
        networks.load(network, parent, _input(halve(some.patches)))
    named = dict(network.named_parameters())
    matrices = [named.pop(key) for key in list(named) if key.endswith(("matrix", "head.0.weight"))]
    optimisers = [Muon(matrices, WEIGHT_DECAY), torch.optim.AdamW(named.values(), weight_decay=0)]
    parts = network, *optimisers
    if saved.exists():
        done, stored_losses, states = torch.load(saved)
        losses = stored_losses.numpy()
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for number in range(done, passes):
        rng = np.random.default_rng([seed, number])
        torch.manual_seed(int(rng.integers(2**31)))
        batches = _chosen(losses, plan, rng)
        network.train()
        for step, batch in enumerate(batches):
            progress = (number + (step + 0.5) / len(batches)) / passes
            loss = plan.loss(network, cells.only(batch), rng)
            losses[batch] = loss.detach().numpy()
            network.zero_grad()
            torch.autograd.backward(loss.mean())
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min(progress / WARM_UP, 1 - progress)
                optimiser.step()
        state = number + 1, torch.from_numpy(losses), [part.state_dict() for part in parts]
        torch.save(state, unfinished := saved.with_suffix(".part"))
        unfinished.replace(saved)
        print(f"pass {number + 1} of {passes}: loss {losses[batches].mean():.4f}", flush=True)
    networks.export(network, out)
