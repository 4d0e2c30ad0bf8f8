"""Which neurons the finds activate. Those that are covered already may be left unread, as False."""

from collections.abc import Sequence

import numpy as np

from deepxplore import rows
from deepxplore.backend import Tensor
from deepxplore.coverage.layers import Layer
from deepxplore.coverage.network import Network
from deepxplore.coverage.profile import activations
from deepxplore.rows import Array, Rows


def by_running(
    networks: Sequence[Network], inputs: Rows, covered: Sequence[Array], threshold: float
) -> Array:
    """Run each model that is not yet covered."""
    return np.hstack(
        [
            np.zeros((rows.count(inputs), len(part)), bool)
            if part.all()
            else activations(network, inputs) > threshold
            for network, part in zip(networks, covered, strict=True)
        ]
    )


def from_pass(
    kept: Sequence[tuple[Layer, Tensor]], which: Array, covered: Sequence[Array], threshold: float
) -> Array:
    """Read some rows of the layers' outputs, as a pass of all the models has left them."""
    is_covered, end = np.concatenate(covered), 0
    active = np.zeros((len(which), len(is_covered)), bool)
    for layer, output in kept:
        start, end = end, end + layer.neurons
        if not is_covered[start:end].all():
            active[:, start:end] = _scaled(layer, np.asarray(output)[which]) > threshold
    return active


def _scaled(layer: Layer, output: Array) -> Array:
    """What `activations` gives for one layer. TensorFlow would take longer to start on it."""
    values = rows.flat(output).astype(np.float32, copy=False)
    values = values - values.min(axis=1, keepdims=True)
    span = values.max(axis=1, keepdims=True)
    if layer.channels_first:
        means = values.reshape(len(values), layer.channels, -1).mean(axis=2)
    else:
        means = values.reshape(len(values), -1, layer.channels).mean(axis=1)
    return np.asarray(means / np.where(span > 0, span, 1))
