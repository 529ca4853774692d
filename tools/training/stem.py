"""Speed up an exported network's first convolution, its stem, which OpenCV runs very slowly.

OpenCV is slow on an input with only two channels. But a 5×5 kernel with a stride gives the same
result as a smaller kernel without one, if each block of pixels is first stacked into channels.
In that form, the stem takes OpenCV a quarter of the time.
"""

import math

import numpy as np
import onnx
from onnx import helper, numpy_helper

from kq_vision.arrays import Floats
from kq_vision.photos.patches import PATCH_PX

SIDE = 5  # of the original kernel, in pixels


def stack(model: onnx.ModelProto) -> None:
    """Rewrite a model's first convolution so that it works on stacked blocks of pixels."""
    convolution = model.graph.node[0]
    (weights,) = (part for part in model.graph.initializer if part.name == convolution.input[1])
    stride = helper.get_node_attr_value(convolution, "strides")[0]
    before = stride - SIDE // 2  # the new kernel starts a whole block before its output
    blocks = math.ceil((before + SIDE) / stride)
    pad = before, blocks * stride - before - SIDE
    kernel = np.pad(numpy_helper.to_array(weights), [(0, 0), (0, 0), pad, pad])
    kernel = kernel.reshape(len(kernel), -1, blocks, stride, blocks, stride)
    kernel = kernel.transpose(0, 3, 5, 1, 2, 4).reshape(len(kernel), -1, blocks, blocks)
    weights.CopyFrom(numpy_helper.from_array(kernel, weights.name))
    cells, *constants = convolution.input
    sizes = {"kernel_shape": [blocks] * 2, "pads": [1, 1, blocks - 2, blocks - 2]}
    convolution.CopyFrom(
        helper.make_node("Conv", ["blocks", *constants], convolution.output, **sizes)
    )
    # Not SpaceToDepth, which OpenCV 4.10 can't do for any number of cells.
    side = PATCH_PX // stride
    shapes = {
        "split": [-1, 2, side, stride, side, stride],
        "joined": [-1, 2 * stride**2, side, side],
    }
    model.graph.initializer.extend(
        numpy_helper.from_array(np.array(shape, np.int64), name) for name, shape in shapes.items()
    )
    for node in reversed(
        [
            helper.make_node("Reshape", [cells, "split"], ["pixels"]),
            helper.make_node("Transpose", ["pixels"], ["stacked"], perm=[0, 3, 5, 1, 2, 4]),
            helper.make_node("Reshape", ["stacked", "joined"], ["blocks"]),
        ]
    ):
        model.graph.node.insert(0, node)


def unstacked(kernel: Floats, stride: int) -> Floats:
    """Recover the original 5×5 kernel from the one that `stack` made."""
    outputs, _, blocks, _ = kernel.shape
    kernel = kernel.reshape(outputs, stride, stride, -1, blocks, blocks).transpose(0, 3, 4, 1, 5, 2)
    original = slice(stride - SIDE // 2, stride - SIDE // 2 + SIDE)
    return kernel.reshape(outputs, -1, blocks * stride, blocks * stride)[..., original, original]
