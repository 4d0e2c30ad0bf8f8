"""Per-input activation profiles, and the tracker of which neurons any input has activated."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from deepxplore import rows
from deepxplore.backend import Tensor, keras, tf
from deepxplore.coverage.layers import Layer
from deepxplore.coverage.network import Network, Pass, as_network
from deepxplore.errors import InputError
from deepxplore.rows import Array, Rows

SCALINGS = ("scale-average", "average-scale", "raw")


@dataclass(frozen=True)
class Definition:
    """What a neuron is and how its value is read. The defaults are DeepXplore's."""

    scaling: str = "scale-average"
    neurons: str = "channels"

    def __post_init__(self) -> None:
        if self.scaling not in SCALINGS or self.neurons not in ("channels", "units"):
            raise InputError(f"{self}: scaling is one of {SCALINGS}; neurons, channels or units.")

    def size(self, layer: Layer) -> int:
        return layer.channels if self.neurons == "channels" else layer.units

    def read(self, layer: Layer, output: Tensor) -> Tensor:
        values = layer.by_channel(output)
        if self.neurons == "units":
            values = tf.reshape(values, (-1, 1, layer.units))
        if self.scaling != "scale-average":
            values = tf.reduce_mean(values, 1, keepdims=True)
        if self.scaling == "raw":
            return values[:, 0]
        values -= tf.reduce_min(values, (1, 2), keepdims=True)
        # A constant layer activates nothing.
        span = tf.reduce_max(values, (1, 2))[:, None]
        return tf.math.divide_no_nan(tf.reduce_mean(values, 1), span)


DEEPXPLORE = Definition()


def activations(
    model: Network | keras.Model, inputs: Rows, definition: Definition = DEEPXPLORE
) -> Array:
    """Each neuron's value for each input, as (input, neuron)."""
    network = as_network(model)
    if not network.neurons:
        raise InputError(f"{network.name}: no layer counts as neurons. Choose a deeper model.")

    def read(result: Pass) -> Tensor:
        pairs = zip(network.layers, result.layers, strict=True)
        return tf.concat([definition.read(layer, output) for layer, output in pairs], 1)

    return network.map(definition, read, inputs)


def stream(network: Network, inputs: Rows, definition: Definition = DEEPXPLORE) -> Iterator[Array]:
    """The activations a batch at a time, so that memory does not grow with the inputs."""
    for batch in rows.batches(inputs, network.batch_size):
        yield activations(network, batch, definition)


def coverage_at(network: Network, inputs: Rows, thresholds: list[float]) -> Array:
    """The share of neurons that the inputs cover, at each threshold."""
    highest = np.zeros(network.neurons, np.float32)
    for values in stream(network, inputs):
        highest = np.maximum(highest, values.max(axis=0))
    return np.asarray((highest > np.array(thresholds)[:, None]).mean(axis=1))


class Coverage:
    """Tracks which neurons have been strictly above the threshold for some input."""

    def __init__(
        self,
        model: Network | keras.Model,
        threshold: float = 0.0,
        definition: Definition = DEEPXPLORE,
    ) -> None:
        self.network, self.threshold, self.definition = as_network(model), threshold, definition
        self.covered = np.zeros(sum(map(definition.size, self.network.layers)), bool)

    def update(self, inputs: Rows) -> "Coverage":
        for values in stream(self.network, inputs, self.definition):
            self.covered |= (values > self.threshold).any(axis=0)
        return self

    @property
    def share(self) -> float:
        return float(self.covered.mean())

    def by_layer(self) -> dict[str, Array]:
        """For each layer that counts, which of its neurons are covered."""
        layers = self.network.layers
        ends = np.cumsum([self.definition.size(layer) for layer in layers])
        parts = np.split(self.covered, ends[:-1])
        return {layer.name: part for layer, part in zip(layers, parts, strict=True)}
