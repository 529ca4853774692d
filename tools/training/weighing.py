"""Fit the hidden layer of `weigh/clues.py`, which corrects the weighted sum of the clues."""

import numpy as np
import torch
from torch.nn import functional

from kq_vision.arrays import Floats, Integers
from kq_vision.networks.run import softmax
from kq_vision.weigh.clues import DICE

UNITS = 24
STEPS = 4000
BATCH = 512
LEARNING_RATE = 0.015
WEIGHT_DECAY = 0.05
# Most cells are beyond doubt. They are drawn less often, and count for more when they are.
PLAIN = 0.997  # the true digit's chance, above which a cell is beyond doubt
PLAIN_SHARE = 0.1  # such a cell is drawn a tenth as often as any other


def fit_layer(
    cell_clues: Floats, truths: Integers, direct: Floats, seed: int
) -> tuple[Floats, Floats]:
    """Fit `hidden` and `mixed` of `clues.Weights` to the clues [cells, 10, k] and the true digits.

    `direct` has the weights of the clues themselves, which stay as they are.
    """
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    odds = cell_clues[..., : len(direct)] @ direct + np.log(DICE)
    shares = np.where(softmax(odds)[range(len(truths)), truths] > PLAIN, PLAIN_SHARE, 1)
    mean = cell_clues.mean(axis=(0, 1))
    spread = cell_clues.std(axis=(0, 1)) + 1e-3
    inputs = torch.tensor((cell_clues - mean) / spread).float()
    direct_odds = torch.tensor(odds).float()
    counts = torch.tensor(1 / shares).float()
    layer = torch.nn.Linear(cell_clues.shape[2], UNITS)
    mixed = torch.zeros(UNITS, requires_grad=True)
    optimiser = torch.optim.AdamW([*layer.parameters(), mixed], weight_decay=WEIGHT_DECAY)
    batches = np.random.default_rng(seed).choice(
        len(truths), (STEPS, BATCH), p=shares / shares.sum()
    )
    for step, batch in enumerate(batches):
        logits = direct_odds[batch] + layer(inputs[batch]).tanh() @ mixed
        losses = functional.cross_entropy(logits, torch.tensor(truths[batch]), reduction="none")
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / STEPS)
        optimiser.zero_grad()
        torch.autograd.backward((losses * counts[batch]).mean())
        optimiser.step()
    # Fold the scaling of the inputs into the layer, so that it takes the clues as they are.
    slopes = layer.weight.detach().numpy().T / spread[:, None]
    hidden = np.vstack([slopes, layer.bias.detach().numpy() - mean @ slopes])
    return hidden, mixed.detach().numpy()
