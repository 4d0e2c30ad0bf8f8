"""Faster convolutions of few channels, chosen from the models' structure.

They run in tiles. First layers that do the same to the same picture in several models run as one,
as does the pooling after them.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from deepxplore import fast_paths
from deepxplore.networks.backend import Tensor, keras, tf
from deepxplore.networks.keras_fast.tiles import LANES, Axis, convolve
from deepxplore.networks.keras_layers import Replacement
from deepxplore.networks.keras_network import Network

_MOST_CHANNELS = 64  # of the input; wider layers gain nothing, and their kernels are large

Stage = list[keras.Layer]  # one layer of each model that takes part


def _is_thin(layer: keras.Layer) -> bool:
    return bool(
        type(layer) is keras.layers.Conv2D
        and layer.data_format == "channels_last"
        and (layer.groups, layer.dilation_rate, layer.compute_dtype) == (1, (1, 1), "float32")
        and layer.kernel.shape[2] <= _MOST_CHANNELS
        and layer.activation in (keras.activations.relu, keras.activations.linear)
    )


def _convolve(pictures: Tensor, layers: Stage) -> Tensor:
    """The outputs, side by side, of layers that differ in their filters alone."""
    first = layers[0]
    with tf.init_scope():
        kernel = np.concatenate([each.kernel.numpy() for each in layers], 3)
        biases = [x.bias.numpy() if x.use_bias else np.zeros(x.filters, "float32") for x in layers]
    sizes = zip(pictures.shape[1:3], first.kernel_size, first.strides, strict=True)
    axes = [Axis(*axis, same=first.padding == "same") for axis in sizes]
    rectify = first.activation is keras.activations.relu
    return convolve(pictures, kernel, np.concatenate(biases), axes, rectify)


def faster_stage(
    convolutions: Stage, pools: Stage, alter: Callable[[Stage, Tensor], Tensor]
) -> list[Replacement]:
    """New `call` functions, for one pass. They give no gradient toward the weights.

    The first call computes all, and TensorFlow drops the outputs that nothing else reads. `alter`
    may replace the joint output.
    """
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


def thin_stages(networks: Sequence[Network]) -> list[tuple[Stage, Stage]]:
    """The convolutions that can run in tiles, grouped where they run as one, with their pooling."""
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
                kind = (layer.kernel_size, layer.strides, layer.padding, layer.activation)
                # Wider layers keep the CPU busy alone, and sharing out their outputs is a copy.
                is_narrow = layer.filters < LANES and fast_paths.is_on("shared_stage")
                shared = is_narrow and _preparation(network, layer)
                groups[shared or id(layer), kind].append(layer)
    stages = []
    for convolutions in groups.values():
        pools = [following.get(id(layer)) for layer in convolutions]
        alike = all(_pooling(pool) and _pooling(pool) == _pooling(pools[0]) for pool in pools)
        stages.append((convolutions, pools if alike else []))
    return stages
