"""The three networks in PyTorch, with their export to ONNX and their import from it.

All three take their input from `patches.network_input`.
"""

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
    """A 3×3 convolution with batch norm. Its weights are kept as a matrix, which Muon needs."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        """Make random weights for so many input and output channels."""
        super().__init__()
        self.matrix = nn.Parameter(torch.randn(outputs, 9 * inputs) / (9 * inputs) ** 0.5)
        self.norm = nn.BatchNorm2d(outputs)
        self.stride = stride

    def forward(self, x: Tensor) -> Tensor:
        """Convolve and normalise."""
        kernel = self.matrix.view(self.norm.num_features, 3, 3, -1).permute(0, 3, 1, 2)
        out: Tensor = self.norm(functional.conv2d(x, kernel, None, self.stride, 1))
        return out


class Stage(nn.Module):
    """Halves the resolution, and then refines the result with a residual block."""

    def __init__(self, inputs: int, outputs: int, block_widths: list[int]) -> None:
        """Build a stage with so many input and output channels.

        `block_widths` has the output channels of each convolution in the block. It may be empty.
        """
        super().__init__()
        self.shrink = Convolution(inputs, outputs, 2)
        self.block = nn.ModuleList(
            Convolution(*pair) for pair in pairwise([outputs, *block_widths])
        )

    def forward(self, x: Tensor) -> Tensor:
        """Shrink the input, and add the block's correction to it."""
        x = self.shrink(x).relu()
        refined = x
        for index, convolution in enumerate(self.block):
            refined = convolution(refined.relu() if index else refined)
        return (x + refined).relu() if self.block else x


class Network(nn.Module):
    """A first convolution, some stages, and two dense layers."""

    def __init__(
        self,
        stride: int,
        width: int,
        stages: list[tuple[int, list[int]]],
        outputs: int,
        dropout: float = 0.1,
    ) -> None:
        """Build a network with random weights.

        Args:
            stride: The step of the first convolution, in pixels.
            width: The output channels of the first convolution.
            stages: For each `Stage`, its output channels and its `block_widths`.
            outputs: The number of logits.
            dropout: The share of the last hidden layer that each step of training leaves out.
        """
        super().__init__()
        layers: list[nn.Module] = [
            nn.Conv2d(2, width, stem.SIDE, stride, 2, bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(),
        ]
        self.stride = stride
        side = PATCH_PX // stride
        for channels, block in stages:
            layers.append(Stage(width, channels, block))
            width = channels
            side //= 2
        self.body = nn.Sequential(*layers, nn.Flatten())
        self.head = nn.Sequential(
            nn.Linear(width * side * side, width, bias=False),
            nn.BatchNorm1d(width),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(width, outputs),
        )

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Give the logits, and the features under them, which tell how alike two cells look."""
        features = self.body(x)
        return self.head(features), features


def reader() -> Network:
    """Build the wide reader. `network.COUNTS_AS` lists its outputs."""
    return Network(2, 32, [(64, [64, 64]), (128, [128, 128]), (128, [])], len(COUNTS_AS))


def slim_reader() -> Network:
    """Build the reader with half the channels inside each block, which is a third less work."""
    return Network(2, 32, [(64, [32, 64]), (128, [64, 128]), (128, [])], len(COUNTS_AS), dropout=0)


def survey() -> Network:
    """Build the survey. Its outputs: a digit lying each of eight ways, blank, clutter, printed."""
    return Network(3, 16, [(32, [32]), (48, [48]), (64, [])], PRINTED + 1)


def framer() -> Network:
    """Build the framer. `framing.find_ink` describes its outputs."""
    return Network(3, 16, [(24, [24]), (32, []), (48, [])], 3, dropout=0)


def _prune(stored: dict[str, Tensor], block: str, width: int) -> None:
    """Narrow a stored block to the `width` inner channels that add most to its output."""
    gain = stored[f"{block}.0.norm.weight"].abs()
    shift = stored[f"{block}.0.norm.bias"]
    second = stored[f"{block}.1.matrix"]
    reach = (gain + shift).clip(0)  # how large each channel's values get, after the ReLU
    strongest = (reach * second.square().sum(dim=(0, 1, 2)).sqrt()).topk(width).indices
    stored[f"{block}.1.matrix"] = second[..., strongest]
    for name in stored:
        if name.startswith(f"{block}.0."):
            stored[name] = stored[name][strongest]


@torch.no_grad()
def load(network: Network, path: Path, cells: Tensor) -> None:
    """Give a network the weights of an exported one, which may be narrower, or have wider blocks.

    Channels that the exported network lacks keep their random start, but don't affect the others
    yet. The export has folded the first batch norm into its convolution, so that batch norm gets
    new statistics from the sample `cells`.
    """
    graph = onnx.load(path).graph
    stored = {
        part.name: torch.tensor(onnx.numpy_helper.to_array(part)) for part in graph.initializer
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
    """Write a network as an ONNX file, and check that OpenCV computes the same from that file."""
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
    model = onnx.load(path)
    stem.stack(model)
    onnx.save(model, path)
    patches = np.random.default_rng(0).integers(256, size=(2, PATCH_PX, PATCH_PX), dtype=np.uint8)
    trained = network(torch.from_numpy(network_input(patches)))[0].detach()
    np.testing.assert_allclose(run.Network(path)(patches)[0], trained, atol=1e-3)
