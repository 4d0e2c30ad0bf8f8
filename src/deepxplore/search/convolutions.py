"""Faster first convolutions, chosen from the models' structure.

A convolution's gradient toward one or three channels fills a fraction of a vector register, and
takes half of a small model's step. So it is computed for a tile of pixels at once, and layers
that do the same to the same picture in several models run as one.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from deepxplore.backend import Tensor, keras, tf
from deepxplore.coverage.network import Network
from deepxplore.rows import Array

THIN = 8  # input channels: one vector register of floats

Replacement = tuple[keras.Layer, Callable[[Tensor], Tensor]]


def _is_thin(layer: keras.Layer) -> bool:
    return bool(
        type(layer) is keras.layers.Conv2D
        and layer.data_format == "channels_last"
        and (layer.groups, layer.dilation_rate, layer.compute_dtype) == (1, (1, 1), "float32")
        and layer.kernel.shape[2] < THIN
        and layer.activation.__name__ in ("relu", "linear")
    )


def _taps(size: int, width: int, stride: int, tile: int, same: bool) -> tuple[Array, list[int]]:
    """Along one axis: which kernel tap joins each output near a tile to each pixel of the tile.

    `width` stands for no tap. Also returns the padding that the outputs need.
    """
    outputs = -(-size // stride) if same else (size - width) // stride + 1
    before = max((outputs - 1) * stride + width - size, 0) // 2 if same else 0
    near = np.arange(-((width - 1 - before) // stride), (tile - 1 + before) // stride + 1)
    taps = np.arange(tile) + before - stride * near[:, None]
    last = (-(-size // tile) - 1) * (tile // stride) + near[-1]
    padding = [int(-near[0]), int(max(last + 1 - outputs, 0))]
    return np.where((taps >= 0) & (taps < width), taps, width), padding


def _tiled_gradient(
    upstream: Tensor, kernel: Tensor, layer: keras.Layer, shape: Sequence[int]
) -> Tensor:
    height, width, channels = shape
    wanted = (2, 4) if channels == 1 else (2, 2)
    tiles = [stride * -(-n // stride) for n, stride in zip(wanted, layer.strides, strict=True)]
    (down, pad_down), (across, pad_across) = (
        _taps(*axis, layer.padding == "same")
        for axis in zip((height, width), layer.kernel_size, layer.strides, tiles, strict=True)
    )
    taps = tf.pad(kernel, ((0, 1), (0, 1), (0, 0), (0, 0)))
    taps = tf.gather(tf.gather(taps, across, axis=1), down, axis=0)
    taps = tf.reshape(
        tf.transpose(taps, (0, 2, 5, 1, 3, 4)), (len(down), len(across), kernel.shape[3], -1)
    )
    strides = [tile // stride for tile, stride in zip(tiles, layer.strides, strict=True)]
    tiled = tf.nn.conv2d(upstream, taps, strides, [[0, 0], pad_down, pad_across, [0, 0]])
    count_down, count_across = tiled.shape[1:3]
    tiled = tf.reshape(tiled, (-1, count_across, tiles[0], tiles[1] * channels))
    whole = (-1, count_down * tiles[0], count_across * tiles[1], channels)
    return tf.reshape(tf.transpose(tiled, (0, 2, 1, 3)), whole)[:, :height, :width]


def _convolve(pictures: Tensor, layers: Sequence[keras.Layer]) -> list[Tensor]:
    """The outputs of layers that differ in their filters alone."""
    first, rectifies = layers[0], layers[0].activation.__name__ == "relu"
    kernel = tf.concat([tf.convert_to_tensor(each.kernel) for each in layers], 3)
    biases = [tf.convert_to_tensor(x.bias) if x.use_bias else tf.zeros(x.filters) for x in layers]

    def forward(values: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        output = tf.nn.conv2d(values, kernel, first.strides, first.padding.upper())
        output = tf.nn.bias_add(output, tf.concat(biases, 0))
        output = tf.nn.relu(output) if rectifies else output

        def backward(upstream: Tensor) -> Tensor:
            if rectifies:
                upstream = tf.raw_ops.ReluGrad(gradients=upstream, features=output)
            return _tiled_gradient(upstream, kernel, first, values.shape[1:])

        return output, backward

    output = tf.custom_gradient(forward)(pictures)
    return list(tf.split(output, [x.filters for x in layers], 3)) if layers[1:] else [output]


def _group_replacements(layers: list[keras.Layer]) -> list[Replacement]:
    outputs: dict[int, Tensor] = {}

    def call_of(place: int) -> Callable[[Tensor], Tensor]:
        def call(pictures: Tensor) -> Tensor:
            if place not in outputs:
                outputs.update(enumerate(_convolve(pictures, layers)))
            return outputs.pop(place)

        return call

    return [(layer, call_of(place)) for place, layer in enumerate(layers)]


def _preparation(network: Network, layer: keras.Layer) -> object:
    """What happens to the picture before `layer`, if that is only fixed rescaling; else None."""
    steps: list[object] = [network.preprocess]
    for other in network.model.layers:
        if other is layer:
            return repr(steps) if _is_chain(network.model) else None
        if type(other).__name__ in ("Rescaling", "Preprocess"):
            steps.append({k: v for k, v in other.get_config().items() if k != "name"})
        elif not isinstance(other, keras.layers.InputLayer):
            break
    return None


def _is_chain(model: keras.Model) -> bool:
    """Whether each operation feeds the next and no other, from the input to the first weights."""
    if isinstance(model, keras.Sequential):
        return len({id(layer) for layer in model.layers}) == len(model.layers)
    for depth in sorted(model._nodes_by_depth, reverse=True):
        node, *others = model._nodes_by_depth[depth]
        if others or len(node.input_tensors) > 1 or not isinstance(node.operation, keras.Layer):
            return False
        if node.operation.weights:
            return True
    return False


def faster_convolutions(networks: Sequence[Network]) -> list[Replacement]:
    """New `call` functions for thin convolutions. They give no gradient toward the weights."""
    thin = [(network, layer) for network in networks for layer in network.called if _is_thin(layer)]
    groups: dict[object, list[keras.Layer]] = defaultdict(list)
    for network, layer in thin:
        if sum(other is layer for _, other in thin) == 1:
            kind = (layer.kernel_size, layer.strides, layer.padding, layer.activation.__name__)
            groups[_preparation(network, layer) or id(layer), kind].append(layer)
    return [each for layers in groups.values() for each in _group_replacements(layers)]
