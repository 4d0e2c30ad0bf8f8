"""What counts as a neuron of a layer, and how its value is read."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from deepxplore.errors import InputError

if TYPE_CHECKING:
    from deepxplore.networks.backend import Tensor


SCALINGS = ("scale-average", "average-scale", "raw")


@dataclass(frozen=True)
class Layer:
    """One line of a model's inventory. A layer that is called twice has a line for each call."""

    name: str
    kind: str
    shape: tuple[int, ...]
    channels_first: bool
    left_out: str  # why the layer does not count; empty if it does

    @property
    def channels(self) -> int:
        return self.shape[0 if self.channels_first else -1] if self.shape else 1

    @property
    def units(self) -> int:
        return math.prod(self.shape)

    @property
    def neurons(self) -> int:
        return 0 if self.left_out else self.channels

    def by_channel(self, output: Tensor) -> Tensor:
        """The layer's output as (row, position, channel), for TensorFlow."""
        from deepxplore.networks.backend import tf

        output, positions = tf.cast(output, tf.float32), self.units // self.channels
        if self.channels_first:
            return tf.transpose(tf.reshape(output, (-1, self.channels, positions)), (0, 2, 1))
        return tf.reshape(output, (-1, positions, self.channels))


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
