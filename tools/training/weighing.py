"""Fit the hidden layer of `weigh/clues.py`, on top of the clues' own weights."""

import numpy as np
import torch
from torch.nn import functional

from kq_vision.arrays import Floats, Integers
from kq_vision.networks.run import softmax
from kq_vision.weigh.clues import DICE

UNITS, STEPS, BATCH = 24, 4000, 512
LEARNING_RATE, WEIGHT_DECAY = 0.015, 0.05
# Most cells are beyond doubt. They are drawn less often, and count for more when they are.
PLAIN, PLAIN_SHARE = 0.997, 0.1


def fit_layer(found: Floats, truths: Integers, direct: Floats, seed: int) -> tuple[Floats, Floats]:
    """`hidden` and `mixed` of `Weights`, from the clues [cells, 10, k] and the true digits."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    odds = found[..., : len(direct)] @ direct + np.log(DICE)
    shares = np.where(softmax(odds)[range(len(truths)), truths] > PLAIN, PLAIN_SHARE, 1)
    mean, spread = found.mean(axis=(0, 1)), found.std(axis=(0, 1)) + 1e-3
    inputs, known, counts = (
        torch.tensor(each).float() for each in ((found - mean) / spread, odds, 1 / shares)
    )
    layer = torch.nn.Linear(found.shape[2], UNITS)
    mixed = torch.zeros(UNITS, requires_grad=True)
    optimiser = torch.optim.AdamW([*layer.parameters(), mixed], weight_decay=WEIGHT_DECAY)
    batches = np.random.default_rng(seed).choice(
        len(truths), (STEPS, BATCH), p=shares / shares.sum()
    )
    for step, batch in enumerate(batches):
        logits = known[batch] + layer(inputs[batch]).tanh() @ mixed
        losses = functional.cross_entropy(logits, torch.tensor(truths[batch]), reduction="none")
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / STEPS)
        optimiser.zero_grad()
        torch.autograd.backward((losses * counts[batch]).mean())
        optimiser.step()
    slopes = layer.weight.detach().numpy().T / spread[:, None]
    hidden = np.vstack([slopes, layer.bias.detach().numpy() - mean @ slopes])
    return hidden, mixed.detach().numpy()
