"""The training loop, and what each network is to learn from a batch of cells."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kq_vision.digits.reader import EMPTY
from kq_vision.imaging.patches import PATCH_PX, Array, network_input
from tools.training.cells import Cells
from tools.training.networks import Network

BATCH = 256
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.08
WARM_UP = 0.03  # share of the steps
LABEL_NOISE = 0.002  # some of the public sets' labels are wrong

Loss = Callable[[Network, Cells], Tensor]


def _logits(network: Network, patches: Array) -> Tensor:
    batch = torch.from_numpy(network_input(patches)).contiguous(memory_format=torch.channels_last)
    with torch.autocast("cpu"):
        logits: Tensor = network(batch)[0]
    return logits.float()


def reader_loss(network: Network, cells: Cells) -> Tensor:
    # Shifted by a pixel or two, so that no epoch repeats the last.
    padded = np.pad(cells.patches, ((0, 0), (2, 2), (2, 2)), mode="edge")
    x, y = torch.randint(3, (2, 2)).sum(dim=0).tolist()
    logits = _logits(network, padded[:, y : y + PATCH_PX, x : x + PATCH_PX])
    return functional.cross_entropy(
        logits, torch.from_numpy(cells.labels), label_smoothing=LABEL_NOISE
    )


def survey_loss(network: Network, cells: Cells) -> Tensor:
    turns = np.arange(BATCH) // (BATCH // 4)
    quarters = enumerate(np.split(cells.patches, 4))
    patches = np.concatenate([np.rot90(part, -turn, (1, 2)) for turn, part in quarters])
    logits = _logits(network, patches)
    kinds = torch.from_numpy(np.where(cells.labels < EMPTY, turns, cells.labels - EMPTY + 4))
    printed = torch.from_numpy(cells.printed).float()
    print_loss = functional.binary_cross_entropy_with_logits(logits[:, 6], printed)
    return functional.cross_entropy(logits[:, :6], kinds) + print_loss


def framer_loss(network: Network, cells: Cells) -> Tensor:
    inks = torch.from_numpy(cells.inks)
    return 5 * functional.smooth_l1_loss(_logits(network, cells.patches), inks, beta=0.03)


def fit(network: Network, loss_of: Loss, cells: Cells, epochs: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    named = dict(network.named_parameters())
    matrices = [
        named.pop(name) for name in list(named) if name.endswith(("matrix", "head.0.weight"))
    ]
    optimisers = [
        torch.optim.Muon(matrices, LEARNING_RATE, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(named.values(), LEARNING_RATE, weight_decay=0),
    ]
    per_epoch = len(cells.labels) // BATCH
    network.train()
    for epoch in range(epochs):
        order, total = rng.permutation(len(cells.labels)), 0.0
        for step in range(per_epoch):
            progress = (epoch * per_epoch + step + 1) / (epochs * per_epoch)
            loss = loss_of(network, cells.only(order[step * BATCH : (step + 1) * BATCH]))
            network.zero_grad()
            torch.autograd.backward(loss)
            for optimiser in optimisers:
                rate = LEARNING_RATE * min(progress / WARM_UP, 1 - progress)
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
            total += loss.item()
        print(f"epoch {epoch + 1} of {epochs}: loss {total / per_epoch:.4f}", flush=True)
