"""The three networks, and their export to ONNX. All take `patches.network_input`."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from kq_vision.digits.network import COUNTS_AS
from kq_vision.locate.survey import PRINTED
from kq_vision.networks import run
from kq_vision.photos.patches import PATCH_PX, network_input
from tools.training import stem


class Convolution(nn.Module):
    """3×3 with batch norm. The weights are a matrix, as the Muon optimiser takes nothing else."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.matrix = nn.Parameter(torch.randn(outputs, 9 * inputs) / (9 * inputs) ** 0.5)
        self.norm = nn.BatchNorm2d(outputs)
        self.stride = stride

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.matrix.view(self.norm.num_features, 3, 3, -1).permute(0, 3, 1, 2)
        out: Tensor = self.norm(functional.conv2d(x, kernel, None, self.stride, 1))
        return out


class Stage(nn.Module):
    """Halves the resolution, then refines with a residual block of convolutions so `wide`."""

    def __init__(self, inputs: int, outputs: int, wide: list[int]) -> None:
        super().__init__()
        self.shrink = Convolution(inputs, outputs, 2)
        self.block = nn.ModuleList(Convolution(*each) for each in pairwise([outputs, *wide]))

    def forward(self, x: Tensor) -> Tensor:
        x = refined = self.shrink(x).relu()
        for index, convolution in enumerate(self.block):
            refined = convolution(refined.relu() if index else refined)
        return (x + refined).relu() if self.block else x


class Network(nn.Module):
    """Gives the logits, and the features under them, which tell how alike two cells look."""

    def __init__(
        self,
        stride: int,
        width: int,
        stages: list[tuple[int, list[int]]],
        outputs: int,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        layers: list[nn.Module] = [
            nn.Conv2d(2, width, stem.SIDE, stride, 2, bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(),
        ]
        self.stride, side = stride, PATCH_PX // stride
        for channels, block in stages:
            layers.append(Stage(width, channels, block))
            width, side = channels, side // 2
        self.body = nn.Sequential(*layers, nn.Flatten())
        self.head = nn.Sequential(
            nn.Linear(width * side * side, width, bias=False),
            nn.BatchNorm1d(width),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(width, outputs),
        )

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        features = self.body(x)
        return self.head(features), features


def reader() -> Network:
    """Outputs: as `network.COUNTS_AS` lists them."""
    return Network(2, 32, [(64, [64, 64]), (128, [128, 128]), (128, [])], len(COUNTS_AS))


def slim_reader() -> Network:
    """As `reader`, with half the channels inside each block. That is a third less work."""
    return Network(2, 32, [(64, [32, 64]), (128, [64, 128]), (128, [])], len(COUNTS_AS), dropout=0)


def survey() -> Network:
    """Outputs: a digit lying each of eight ways, blank, clutter; then whether it is printed."""
    return Network(3, 16, [(32, [32]), (48, [48]), (64, [])], PRINTED + 1)


def framer() -> Network:
    """Outputs: as `framing.find_ink`."""
    return Network(3, 16, [(24, [24]), (32, []), (48, [])], 3, dropout=0)


def _prune(stored: dict[str, Tensor], block: str, width: int) -> None:
    """Keep the `width` channels inside a block that add most to its output."""
    gain, shift = stored[f"{block}.0.norm.weight"].abs(), stored[f"{block}.0.norm.bias"]
    second = stored[f"{block}.1.matrix"]
    reach = (gain + shift).clip(0)  # of a channel's values, after the ReLU
    kept = (reach * second.square().sum(dim=(0, 1, 2)).sqrt()).topk(width).indices
    stored[f"{block}.1.matrix"] = second[..., kept]
    for name in stored:
        if name.startswith(f"{block}.0."):
            stored[name] = stored[name][kept]


@torch.no_grad()
def load(network: Network, path: Path, cells: Tensor) -> None:
    """Take over the weights of an exported network, which may be narrower, or wider in its blocks.

    What it lacks keeps its random start, but has no effect yet on what it has.
    The export folds the first batch norm into its convolution, so `cells` gives it new statistics.
    """
    graph = onnx.load(path).graph
    stored = {
        each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer
    }
    first, *convolutions = (node.input[1:] for node in graph.node if node.op_type == "Conv")
    (dense,) = (node.input[1] for node in graph.node if node.op_type == "MatMul")
    state = network.state_dict()
    matrices = [name for name in state if name.endswith("matrix")]
    for name, (source,) in zip(matrices, convolutions, strict=True):
        stored[name] = stored[source].permute(0, 2, 3, 1)
        state[name] = state[name].unflatten(1, (3, 3, -1))
    for name in matrices:
        if len(state[name]) < len(stored[name]):
            _prune(stored, name.removesuffix(".0.matrix"), len(state[name]))
    stacked, bias = (stored[name] for name in first)
    kernel = torch.tensor(stem.unstacked(stacked.numpy(), network.stride))
    variance, mean = torch.var_mean(functional.conv2d(cells, kernel, padding=2), (0, 2, 3))
    stored |= {
        "body.0.weight": kernel,
        "body.1.running_mean": mean,
        "body.1.running_var": variance,
        "body.1.weight": (variance + network.body[1].eps).sqrt(),
        "body.1.bias": bias + mean,
        "head.0.weight": stored[dense].T,
    }
    for name, values in state.items():
        if not name.endswith("num_batches_tracked"):
            values[: len(stored[name])] = 0
            values[tuple(map(slice, stored[name].shape))] = stored[name]


def export(network: Network, path: Path) -> None:
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, 2, PATCH_PX, PATCH_PX),),
        path,
        input_names=["cells"],
        output_names=["logits", "features"],
        dynamic_axes={name: {0: "n"} for name in ("cells", "logits", "features")},
        opset_version=13,
        dynamo=False,
    )
    stem.stack(model := onnx.load(path))
    onnx.save(model, path)
    patches = np.random.default_rng(0).integers(256, size=(2, PATCH_PX, PATCH_PX), dtype=np.uint8)
    trained = network(torch.from_numpy(network_input(patches)))[0].detach()
    np.testing.assert_allclose(run.Network(path)(patches)[0], trained, atol=1e-3)
