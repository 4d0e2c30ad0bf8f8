"""What counts as a neuron of a layer, and how its value is read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from deepxplore.errors import InputError

if TYPE_CHECKING:
    from deepxplore.networks.backend import Tensor
    from deepxplore.networks.keras_layers import Layer


SCALINGS = ("scale-average", "average-scale", "raw")


@dataclass(frozen=True)
class Definition:
    """What a neuron is and how its value is read. The defaults are DeepXplore's.

    Args:
        scaling: `scale-average` scales a layer's output to [0, 1] and then averages each channel.
            `average-scale` averages first, and `raw` does not scale.
        neurons: `channels`, or `units` for every position of a channel.
    """

    scaling: str = "scale-average"
    neurons: str = "channels"

    def __post_init__(self) -> None:
        if self.scaling not in SCALINGS or self.neurons not in ("channels", "units"):
            raise InputError(f"{self}: scaling is one of {SCALINGS}; neurons, channels or units.")

    def size(self, layer: Layer) -> int:
        """How many neurons the layer has."""
        return layer.channels if self.neurons == "channels" else layer.units

    def read(self, layer: Layer, output: Tensor) -> Tensor:
        """The values of the layer's neurons, as (input, neuron)."""
        from deepxplore.networks.backend import tf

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
