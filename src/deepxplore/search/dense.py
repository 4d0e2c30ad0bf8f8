"""A faster gradient through large dense layers."""

from collections.abc import Callable, Sequence

from deepxplore.backend import Tensor, keras, tf
from deepxplore.coverage.layers import Replacement
from deepxplore.coverage.network import Network

_WEIGHTS = range(2**18, 2**23)  # fewer gain nothing, and more are not worth a second copy


def _with_transposed_copy(layer: keras.Layer) -> Callable[[Tensor], Tensor]:
    """Transposing the kernel at each step costs more than multiplying a small batch with it."""
    with tf.init_scope():
        transposed = tf.transpose(layer.kernel)
    kernel = tf.convert_to_tensor(layer.kernel)

    def product(values: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        return values @ kernel, lambda upstream: upstream @ transposed

    def call(values: Tensor, training: bool = False) -> Tensor:
        sums = tf.custom_gradient(product)(values)
        return layer.activation(tf.nn.bias_add(sums, layer.bias) if layer.use_bias else sums)

    return call


def faster_dense_layers(networks: Sequence[Network]) -> list[Replacement]:
    """New `call` functions, for one pass. They give no gradient toward the kernels."""
    layers = {
        id(layer): layer
        for network in networks
        for layer, line in zip(network.called, network.inventory, strict=True)
        if type(layer) is keras.layers.Dense
        and (layer.dtype_policy.name, len(line.shape)) == ("float32", 1)
        and layer.kernel.shape.num_elements() in _WEIGHTS
    }
    return [(layer, _with_transposed_copy(layer)) for layer in layers.values()]
