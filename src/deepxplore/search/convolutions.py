"""Faster first convolutions, chosen from the models' structure.

A convolution's gradient toward one or three channels fills a fraction of a vector register, and
takes half of a small model's step. So it is computed for a tile of pixels at once, and layers that
do the same to the same picture in several models run as one, as does the pooling after them.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from deepxplore.backend import Tensor, keras, tf
from deepxplore.coverage.network import Network
from deepxplore.rows import Array

THIN = 8  # input channels: fewer fill no vector register

Stage = list[keras.Layer]  # one layer of each model that takes part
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
    wanted = (4, 4) if channels == 1 else (2, 2)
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


def _convolve(pictures: Tensor, layers: Stage) -> Tensor:
    """The outputs, side by side, of layers that differ in their filters alone."""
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

    return tf.custom_gradient(forward)(pictures)


def _replacements(
    convolutions: Stage, pools: Stage, alter: Callable[[Stage, Tensor], Tensor]
) -> list[Replacement]:
    """The first call computes all. TensorFlow drops the outputs that nothing else reads."""
    outputs: dict[int, Tensor] = {}

    def share_out(layers: Stage, joint: Tensor) -> Tensor:
        joint = alter(layers, joint)
        parts = tf.split(joint, [each.filters for each in convolutions], 3)
        outputs.update(zip(map(id, layers), parts, strict=True))
        return joint

    def run(pictures: Tensor) -> None:
        joint = share_out(convolutions, _convolve(pictures, convolutions))
        if pools:
            share_out(pools, tf.nn.max_pool2d(joint, *_pooling(pools[0])))

    def call_of(layer: keras.Layer) -> Callable[[Tensor], Tensor]:
        def call(pictures: Tensor) -> Tensor:
            if not outputs:
                run(pictures)
            return outputs[id(layer)]

        return call

    return [(layer, call_of(layer)) for layer in (*convolutions, *pools)]


def _chain(model: keras.Model) -> list[keras.Layer]:
    """The model's first layers, for as long as each takes the output of the one before."""
    if isinstance(model, keras.Sequential):
        return list(model.layers)
    chain = []
    for depth in sorted(model._nodes_by_depth, reverse=True):
        node, *others = model._nodes_by_depth[depth]
        if others or len(node.input_tensors) > 1 or not isinstance(node.operation, keras.Layer):
            break
        chain.append(node.operation)
    return chain


def _preparation(network: Network, layer: keras.Layer) -> object:
    """What happens to the picture before `layer`, if that is only fixed rescaling; else None."""
    steps: list[object] = [network.preprocess]
    for other in _chain(network.model):
        if other is layer:
            return repr(steps)
        if type(other).__name__ in ("Rescaling", "Preprocess"):
            steps.append({k: v for k, v in other.get_config().items() if k != "name"})
        elif not isinstance(other, keras.layers.InputLayer):
            break
    return None


def _pooling(layer: keras.Layer) -> tuple[object, ...]:
    """The window, strides and padding of a plain max-pooling layer. Empty for any other."""
    is_plain = type(layer) is keras.layers.MaxPooling2D and (
        (layer.data_format, layer.compute_dtype) == ("channels_last", "float32")
    )
    return (layer.pool_size, layer.strides, layer.padding.upper()) if is_plain else ()


def faster_convolutions(
    networks: Sequence[Network], alter: Callable[[Stage, Tensor], Tensor]
) -> list[Replacement]:
    """New `call` functions, for one pass. They give no gradient toward the weights.

    `alter` may replace the joint output of the layers that run as one.
    """
    calls = Counter(id(layer) for network in networks for layer in network.called)
    following = {
        id(layer): after
        for network in networks
        for layer, after in itertools.pairwise(_chain(network.model))
        if calls[id(after)] == 1
    }
    groups: dict[object, Stage] = defaultdict(list)
    for network in networks:
        for layer in network.called:
            if _is_thin(layer) and calls[id(layer)] == 1:
                kind = (layer.kernel_size, layer.strides, layer.padding, layer.activation.__name__)
                groups[_preparation(network, layer) or id(layer), kind].append(layer)
    replacements = []
    for convolutions in groups.values():
        pools = [following.get(id(layer)) for layer in convolutions]
        alike = all(_pooling(pool) and _pooling(pool) == _pooling(pools[0]) for pool in pools)
        replacements += _replacements(convolutions, pools if alike else [], alter)
    return replacements
