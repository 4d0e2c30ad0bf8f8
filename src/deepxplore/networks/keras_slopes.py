"""How fast every output and every neuron of a Keras model changes with brightness, in one pass."""

import functools
from collections.abc import Callable

import numpy as np

from deepxplore import rows
from deepxplore.networks.backend import Tensor, tf
from deepxplore.networks.definition import Definition
from deepxplore.networks.keras_network import Network
from deepxplore.rows import Array


class Slopes:
    """For each input: the outputs, the logits' slopes (a regressor's: its values'), and the
    unscaled neurons' slopes. A slope is the sum of a gradient over the input."""

    def __init__(self, network: Network) -> None:
        self.network = network
        # With one size of batch, an input's rounding does not depend on what else is asked for.
        self._rows = 1 << int(np.clip(network.batch_size.bit_length() - 4, 1, 4))

    @functools.cached_property
    def _traced(self) -> Callable[[Tensor], Tensor]:
        spec = self.network.feed_spec
        feed = tf.TensorSpec((self._rows, *spec.shape[1:]), spec.dtype)
        return tf.function(self._pass, autograph=False).get_concrete_function(feed)  # type: ignore[no-any-return]

    def _pass(self, feed: Tensor) -> Tensor:
        result = self.network.forward(feed)
        values = [result.outputs if self.network.regression else result.logits]
        counted = zip(self.network.layers, result.layers, strict=True)
        values += [Definition("raw").read(layer, output) for layer, output in counted]
        # A gradient is linear in the values' weights, so its gradient by them is their slopes.
        weights = [tf.zeros_like(each) for each in values]
        gradient = tf.gradients(values, feed, weights, unconnected_gradients="zero")
        slopes = tf.gradients(gradient, weights, tf.ones_like(feed), unconnected_gradients="zero")
        return tf.concat([result.outputs, *slopes], 1)

    def __call__(self, inputs: Array) -> Array:
        parts = []
        for batch in rows.batches(inputs, self._rows):
            filled = self.network.feed(batch)[np.arange(self._rows) % len(batch)]
            parts.append(self._traced(tf.constant(filled)).numpy()[: len(batch)])
        return np.concatenate(parts)

    def are_right(self) -> bool:
        """Whether they can be had, and agree with the gradient. A model's own gradient may not."""
        network, rng = self.network, np.random.default_rng(0)
        probe = np.stack([rng.uniform(0, high, network.input_shape) for high in (1, 255)])
        weights = rng.normal(size=(len(probe), network.output_size))
        try:
            slopes = self(probe)[:, network.output_size : 2 * network.output_size]
        except LookupError:  # a gradient that has no gradient
            return False
        gradient = rows.flat(network.gradient(probe, weights))
        error = np.abs((slopes * weights).sum(axis=1) - gradient.sum(axis=1))
        return bool((error <= 1e-3 * np.abs(gradient).sum(axis=1)).all())
