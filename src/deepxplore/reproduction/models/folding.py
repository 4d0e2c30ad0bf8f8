"""A quicker way to train a LeNet's block: a 5x5 convolution, a ReLU and a 2x2 max-pooling.

Such a block has too few channels to keep a CPU busy. With each square of 2x2 pixels folded into
the channels, it is a 3x3 convolution of four times as many, and the largest of each four.
"""

import functools
import itertools
from collections.abc import Mapping

import numpy as np

from deepxplore import fast_paths
from deepxplore.networks.backend import Tensor, keras, tf
from deepxplore.networks.keras_layers import Replacement

_CONVOLUTION = {
    "kernel_size": (5, 5), "strides": (1, 1), "padding": "same", "activation": "relu",
    "dilation_rate": (1, 1), "groups": 1, "use_bias": True, "data_format": "channels_last",
}  # fmt: skip
_POOLING = {"pool_size": (2, 2), "strides": (2, 2), "data_format": "channels_last"}
# Along one axis, as (square, pixel read, pixel computed, tap): whether that tap joins the two.
_JOINS = np.fromfunction(lambda s, r, c, tap: 2 * s + r - c == tap, (3, 2, 2, 5)).astype("float32")


def _folded(layer: keras.Layer, pictures: Tensor) -> Tensor:
    channels, filters = layer.kernel.shape[2:]
    joins = np.einsum("srct,SRCT->sSrRcCtT", _JOINS, _JOINS).reshape(-1, 25)
    taps = tf.reshape(joins @ tf.reshape(layer.kernel, (25, -1)), (36, 4, channels, filters))
    kernel = tf.reshape(tf.transpose(taps, (0, 2, 1, 3)), (3, 3, 4 * channels, 4 * filters))
    largest = tf.nn.conv2d(tf.nn.space_to_depth(pictures, 2), kernel, 1, "SAME")
    for _ in ("down", "across"):
        first, second = tf.split(largest, 2, 3)
        largest = first + tf.nn.relu(second - first)  # `maximum` has a much slower gradient
    return tf.nn.relu(largest + layer.bias)


def _is(layer: keras.Layer, kind: type[keras.Layer], settings: Mapping[str, object]) -> bool:
    return type(layer) is kind and settings.items() <= layer.get_config().items()


def folded_blocks(model: keras.Model) -> list[Replacement]:
    """New `call` functions for the blocks of a model whose layers form one chain."""
    if not fast_paths.is_on("folding") or tf.config.get_visible_devices("GPU"):
        return []
    return [
        replacement
        for layer, pooling in itertools.pairwise(model.layers)
        if _is(layer, keras.layers.Conv2D, _CONVOLUTION)
        and _is(pooling, keras.layers.MaxPooling2D, _POOLING)
        and not any(side % 2 for side in layer.input.shape[1:3])
        for replacement in ((layer, functools.partial(_folded, layer)), (pooling, tf.identity))
    ]
