"""The training loop, and a plan for training each network with it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from kq_vision.arrays import Floats, Integers
from kq_vision.networks import run
from kq_vision.photos.patches import halve
from tools.training import losses, networks
from tools.training.cells import DROPPED, Cells
from tools.training.muon import Muon
from tools.training.networks import Network

BATCH = 256  # cells in each step
LEARNING_RATE = 3e-3  # at its highest, for a network without a parent
WEIGHT_DECAY = 0.08
WARM_UP = 0.03  # the share of the steps over which the learning rate rises; then it falls to 0
SHEET_LOSS_SLACK = 0.03  # added to a sheet's mean loss, so that an easy sheet is repeated less


@dataclass(frozen=True)
class Plan:
    """How one network is built and trained."""

    build: Callable[[], Network]
    loss: losses.Loss
    rate_with_parent: float  # the share of `LEARNING_RATE` when it starts from a trained network
    # A cell's chance to be repeated grows with its loss, between these two bounds. With equal
    # bounds, all cells are repeated equally often.
    hardness: tuple[float, float] = (1, 1)
    frozen_norms: bool = False  # the batch norms keep their statistics


PLANS = {
    "framer": Plan(networks.framer, losses.framer_loss, 0.5),
    "survey": Plan(networks.survey, losses.survey_loss, 0.15),
    "reader": Plan(networks.reader, losses.reader_loss, 0.12, (0.03, 0.35)),
}


def distilling(teacher: Path) -> Plan:
    """Plan a slim reader that learns to read as its wider `teacher` does."""
    loss = partial(losses.distilling_loss, run.Network(teacher))
    return replace(PLANS["reader"], build=networks.slim_reader, loss=loss, rate_with_parent=0.2)


def adapting(parent: Path) -> Plan:
    """Plan a slim reader that learns worn sheets, and otherwise stays like its slim `parent`."""
    loss = partial(losses.adapting_loss, run.Network(parent))
    return Plan(networks.slim_reader, loss, 0.15, (0.03, 0.6), frozen_norms=True)


def _batches(hardness: Floats, new: Integers, passes: float, rng: np.random.Generator) -> Integers:
    """Mix the `new` cells with repeats of hard ones, and give their indices as [steps, BATCH].

    A cell's hardness is measured against the rest of its sheet. If all cells of a sheet are hard,
    the photo is just poor, and repeating them would teach little.
    """
    sheets = hardness.reshape(-1, 36)
    weights = (sheets / (sheets.mean(axis=1, keepdims=True) + SHEET_LOSS_SLACK)).ravel()
    repeats = rng.choice(len(hardness), round(len(new) * (passes - 1)), p=weights / weights.sum())
    chosen = rng.permutation(np.concatenate([new, repeats]))
    return np.resize(chosen, (max(len(chosen) // BATCH, 1), BATCH))


def _optimisers(network: Network) -> list[torch.optim.Optimizer]:
    """Give Muon the hidden layers' matrices, and AdamW all other weights."""
    weights = dict(network.named_parameters())
    names = [name for name in weights if name.endswith(("matrix", "head.0.weight"))]
    matrices = [weights.pop(name) for name in names]
    return [Muon(matrices, WEIGHT_DECAY), torch.optim.AdamW(weights.values(), weight_decay=0)]


def train(
    plan: Plan,
    cells: Cells,
    rounds: Iterable[range],
    passes: float,
    seed: int,
    parent: Path | None,
    checkpoint: Path,
) -> Network:
    """Train a network, starting from the weights of the exported `parent` if there is one.

    `rounds` gives the indices of each stretch of `cells`, as soon as that stretch has been drawn.
    `passes` is how often a cell is seen on average. After each round, everything is saved in the
    `checkpoint`, and a second call goes on from there to the same result.
    """
    torch.set_num_threads(1)  # the result then doesn't depend on the number of cores
    torch.manual_seed(seed)
    network = plan.build()
    rate = LEARNING_RATE * (plan.rate_with_parent if parent else 1)
    if parent:
        networks.load(network, parent, losses.as_input(halve(cells["patch"][: 4 * BATCH])))
    optimisers = _optimisers(network)
    saved_parts = network, *optimisers
    hardness = np.zeros(len(cells))  # each cell's last loss; 0 for a cell that wasn't seen yet
    cells_done = 0
    if checkpoint.exists():
        cells_done, saved_hardness, states = torch.load(checkpoint)
        hardness = saved_hardness.numpy()
        for part, state in zip(saved_parts, states, strict=True):
            part.load_state_dict(state)
    for stretch in rounds:
        if stretch.start < cells_done:
            continue
        rng = np.random.default_rng([seed, stretch.start])
        torch.manual_seed(int(rng.integers(2**31)))
        new = stretch.start + np.flatnonzero(cells["label"][stretch] != DROPPED)
        hardness[new] = plan.hardness[0]
        batches = _batches(hardness, new, passes, rng)
        new_losses = []
        network.train(not plan.frozen_norms)
        for step, batch in enumerate(batches):
            progress = (stretch.start + len(stretch) * (step + 0.5) / len(batches)) / len(cells)
            loss = plan.loss(network, cells[batch], rng)
            hardness[batch] = loss.detach().numpy().clip(*plan.hardness)
            new_losses += loss.detach().numpy()[batch >= stretch.start].tolist()
            network.zero_grad()
            torch.autograd.backward(loss.mean())
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min(progress / WARM_UP, 1 - progress)
                optimiser.step()
        states = [part.state_dict() for part in saved_parts]
        unfinished = checkpoint.with_suffix(".part")  # so that stopping can't spoil the checkpoint
        torch.save((stretch.stop, torch.from_numpy(hardness), states), unfinished)
        unfinished.replace(checkpoint)
        share = stretch.stop / len(cells)
        print(f"{share:.0%}: loss on new cells {np.mean(new_losses):.4f}", flush=True)
    return network
