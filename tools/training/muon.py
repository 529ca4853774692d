"""The Muon optimiser, which makes each step on a matrix of weights orthogonal.

PyTorch has its own, but that always computes in bfloat16, which many processors lack.
"""

import torch
from torch import Tensor

BFLOAT16 = torch.cpu._is_avx512_bf16_supported()  # emulated, it is far slower than float32
MOMENTUM = 0.95
_QUINTIC = 3.4445, -4.775, 2.0315  # Jordan et al., 2024: five steps take singular values near 1


def _orthogonal(matrix: Tensor) -> Tensor:
    """Approximate the nearest orthogonal matrix, for a matrix that is no taller than wide."""
    a, b, c = _QUINTIC
    x = matrix / (matrix.norm() + 1e-7)
    x = x.bfloat16() if BFLOAT16 else x
    for _ in range(5):
        gram = x @ x.T
        x = a * x + (b * gram + c * gram @ gram) @ x
    return x.float()


class Muon(torch.optim.Optimizer):
    """Optimises matrices, in steps that are as large as AdamW's at the same learning rate."""

    def __init__(self, matrices: list[Tensor], weight_decay: float) -> None:
        """Take charge of the `matrices`. The training loop sets the learning rate for each step."""
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        """Move each matrix against the running average of its gradients."""
        (group,) = self.param_groups
        for matrix in group["params"]:
            average = self.state[matrix].setdefault("average", torch.zeros_like(matrix))
            average.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(average, MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(direction, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)
